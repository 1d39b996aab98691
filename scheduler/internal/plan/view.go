package plan

import (
	"slices"

	"corehours/internal/calendar"
	"corehours/scheduler/internal/bitset"
)

// Demand is what jobs of one shape need, in units of their own choosing, such as tasks.
type Demand struct {
	Candidates         bitset.Set
	Units              int
	MinNodes, MaxNodes int
	// Offer is how many units a candidate node can give out of what is free. More free never gives fewer.
	Offer func(node int, free Amount) int
	// Cost is what so many units take on a node.
	Cost func(node, units int) Amount
}

// View is the plan as jobs of one shape see it. It revisits only the nodes that changed since it was last asked,
// which is what keeps a long queue cheap.
type View struct {
	plan *Plan
	Demand
	least, most int // a node that offers less is no use, and more than the most is no better

	offers     []int32    // now
	open       bitset.Set // nodes with an offer now
	now, trial tally
	offersSeen int

	ready     []calendar.Time // when running jobs first leave room for an offer
	byReady   []uint64        // ready time and node, packed and sorted
	readySeen int

	up   bitset.Set
	idle tally // the offers of the nodes that are up, were they empty
}

// nodeBits leaves room for a calendar.Time in the rest of a word.
const nodeBits = 26

// View starts to follow the plan for one shape.
func (p *Plan) View(d Demand) *View {
	v := &View{plan: p, Demand: d, offers: make([]int32, len(p.nodes)), open: bitset.New(len(p.nodes)), up: bitset.New(len(p.nodes))}
	for node := range d.Candidates.All() {
		v.most = max(v.most, min(d.Units, d.Offer(node, p.nodes[node].capacity)))
	}
	v.least = max(1, min(v.most, d.Units-(d.MaxNodes-1)*v.most))
	v.now, v.trial, v.idle = newTally(v), newTally(v), newTally(v)
	v.offersSeen, v.readySeen = -len(p.nodes), -len(p.nodes)
	return v
}

func (v *View) offer(node int, free Amount) int {
	if free.Cores <= 0 {
		return 0
	}
	if units := v.Offer(node, free); units >= v.least {
		return min(units, v.most)
	}
	return 0
}

// catchUp calls refresh for each candidate that changed after the first seen changes.
func (v *View) catchUp(seen *int, refresh func(node int)) {
	p := v.plan
	if p.changes-*seen >= len(p.changed) {
		for node := range v.Candidates.All() {
			refresh(node)
		}
	} else {
		for i := *seen; i < p.changes; i++ {
			if node := int(p.changed[i%len(p.changed)]); v.Candidates.Has(node) {
				refresh(node)
			}
		}
	}
	*seen = p.changes
}

func (v *View) refreshOffer(node int) {
	t, units := &v.plan.nodes[node], 0
	if t.up {
		units = v.offer(node, t.free)
	}
	if was := int(v.offers[node]); was != units {
		v.now.replace(was, units)
		v.offers[node] = int32(units)
		v.open.Put(node, units > 0)
	}
	if t.up != v.up.Has(node) {
		v.up.Put(node, t.up)
		if whole := v.offer(node, t.capacity); t.up {
			v.idle.replace(0, whole)
		} else {
			v.idle.replace(whole, 0)
		}
	}
}

// Fits reports whether enough is free now, holds apart.
func (v *View) Fits() bool {
	if v.offersSeen != v.plan.changes {
		v.catchUp(&v.offersSeen, v.refreshOffer)
	}
	return v.now.enough()
}

// Possible reports whether the nodes that are up would be enough if they were empty.
func (v *View) Possible() bool { return v.Fits() || v.idle.enough() }

// FitsUntil reports whether enough is free from now up to until beside the holds. It adds the nodes that holds rule out to avoid.
func (v *View) FitsUntil(until calendar.Time, avoid bitset.Set) bool {
	if !v.Fits() {
		return false
	}
	v.trial.copyFrom(&v.now)
	for node := range v.open.Shared(v.plan.held) {
		units := 0
		if shut := v.plan.shut[node]; shut.Length() == 0 || shut.From >= until {
			t := &v.plan.nodes[node]
			room := t.room(until)
			if room == t.free {
				continue
			}
			units = v.offer(node, room)
		}
		if v.trial.replace(int(v.offers[node]), units); units == 0 {
			avoid.Put(node, true)
		}
	}
	return v.trial.enough()
}

// FitsWith reports whether enough would be free now if each node had so much more.
func (v *View) FitsWith(more func(node int) Amount) bool {
	v.trial.reset()
	for node := range v.Candidates.All() {
		if t := &v.plan.nodes[node]; t.up {
			if v.trial.replace(0, v.offer(node, t.free.Plus(more(node)))); v.trial.enough() {
				return true
			}
		}
	}
	return false
}

func (v *View) refreshReady(node int) {
	t, at := &v.plan.nodes[node], calendar.Forever
	if t.up {
		at = 0
		for free, i := t.free, 0; v.offer(node, free) == 0; i++ {
			if i == len(t.ends) {
				at = calendar.Forever
				break
			}
			at, free = t.ends[i].at, free.Plus(t.ends[i].Amount)
		}
	}
	was := v.ready[node]
	if v.ready[node] = at; was == at {
		return
	}
	if was != calendar.Forever {
		i, _ := slices.BinarySearch(v.byReady, pack(was, node))
		v.byReady = slices.Delete(v.byReady, i, i+1)
	}
	if at != calendar.Forever {
		i, _ := slices.BinarySearch(v.byReady, pack(at, node))
		v.byReady = slices.Insert(v.byReady, i, pack(at, node))
	}
}

// readyOrder lists the nodes by when they can first make an offer. Holds can only make that later.
func (v *View) readyOrder() []uint64 {
	if len(v.plan.nodes) == 1 {
		return onlyNode
	}
	if v.ready == nil {
		v.ready = slices.Repeat([]calendar.Time{calendar.Forever}, len(v.plan.nodes))
	}
	v.catchUp(&v.readySeen, v.refreshReady)
	return v.byReady
}

// onlyNode spares a flat pool, whose one timeline is long, from being walked twice.
var onlyNode = []uint64{pack(0, 0)}

func pack(at calendar.Time, node int) uint64 { return uint64(at)<<nodeBits | uint64(node) }

func unpack(key uint64) (calendar.Time, int) {
	return calendar.Time(key >> nodeBits), int(key & (1<<nodeBits - 1))
}
