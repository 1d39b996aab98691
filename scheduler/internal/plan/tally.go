package plan

// tally counts offers by size, to tell whether the best of them add up to a demand.
type tally struct {
	view         *View
	nodes, units int
	bySize       []int32 // from the view's least to its most
}

func newTally(v *View) tally { return tally{view: v, bySize: make([]int32, max(0, v.most-v.least)+1)} }

func (t *tally) copyFrom(other *tally) {
	t.nodes, t.units = other.nodes, other.units
	copy(t.bySize, other.bySize)
}

func (t *tally) reset() {
	t.nodes, t.units = 0, 0
	clear(t.bySize)
}

// replace changes one node's offer. Zero is no offer.
func (t *tally) replace(was, is int) {
	if was > 0 {
		t.nodes--
		t.bySize[was-t.view.least]--
	}
	if is > 0 {
		t.nodes++
		t.bySize[is-t.view.least]++
	}
	t.units += is - was
}

func (t *tally) enough() bool {
	v := t.view
	if t.nodes < v.MinNodes || t.units < v.Units {
		return false
	}
	units, nodes := 0, v.MaxNodes
	for i := len(t.bySize) - 1; i >= 0 && nodes > 0 && units < v.Units; i-- {
		n := min(nodes, int(t.bySize[i]))
		units, nodes = units+n*(i+v.least), nodes-n
	}
	return units >= v.Units
}
