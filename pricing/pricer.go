package pricing

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/pricing/internal/formula"
)

// Pricer applies a policy to a known inventory and account tree. It keeps caches, so one goroutine uses it at a time.
type Pricer struct {
	policy      *Policy
	fingerprint string
	rules       []rule // the policy's, then the default
	nodes       map[nodeName]*node
	listed      map[string]string // account to group
	parents     map[accountName]string

	groups  map[accountName]string
	lists   map[nodeName][]*node // by host list
	matches map[runClass][]*rule
	rates   map[string][]rates
	quarter calendar.Quarter
	span    calendar.Span // of quarter

	scratch
}

type (
	nodeName    struct{ cluster, name string }
	accountName struct{ cluster, name string }
	runClass    struct {
		cluster, partition, qos, account string
		state                            event.State
	}
)

// These bound the caches, whatever the variety of runs.
const (
	cacheLimit        = 1 << 16
	longestCachedList = 64
)

// New prepares to price runs. It keeps pointers into facts.Nodes.
func New(policy *Policy, facts event.Facts) (*Pricer, error) {
	p := &Pricer{
		policy: policy, nodes: map[nodeName]*node{}, listed: map[string]string{}, parents: map[accountName]string{},
		groups: map[accountName]string{}, lists: map[nodeName][]*node{}, matches: map[runClass][]*rule{}, rates: map[string][]rates{},
	}
	for i, r := range slices.Concat(policy.Rules, []Rule{{Span: calendar.Always}}) {
		parsed, err := formula.Parse(cmp.Or(r.Formula, DefaultFormula))
		if err != nil {
			return nil, fmt.Errorf("formula %q: %w", r.Formula, err)
		}
		p.rules = append(p.rules, rule{Rule: r, index: i, formula: parsed, nodes: slices.Sorted(slices.Values(r.Nodes))})
	}
	for _, g := range policy.Groups {
		for _, account := range g.Accounts {
			p.listed[strings.ToLower(account)] = g.Name
		}
	}
	for _, a := range facts.Accounts {
		if a.User == "" && a.Parent != "" {
			p.parents[accountName{a.Cluster, strings.ToLower(a.Account)}] = strings.ToLower(a.Parent)
		}
	}
	p.indexNodes(facts.Nodes)
	var err error
	p.fingerprint, err = policy.fingerprint()
	return p, err
}

// Fingerprint differs between two policies that might charge a run differently.
func (p *Pricer) Fingerprint() string { return p.fingerprint }

// Group returns who pays for an account: the group that lists it or its nearest ancestor, or else the account itself.
func (p *Pricer) Group(cluster, account string) string {
	if group, ok := p.groups[accountName{cluster, account}]; ok {
		return group
	}
	group := cmp.Or(strings.Clone(account), "(no account)")
	name := strings.ToLower(account)
	for range len(p.parents) + 1 { // a tree put together from several exports may hold a loop
		if listed, ok := p.listed[name]; ok {
			group = listed
			break
		}
		if name = p.parents[accountName{cluster, name}]; name == "" {
			break
		}
	}
	p.groups[accountName{strings.Clone(cluster), strings.Clone(account)}] = group
	return group
}

type rule struct {
	Rule
	index   int
	formula formula.Formula
	nodes   []string // sorted
}

// candidates returns the rules that match a run, before time and node are considered. The last is the default.
func (p *Pricer) candidates(run *event.Run) []*rule {
	var class runClass
	if len(p.rules) > 1 {
		class = runClass{run.Cluster, run.Partition, run.QOS, run.Account, run.State}
	}
	rules, ok := p.matches[class]
	if ok {
		return rules
	}
	for i := range p.rules {
		r := &p.rules[i]
		if matches(r.Clusters, run.Cluster) && matches(r.Partitions, run.Partition) && matches(r.QOS, run.QOS) &&
			matches(r.Accounts, run.Account) && matches(r.States, string(run.State)) {
			rules = append(rules, r)
		}
	}
	remember(p.matches, class, rules)
	return rules
}

func matches(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(strings.ToLower(glob), strings.ToLower(name))
		return matched
	})
}

func (r *rule) covers(node string, t calendar.Time) bool {
	_, listed := slices.BinarySearch(r.nodes, node)
	return r.Span.Holds(t) && (listed || len(r.nodes) == 0)
}

func remember[K comparable, V any](cache map[K]V, key K, value V) {
	if len(cache) >= cacheLimit {
		clear(cache)
	}
	cache[key] = value
}

// quarterAt returns the quarter that holds t, and its end.
func (p *Pricer) quarterAt(t calendar.Time) (calendar.Quarter, calendar.Time) {
	if !p.span.Holds(t) {
		p.quarter = p.policy.Calendar.Quarter(t)
		p.span = p.policy.Calendar.Span(p.quarter)
	}
	return p.quarter, p.span.Until
}
