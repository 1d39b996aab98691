// Package plan looks ahead for backfill: what each node will have free if every job runs to its time limit,
// and what has been set aside for waiting jobs. It counts cores, memory and GPUs; choosing them is the allocator's job.
package plan

import (
	"corehours/internal/calendar"
	"corehours/scheduler/internal/bitset"
)

// Amount is a quantity of one node's resources.
type Amount struct{ Cores, MemMiB, GPUs int64 }

// Plus is the sum.
func (a Amount) Plus(b Amount) Amount {
	return Amount{a.Cores + b.Cores, a.MemMiB + b.MemMiB, a.GPUs + b.GPUs}
}

func (a Amount) negated() Amount { return Amount{-a.Cores, -a.MemMiB, -a.GPUs} }

func (a Amount) least(b Amount) Amount {
	return Amount{min(a.Cores, b.Cores), min(a.MemMiB, b.MemMiB), min(a.GPUs, b.GPUs)}
}

// Covers reports whether a has at least b of everything.
func (a Amount) Covers(b Amount) bool { return a.least(b) == b }

// Part is an amount on a given node.
type Part struct {
	Node int
	Amount
}

// Hold sets parts of nodes aside for a waiting job.
type Hold struct {
	calendar.Span
	Parts []Part
}

// Plan is the expected future of every node.
type Plan struct {
	nodes []timeline
	held  bitset.Set // nodes that have a hold
	shut  []closure

	// Views catch up from this ring of the nodes that changed last, holds apart.
	changed []int32
	changes int

	search search
}

// New returns the plan of an idle machine.
func New(capacity []Amount) *Plan {
	p := &Plan{
		nodes:   make([]timeline, len(capacity)),
		held:    bitset.New(len(capacity)),
		shut:    make([]closure, len(capacity)),
		changed: make([]int32, len(capacity)),
		search:  search{open: make([]opening, len(capacity))},
	}
	for n, all := range capacity {
		p.nodes[n] = timeline{capacity: all, free: all, up: true}
	}
	return p
}

// Capacity is all that a node has.
func (p *Plan) Capacity(node int) Amount { return p.nodes[node].capacity }

// Free is what no running job has on a node.
func (p *Plan) Free(node int) Amount { return p.nodes[node].free }

// Occupy records that a job has a part, and is expected to give it back at until.
func (p *Plan) Occupy(part Part, until calendar.Time) {
	t := p.touch(part.Node)
	t.free = t.free.Plus(part.negated())
	t.ends.add(until, part.Amount)
}

// Vacate undoes Occupy.
func (p *Plan) Vacate(part Part, until calendar.Time) {
	t := p.touch(part.Node)
	t.free = t.free.Plus(part.Amount)
	t.ends.add(until, part.negated())
}

// SetUp says whether a node takes jobs. Nobody knows when one that does not will return.
func (p *Plan) SetUp(node int, up bool) { p.touch(node).up = up }

func (p *Plan) touch(node int) *timeline {
	p.changed[p.changes%len(p.changed)] = int32(node)
	p.changes++
	p.nodes[node].dipsKnown = false
	return &p.nodes[node]
}

// Add sets a hold's parts aside.
func (p *Plan) Add(h Hold) {
	if h.Length() == 0 {
		return
	}
	for _, part := range h.Parts {
		p.shift(part.Node, h.Span, part.negated())
		if part.Cores >= p.nodes[part.Node].capacity.Cores {
			p.shut[part.Node].add(h.Span)
		}
	}
}

// Drop undoes Add.
func (p *Plan) Drop(h Hold) {
	for _, part := range h.Parts {
		p.shift(part.Node, h.Span, part.Amount)
		p.shut[part.Node] = closure{}
	}
}

func (p *Plan) shift(node int, span calendar.Span, by Amount) {
	t := &p.nodes[node]
	t.holds.add(span.From, by)
	t.holds.add(span.Until, by.negated())
	t.dipsKnown = false
	p.held.Put(node, len(t.holds) > 0)
}

// DropAll removes every hold.
func (p *Plan) DropAll() {
	for node := range p.held.All() {
		t := &p.nodes[node]
		t.holds, t.dipsKnown, p.shut[node] = t.holds[:0], false, closure{}
	}
	clear(p.held)
}

// Room is the most that a job can take on a node from now up to until without touching a hold.
func (p *Plan) Room(node int, until calendar.Time) Amount { return p.nodes[node].room(until) }

// Claimed adds to nodes those on which a hold takes effect before until.
func (p *Plan) Claimed(until calendar.Time, nodes bitset.Set) {
	for node := range p.held.All() {
		if p.nodes[node].holds[0].at < until {
			nodes.Put(node, true)
		}
	}
}
