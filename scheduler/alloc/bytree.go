package alloc

import (
	"math"
	"slices"
)

// treeWalk is the working memory of the tree strategy.
type treeWalk struct {
	groups   []groupTally
	switches []switchTally
	distance []int // from each switch to those in use, summed
	hops     []int
	queue    []int
	rank     uint64 // of the heaviest nodes that are needed
}

type groupTally struct {
	nodes    int
	lightest uint64
	underTop bool
}

type switchTally struct {
	nodes    int
	lightest uint64
	inUse    bool
}

// byTree keeps a job under one high switch. It takes all of the lighter nodes there, and of the heaviest that it needs,
// those on few and near leaves. It reports whether there were enough nodes to try.
func (h *search) byTree() bool {
	w, t := &h.walk, h.tree
	if n := len(t.switches); w.switches == nil {
		*w = treeWalk{
			groups: make([]groupTally, len(t.groups)), switches: make([]switchTally, n),
			distance: make([]int, n), hops: make([]int, n), queue: make([]int, n),
		}
	}
	if !h.confineToTop() || !h.admitWeights() {
		return false
	}
	h.countSwitches(func(o *offer) bool { return o.taken || o.counted > 0 && o.rank <= w.rank && h.underTop(o) })
	clear(w.distance)
	if !h.fillLeavesInUse() {
		return false
	}
	for i := range t.switches {
		if w.switches[i].inUse && h.open() {
			t.addDistances(i, w.distance, w.hops, w.queue)
		}
	}
	for h.open() {
		leaf := h.bestLeaf()
		if leaf < 0 {
			break
		}
		h.takeLeaf(leaf)
		if w.switches[leaf].nodes = 0; h.open() {
			t.addDistances(leaf, w.distance, w.hops, w.queue)
		}
	}
	return true
}

// fillLeavesInUse takes more nodes from the leaves that the job is already on. Slurm does so without minding the most nodes
// that the job may have, and then throws the whole result away; the job waits, though other nodes would have done.
func (h *search) fillLeavesInUse() bool {
	h.mostNodes++
	for i, s := range h.walk.switches {
		if s.inUse && h.tree.switches[i].level == 0 {
			h.takeLeaf(i)
		}
	}
	h.mostNodes--
	h.overshot = h.mostNodes < 0
	return !h.overshot
}

func (h *search) underTop(o *offer) bool { return h.walk.groups[h.tree.groupOf[o.node]].underTop }

// countSwitches counts some of the offers under each switch, and marks the switches over the nodes taken so far.
func (h *search) countSwitches(include func(*offer) bool) {
	w, t := &h.walk, h.tree
	for i := range w.groups {
		w.groups[i].nodes, w.groups[i].lightest = 0, math.MaxUint64
	}
	for i := range h.offers {
		if o := &h.offers[i]; include(o) {
			g := &w.groups[t.groupOf[o.node]]
			g.nodes, g.lightest = g.nodes+1, min(g.lightest, o.rank)
		}
	}
	for i := range w.switches {
		w.switches[i] = switchTally{lightest: math.MaxUint64}
	}
	for i, g := range w.groups {
		for _, over := range t.groups[i] {
			s := &w.switches[over]
			s.nodes, s.lightest = s.nodes+g.nodes, min(s.lightest, g.lightest)
		}
	}
	for _, i := range h.taken {
		for _, over := range t.over(h.offers[i].node) {
			w.switches[over].inUse = true
		}
	}
}

// confineToTop picks the highest switch over the required nodes, or else a high one with enough nodes and light ones.
func (h *search) confineToTop() bool {
	w, t := &h.walk, h.tree
	h.countSwitches(func(o *offer) bool { return !o.dropped })
	top := -1
	for i, s := range w.switches {
		level := t.switches[i].level
		if len(h.taken) > 0 {
			if s.inUse && (top < 0 || level > t.switches[top].level) {
				top = i
			}
		} else if s.nodes > 0 && h.enoughNodes(s.nodes) &&
			(top < 0 || level >= t.switches[top].level && s.lightest <= w.switches[top].lightest) {
			top = i
		}
	}
	for i := range w.groups {
		w.groups[i].underTop = slices.Contains(t.groups[i], top)
	}
	return top >= 0 && !slices.ContainsFunc(h.taken, func(i int) bool { return !h.underTop(&h.offers[i]) })
}

