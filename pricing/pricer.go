package pricing

import (
	"cmp"
	"fmt"
	"slices"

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
	groups      groups
	firstRules  []calendar.Quarter
	noMemory    map[string]bool // the clusters on which Slurm allocates none
	byUser      bool            // some rule asks for the user

	lists   map[nodeName][]*node // by host list
	matches map[runClass][]*rule
	rates   map[string][]rates
	quarter calendar.Quarter
	span    calendar.Span // of quarter
	scratch
}

type nodeName struct{ cluster, name string }

// These bound the caches, whatever the variety of runs.
const (
	cacheLimit        = 1 << 16
	longestCachedList = 64
)

// New prepares to price runs. It keeps pointers into facts.Nodes.
func New(policy *Policy, facts event.Facts) (*Pricer, error) {
	p := &Pricer{
		policy:     policy,
		nodes:      map[nodeName]*node{},
		groups:     newGroups(policy, facts),
		firstRules: facts.FirstRules,
		noMemory:   map[string]bool{},
		lists:      map[nodeName][]*node{},
		matches:    map[runClass][]*rule{},
		rates:      map[string][]rates{},
	}
	for i, r := range slices.Concat(policy.Rules, []Rule{{Span: calendar.Always}}) {
		parsed, err := formula.Parse(cmp.Or(r.Formula, DefaultFormula))
		if err != nil {
			return nil, fmt.Errorf("formula %q: %w", r.Formula, err)
		}
		p.rules = append(p.rules, newRule(r, i, parsed))
		p.byUser = p.byUser || len(r.Users) > 0
	}
	for _, s := range facts.Settings {
		if s.Name == event.AllocatesMemory {
			p.noMemory[s.Cluster] = s.Value == "false"
		}
	}
	p.indexNodes(facts.Nodes)
	var err error
	p.fingerprint, err = policy.fingerprint()
	return p, err
}

// keepsFirstRules reports whether a quarter was closed before oversized runs, and accounts named like groups, were told apart.
func (p *Pricer) keepsFirstRules(q calendar.Quarter) bool { return slices.Contains(p.firstRules, q) }

// Fingerprint differs between two policies that might charge a run differently.
func (p *Pricer) Fingerprint() string { return p.fingerprint }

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
