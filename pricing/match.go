package pricing

import (
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/glob"
	"corehours/pricing/internal/formula"
)

type rule struct {
	Rule
	index   int
	formula formula.Formula
	nodes   []string       // sorted
	needs   event.Quantity // what its formula charges by, that a record may not show
}

func newRule(r Rule, index int, parsed formula.Formula) rule {
	made := rule{Rule: r, index: index, formula: parsed, nodes: slices.Sorted(slices.Values(r.Nodes))}
	switch {
	case parsed.Names(formula.Billing):
		made.needs = event.BillingCount
	case parsed.Names(formula.GPUs, formula.GPUFraction):
		made.needs = event.GPUCount
	}
	return made
}

// runClass is all that rules can ask of a run, apart from its nodes and GPUs.
type runClass struct {
	cluster, partition, qos, account string
	user, group, reservation         string
	state                            event.State
}

// candidates returns the rules that match a run, before time and node are considered. The last is the default.
func (p *Pricer) candidates(run *event.Run, group string) []*rule {
	var class runClass
	if len(p.rules) > 1 {
		class = runClass{run.Cluster, run.Partition, run.QOS, run.Account, "", group, run.Reservation, run.State}
	}
	if p.byUser {
		class.user = run.User
	}
	rules, ok := p.matches[class]
	if ok {
		return rules
	}
	for i := range p.rules {
		if p.rules[i].takes(class) {
			rules = append(rules, &p.rules[i])
		}
	}
	remember(p.matches, class, rules)
	return rules
}

func (r *rule) takes(c runClass) bool {
	return glob.Matches(r.Clusters, c.cluster) &&
		glob.Matches(r.Partitions, c.partition) &&
		glob.Matches(r.QOS, c.qos) &&
		glob.Matches(r.Accounts, c.account) &&
		glob.Matches(r.States, string(c.state)) &&
		glob.Matches(r.Users, c.user) &&
		glob.Matches(r.Groups, c.group) &&
		glob.Matches(r.Reservations, c.reservation) && (len(r.Reservations) == 0 || c.reservation != "")
}

func matchesOneOf(globs []string, commaList string) bool {
	return slices.ContainsFunc(strings.Split(commaList, ","), func(name string) bool { return glob.Matches(globs, name) })
}

// coversNode reports whether the rule holds on a node at a time. The version is nil for a node that no inventory has.
func (r *rule) coversNode(name string, version *event.Node, t calendar.Time) bool {
	if _, listed := slices.BinarySearch(r.nodes, name); !r.Span.Holds(t) || !listed && len(r.nodes) > 0 {
		return false
	}
	return len(r.Features) == 0 || version != nil && version.Features != "" && matchesOneOf(r.Features, version.Features)
}

// coversGPUs takes the node's type where the record names none and the node has only one. A run without GPUs has no type.
func (r *rule) coversGPUs(run *event.Run, version *event.Node) bool {
	if len(r.GPUTypes) == 0 {
		return true
	}
	types := run.GPUType
	if types == "" && version != nil && !strings.Contains(version.GPUType, ",") {
		types = version.GPUType
	}
	return run.HasGPUs() && matchesOneOf(r.GPUTypes, types)
}
