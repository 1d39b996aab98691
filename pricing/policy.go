// Package pricing turns events and a dated policy into charges and allocations, each with its explanation.
// It reads no clock, file or database.
package pricing

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/big"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/pricing/internal/formula"
)

// Policy is a site's rules of charging. With only a Calendar, it is the default: no owners and no rules.
type Policy struct {
	Calendar calendar.Calendar
	Groups   []Group
	Rules    []Rule // the first that matches wins
	Memory   []MemorySize
	Pools    []Pool // the first that matches wins

	Currency         string
	CurrencyDecimals int
}

// Group is who gets a bill.
type Group struct {
	Name     string
	Accounts []string // with the accounts below them in the tree
	Owns     []NodeSet
	Awards   []Award
	Splits   []Split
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

// Award is an allocation that was given, not owned.
type Award struct {
	Quarter calendar.Quarter
	Pool    event.Pool
	Amount  event.Amount
}

// Split gives a cost centre part of a group's costs, in the quarters that start within Span.
type Split struct {
	CostCentre string
	Millionths int64
	Span       calendar.Span
}

// Pool holds a pool's terms for the quarters that start within Span.
type Pool struct {
	Name           event.Pool
	Span           calendar.Span
	Priced         bool
	PriceMicros    int64 // millionths of the currency for one unit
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

	Pool        event.Pool
	Unit        string   // of Pool; empty for core-hours
	Formula     string   // the rate an hour; empty for DefaultFormula
	PerJob      bool     // evaluate once on the totals, not on each node
	Factor      *big.Rat // nil for 1
	Minimum     event.Amount
	MinimumTime calendar.Seconds
}

// The formulas that a site can choose without writing one.
const (
	DefaultFormula   = "node_cores * max(cpu_fraction, memory_fraction)"
	GPUFormula       = "node_cores * max(cpu_fraction, memory_fraction, gpu_fraction)"
	WholeNodeFormula = "node_cores"
)

// DefaultUnit is the unit of a pool for which no rule names another.
const DefaultUnit = "core-hours"

// CheckFormula says what is wrong with a rule's formula, if anything.
func CheckFormula(text string) error {
	_, err := formula.Parse(text)
	return err
}

// Unit returns what a pool's amounts count.
func (p *Policy) Unit(pool event.Pool) string {
	for _, rule := range p.Rules {
		if rule.Pool == pool && rule.Unit != "" {
			return rule.Unit
		}
	}
	return DefaultUnit
}

// revision rises with each change to this package that alters a charge, so that ledgers reprice their runs.
const revision = 1

// fingerprint changes when the charge of some run might.
func (p *Policy) fingerprint() (string, error) {
	var groups []Group
	for _, g := range p.Groups {
		groups = append(groups, Group{Name: g.Name, Accounts: g.Accounts, Owns: g.Owns})
	}
	text, err := json.Marshal(Policy{Groups: groups, Rules: p.Rules, Memory: p.Memory})
	return fmt.Sprintf("%d %s %x", revision, p.Calendar.Zone, sha256.Sum256(text)), err
}