// admitWeights finds the lightest nodes that together suffice, and takes all of them but the heaviest.
func (h *search) admitWeights() bool {
	var admitted tally
	lighter := 0
	for rank := uint64(0); ; {
		next := uint64(math.MaxUint64)
		for i := range h.offers {
			switch o := &h.offers[i]; {
			case o.rank < rank || !o.available() || !h.underTop(o):
			case o.rank == rank:
				admitted.add(o)
			default:
				next = min(next, o.rank)
			}
		}
		if admitted.nodes > 0 && h.suffices(admitted) {
			h.walk.rank = rank
			break
		} else if next == math.MaxUint64 {
			return false
		}
		rank, lighter = next, admitted.nodes
	}
	for i := 0; lighter > 0 && h.mostNodes > 0; i++ {
		if o := &h.offers[i]; o.rank < h.walk.rank && o.available() && h.underTop(o) {
			h.take(i)
			lighter--
		}
	}
	return h.mostNodes > 0 || h.done()
}

// takeLeaf takes a leaf's nodes in order, with no regard to how well they fit.
func (h *search) takeLeaf(leaf int) {
	s := &h.tree.switches[leaf]
	for i, _ := h.find(s.first); i < len(h.offers) && int(h.offers[i].node) <= s.last && h.open(); i++ {
		if o := &h.offers[i]; o.available() && o.rank <= h.walk.rank && h.underTop(o) && slices.Contains(h.tree.over(o.node), leaf) {
			h.take(i)
		}
	}
}

// bestLeaf picks the next leaf: a nearer one that fits no worse, or an equally near one that fits better.
func (h *search) bestLeaf() int {
	w, best := &h.walk, -1
	for i, s := range w.switches {
		if s.nodes == 0 || s.inUse || h.tree.switches[i].level > 0 || w.distance[i] == unreachable {
			continue
		}
		if best < 0 {
			best = i
		} else if w.distance[i] <= w.distance[best] {
			if order := h.compareFit(i, best); order > 0 || order == 0 && w.distance[i] < w.distance[best] {
				best = i
			}
		}
	}
	return best
}

// compareFit is positive if switch a suits the missing nodes better than b. Of two that hold them, the smaller does.
// If neither does, their parents are compared, and in the end the larger wins.
func (h *search) compareFit(a, b int) int {
	switches := h.tree.switches
	for range switches {
		nodesA, nodesB := h.walk.switches[a].nodes, h.walk.switches[b].nodes
		holdsA, holdsB := nodesA >= h.missing.nodes, nodesB >= h.missing.nodes
		if holdsA && holdsB && nodesA != nodesB {
			return nodesB - nodesA
		}
		parentA, parentB := switches[a].parent, switches[b].parent
		if holdsA || holdsB || parentA == parentB || parentA == a && parentB == b {
			break
		}
		a, b = parentA, parentB
	}
	if order := h.walk.switches[a].nodes - h.walk.switches[b].nodes; order != 0 {
		return order
	}
	return switches[b].level - switches[a].level
}

// leavesTaken lists the leaf switches over the chosen nodes, in working memory.
func (h *search) leavesTaken() []int {
	if h.tree == nil {
		return nil
	}
	leaves := h.order[:0]
	for _, i := range h.taken {
		for _, over := range h.tree.over(h.offers[i].node) {
			if h.tree.switches[over].level == 0 && !slices.Contains(leaves, over) {
				leaves = append(leaves, over)
			}
		}
	}
	h.order = leaves
	return leaves
}
