// Package pricing turns events and a dated policy into charges and allocations, each with its explanation.
// It reads no clock, file or database.
package pricing

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/pricing/internal/formula"
)

// Policy is a site's rules of charging. With only a Calendar, it is the default: no owners and no rules.
type Policy struct {
	Calendar calendar.Calendar
	Groups   []Group
	Rules    []Rule // the first that matches wins
	Memory   []MemorySize
	Pools    []Pool // the first that matches wins

	Currency money.Currency `json:"-"`
}

// Group is who gets a bill.
type Group struct {
	Name     string
	Accounts []string // with the accounts below them in the tree
	Claims   []Claim  `json:",omitempty"`
	Formerly []string `json:",omitempty"`
	Owns     []NodeSet
	Awards   []Award
	Splits   []Split

	Labels  map[string]string `json:"-"`
	Leaders []string          `json:"-"`
}

// Claim gives a group an account for a time, on one cluster or for some users. It beats a group's plain Accounts.
type Claim struct {
	Account string
	Cluster string   // empty for all
	Users   []string // empty for all
	Span    calendar.Span
}

// NodeSet is some nodes of a cluster, for a time.
type NodeSet struct {
	Cluster string
	Nodes   []string
	Span    calendar.Span
}

// MemorySize is a size to divide by in place of RealMemory.
type MemorySize struct {
	NodeSet
	MiB int64
}

// Award is an allocation that was given, not owned: for a quarter or, where that is zero, as one pot for a span.
type Award struct {
	Quarter calendar.Quarter
	Pool    event.Pool
	Amount  event.Amount
	Name    string
	Span    calendar.Span
}

// Split gives a cost centre part of a group's costs, for a time.
type Split struct {
	CostCentre string
	Millionths int64
	Span       calendar.Span
}

// Pool holds a pool's terms for a time.
type Pool struct {
	Name           event.Pool
	Span           calendar.Span
	Groups         []string // patterns; empty for all
	Unit           string   // of a pool that no rule names
	Priced         bool
	PriceMicros    int64 // millionths of the currency for one unit
	Overage        bool  // only use that no allocation covered is paid for
	YearlyCost     int64 // of providing it, in millionths of the currency
	CarryOver      bool
	CarryOverCap   event.Amount // zero for none
	CreditDowntime bool
}

// Rule changes the price of what it matches. An empty list matches everything; all but Nodes hold globs.
type Rule struct {
	Name string
	Span calendar.Span

	Clusters, Partitions, QOS, Accounts, States []string
	Nodes                                       []string
	Users, Groups, Reservations                 []string `json:",omitempty"`
	GPUTypes, Features                          []string `json:",omitempty"` // of the run's GPUs; of the node

	Pool        event.Pool
	OwnerPool   event.Pool `json:",omitempty"` // takes the place of Pool on a group's own nodes, for which it is allotted
	Unit        string     // of Pool; empty for core-hours
	Formula     string     // the rate an hour; empty for DefaultFormula
	PerJob      bool       // evaluate once on the totals, not on each node
	Factor      *big.Rat   // nil for 1
	Minimum     event.Amount
	MinimumTime calendar.Seconds
}

// The formulas that a site can choose without writing one.
const (
	DefaultFormula   = "node_cores * max(cpu_fraction, memory_fraction)"
	GPUFormula       = "node_cores * max(cpu_fraction, memory_fraction, gpu_fraction)"
	WholeNodeFormula = "node_cores"
)

// CheckFormula says what is wrong with a rule's formula, if anything.
func CheckFormula(text string, perJob bool) error {
	parsed, err := formula.Parse(text)
	if err == nil && !perJob && parsed.Names(formula.Billing) {
		return errors.New(`Slurm records billing for the whole job; add per = "job"`) //nolint:staticcheck // Slurm is a name
	}
	return err
}

// Conditional reports whether the rule leaves some runs to those after it.
func (r *Rule) Conditional() bool {
	conditions := slices.Concat(r.Clusters, r.Partitions, r.QOS, r.Accounts, r.States, r.Nodes,
		r.Users, r.Groups, r.Reservations, r.GPUTypes, r.Features)
	return r.Span != calendar.Always || len(conditions) > 0
}

// Unit returns what a pool's amounts count.
func (p *Policy) Unit(pool event.Pool) string {
	for _, rule := range p.Rules {
		if (rule.Pool == pool || rule.OwnerPool == pool) && rule.Unit != "" {
			return rule.Unit
		}
	}
	for _, terms := range p.Pools {
		if terms.Name == pool && terms.Unit != "" {
			return terms.Unit
		}
	}
	return event.DefaultUnit
}

// revision rises with each change to this package that alters a charge, so that ledgers reprice their runs.
const revision = 2

// fingerprint changes when the charge of some run might.
func (p *Policy) fingerprint() (string, error) {
	var groups []Group
	for _, g := range p.Groups {
		groups = append(groups, Group{Name: g.Name, Accounts: g.Accounts, Claims: g.Claims, Formerly: g.Formerly, Owns: g.Owns})
	}
	text, err := json.Marshal(Policy{Groups: groups, Rules: p.Rules, Memory: p.Memory})
	return fmt.Sprintf("%d %s %x", revision, p.Calendar.Zone, sha256.Sum256(text)), err
}

// today returns the name that a group has now.
func (p *Policy) today(name string) string {
	for _, g := range p.Groups {
		if slices.Contains(g.Formerly, name) {
			return g.Name
		}
	}
	return name
}
