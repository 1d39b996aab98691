package site

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/slurmvalue"
	"corehours/pricing"
)

func (c *checker) rules(sections []ruleSection) {
	for i, s := range sections {
		at := place("rule").item(i)
		rule := pricing.Rule{
			Name: cmp.Or(s.Name.text, fmt.Sprintf("rule %d", i+1)), Span: c.span(at, s.dateKeys),
			Clusters: c.globs(at.key("clusters"), s.Clusters), Partitions: c.globs(at.key("partitions"), s.Partitions),
			QOS: c.globs(at.key("qos"), s.QOS), Accounts: c.globs(at.key("accounts"), s.Accounts),
			States: c.globs(at.key("states"), s.States), Nodes: c.nodeNames(at.key("nodes"), s.Nodes),
			Users:        c.globs(at.key("users"), s.Users),
			Groups:       c.globs(at.key("groups"), s.Groups),
			Reservations: c.globs(at.key("reservations"), s.Reservations),
			GPUTypes:     c.globs(at.key("gpu_types"), s.GPUTypes),
			Features:     c.globs(at.key("features"), s.Features),
			OwnerPool:    event.Pool(strings.ToLower(s.OwnerPool.text)),
			Pool:         event.Pool(strings.ToLower(s.Pool.text)), Unit: s.Unit.text, Formula: c.formula(at, s),
			PerJob:      parsed(c, at.key("per"), s.Per, parsePer),
			Factor:      parsed(c, at.key("factor"), s.Factor, ParseDecimal),
			Minimum:     parsed(c, at.key("minimum"), s.Minimum, ParseHours),
			MinimumTime: parsed(c, at.key("minimum_time"), s.MinimumTime, parseLength),
		}
		if s.Nodes != nil && len(s.Nodes.words()) == 0 {
			c.fail(at.key("nodes"), errors.New("nodes is empty; to match all, leave the key out"))
		}
		c.listNodes(at.key("nodes"), rule.Clusters, s.Nodes)
		c.mustMatch(at.key("clusters"), rule.Clusters, func(name string) error { _, err := c.site.Cluster(name); return err })
		c.mustMatch(at.key("states"), rule.States, checkState)
		c.site.Policy.Rules = append(c.site.Policy.Rules, rule)
	}
	c.units()
}

// mustMatch catches a misspelt name, which would leave its rule idle in silence.
func (c *checker) mustMatch(at place, globs []string, check func(string) error) {
	for _, glob := range globs {
		if err := check(glob); err != nil && !strings.ContainsAny(glob, "*?[") {
			c.fail(at, err)
		}
	}
}

func checkState(name string) error {
	const states = "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REQUEUED RESIZING REVOKED RUNNING SUSPENDED TIMEOUT"
	if !slices.Contains(strings.Fields(states), strings.ToUpper(name)) {
		return fmt.Errorf("%q is not a state of a started job; those are %s", name, states)
	}
	return nil
}

func (c *checker) formula(at place, s ruleSection) string {
	var chosen []string
	if c.flag(at.key("whole_node"), s.WholeNode) {
		chosen = append(chosen, pricing.WholeNodeFormula)
	}
	if c.flag(at.key("gpus"), s.GPUs) {
		chosen = append(chosen, pricing.GPUFormula)
	}
	if s.Formula.text != "" {
		if err := pricing.CheckFormula(s.Formula.text, strings.EqualFold(s.Per.text, "job")); err != nil {
			c.fail(at.key("formula"), fmt.Errorf("formula %.80q: %w", s.Formula.text, err))
		}
		chosen = append(chosen, s.Formula.text)
	}
	if len(chosen) > 1 {
		c.fail(at, errors.New("whole_node, gpus and formula each set the whole rate; keep one of them"))
	}
	return cmp.Or(chosen...)
}

func parsePer(text string) (perJob bool, err error) {
	if text = strings.ToLower(text); text != "node" && text != "job" {
		return false, fmt.Errorf(`per is "node" or "job", not %q`, text)
	}
	return text == "job", nil
}

// parseLength reads a length of time as Slurm writes it, or such as 15m.
func parseLength(text string) (calendar.Seconds, error) {
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return calendar.Seconds(d / time.Second), nil
	}
	seconds, err := slurmvalue.Seconds(text)
	return calendar.Seconds(seconds), err
}

// units sees that no pool adds up amounts of different units.
func (c *checker) units() {
	policy := &c.site.Policy
	fallsThrough := !slices.ContainsFunc(policy.Rules, func(r pricing.Rule) bool { return !r.Conditional() }) ||
		slices.ContainsFunc(policy.Rules, func(r pricing.Rule) bool { return r.Pool == "" })
	for i, r := range policy.Rules {
		at, unit := place("rule").item(i).key("unit"), cmp.Or(r.Unit, event.DefaultUnit)
		switch {
		case r.Pool == "" && unit != event.DefaultUnit:
			c.fail(at, fmt.Errorf(`a rule in %s needs a pool to count them in; add a line such as pool = "gpu"`, unit))
		case r.OwnerPool != "" && (r.OwnerPool == r.Pool || unit != policy.Unit(r.OwnerPool) || isUsual(r.OwnerPool)):
			c.fail(place("rule").item(i).key("owner_pool"), fmt.Errorf(`owner_pool must be a pool of its own in %s, such as "owner-gpu"`, unit))
		case r.Pool != "" && unit != policy.Unit(r.Pool):
			c.fail(at, fmt.Errorf("this rule charges pool %q in %s, and another in %s; give them the same unit", r.Pool, unit, policy.Unit(r.Pool)))
		case unit != event.DefaultUnit && (r.Pool == event.Owner || fallsThrough && (r.Pool == event.General || r.Pool == event.Guest)):
			c.fail(at, fmt.Errorf("pool %q also holds core-hours; give this rule's pool another name", r.Pool))
		}
	}
}

func (c *checker) memory(sections []memorySection) {
	for i, s := range sections {
		at := place("memory").item(i)
		c.need(at.key("size"), s.Size, `"128G"`)
		size := pricing.MemorySize{NodeSet: c.nodeSet(at, s.nodeKeys), MiB: parsed(c, at.key("size"), s.Size, parseMemory)}
		c.listNodes(at.key("nodes"), []string{size.Cluster}, s.Nodes)
		c.site.Policy.Memory = append(c.site.Policy.Memory, size)
	}
}

func parseMemory(text string) (int64, error) {
	mib, err := slurmvalue.MiB(strings.NewReplacer(" ", "", "iB", "").Replace(text))
	if err == nil && mib < 1024 {
		err = fmt.Errorf(`%s is less than 1G, as a bare number counts MiB; write it like "128G"`, text)
	}
	return mib, err
}

func isUsual(pool event.Pool) bool {
	return pool == event.Owner || pool == event.Guest || pool == event.General
}

// listNodes keeps each term of a host list apart, so that a slip in one is seen beside the others.
func (c *checker) listNodes(at place, clusters []string, lists list) {
	for _, item := range lists {
		for _, term := range hostTerm.FindAllString(item.text, -1) {
			if names, err := hostlist.Expand(term); err == nil && c.nodes <= maxNodes {
				c.site.NodeLists = append(c.site.NodeLists, NodeList{c.line(at), clusters, names})
			}
		}
	}
}

var hostTerm = regexp.MustCompile(`(?:[^,\s\[]|\[[^\]]*\])+`)
