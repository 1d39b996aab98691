package alloc

import (
	"fmt"
	"slices"

	"corehours/scheduler/internal/bitset"
)

// tree is the switches of topology.conf. It need not be a true tree: a node or a switch may hang from several
// switches, and parts of it may not be connected.
type tree struct {
	switches []treeSwitch
	rooted   bool    // one switch is above all nodes, and higher than every other
	groupOf  []int32 // by node
	groups   [][]int // for nodes that hang from the same leaves, all the switches above them
}

type treeSwitch struct {
	level       int // zero for a leaf
	parent      int // the last one declared, or the switch itself
	parents     []int
	children    []int
	first, last int        // a leaf's nodes lie between these
	words       bitset.Set // a leaf's nodes, from the word that holds the first
}

func newTree(l *layout) *tree {
	declared := l.cluster.Switches
	t := &tree{switches: make([]treeSwitch, len(declared)), groupOf: make([]int32, len(l.sites))}
	index := map[string]int{}
	for i, s := range declared {
		index[s.Name], t.switches[i] = i, treeSwitch{parent: i, first: len(l.sites)}
	}
	leaves := make([][]int, len(l.sites))
	for i, s := range declared {
		sw := &t.switches[i]
		for _, name := range s.Switches {
			if child, ok := index[name]; ok {
				sw.children = append(sw.children, child)
				t.switches[child].parent, t.switches[child].parents = i, append(t.switches[child].parents, i)
			}
		}
		members, _ := l.nodeSet(s.Nodes)
		for node := range members.All() {
			leaves[node], sw.first, sw.last = append(leaves[node], i), min(sw.first, node), node
		}
		if sw.first <= sw.last {
			sw.words = slices.Clone(members[sw.first>>6 : sw.last>>6+1])
		}
	}
	for i := range t.switches {
		t.raiseParents(i)
	}
	groups := map[string]int32{}
	for node, own := range leaves {
		key := fmt.Sprint(own)
		if _, seen := groups[key]; !seen {
			groups[key], t.groups = int32(len(t.groups)), append(t.groups, t.above(own))
		}
		t.groupOf[node] = groups[key]
	}
	t.rooted = t.hasRoot()
	return t
}

func (t *tree) hasRoot() bool {
	root, rivals := 0, 0
	for i, s := range t.switches {
		if highest := t.switches[root].level; s.level > highest {
			root, rivals = i, 0
		} else if s.level == highest && i != root {
			rivals++
		}
	}
	return rivals == 0 && !slices.ContainsFunc(t.groups, func(above []int) bool { return !slices.Contains(above, root) })
}

// raiseParents puts every switch at least one level above its children. The bound on levels ends a loop.
func (t *tree) raiseParents(i int) {
	level := t.switches[i].level + 1
	for _, parent := range t.switches[i].parents {
		if t.switches[parent].level < level && level < len(t.switches) {
			t.switches[parent].level = level
			t.raiseParents(parent)
		}
	}
}

// above returns the leaves and all the switches over them.
func (t *tree) above(leaves []int) []int {
	all := slices.Clone(leaves)
	for i := 0; i < len(all); i++ {
		for _, parent := range t.switches[all[i]].parents {
			if !slices.Contains(all, parent) {
				all = append(all, parent)
			}
		}
	}
	return all
}

func (t *tree) over(node int32) []int { return t.groups[t.groupOf[node]] }

// unreachable is the distance between switches that are not connected.
const unreachable = 1 << 40

// addDistances adds to each switch's sum the number of links between it and one switch. hops and queue are working memory.
func (t *tree) addDistances(from int, sums, hops, queue []int) {
	for i := range hops {
		hops[i] = unreachable
	}
	hops[from], queue = 0, append(queue[:0], from)
	for head := 0; head < len(queue); head++ {
		at := queue[head]
		for _, links := range [2][]int{t.switches[at].parents, t.switches[at].children} {
			for _, next := range links {
				if hops[next] == unreachable {
					hops[next], queue = hops[at]+1, append(queue, next)
				}
			}
		}
	}
	for i := range sums {
		sums[i] = min(unreachable, sums[i]+hops[i])
	}
}
