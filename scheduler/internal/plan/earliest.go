package plan

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/scheduler/internal/minheap"
)

// opening says that a node can give so many units to a job that starts in a span of time.
// With no units, it is a reminder to look at the node again at From.
type opening struct {
	calendar.Span
	node, units int
}

// search holds the scratch space of Earliest.
type search struct {
	ahead minheap.Heap[opening]
	open  []opening // by node: the opening in force
	found []int     // the nodes that have had one

	// Nodes that are shut can wait outside the heap until the first of them reopens, which most searches never see.
	shut    []int
	reopens calendar.Time
}

// Earliest finds the first time from now at which a job of this length fits beside the running jobs and the holds,
// and the parts that it would take. It reports false if there is none up to the horizon.
func (v *View) Earliest(now calendar.Time, length calendar.Seconds, horizon calendar.Time) (Hold, bool) {
	s := &v.plan.search
	defer s.reset()
	v.trial.reset()
	s.reopens = calendar.Forever
	for waiting := v.readyOrder(); ; {
		at := s.reopens
		if s.ahead.Len() > 0 {
			at = min(at, s.ahead.First().From)
		}
		if len(waiting) > 0 {
			ready, _ := unpack(waiting[0])
			at = min(at, max(ready, now))
		}
		if at == calendar.Forever || at > horizon {
			return Hold{}, false
		}
		for ; len(waiting) > 0 && waiting[0] < pack(at+1, 0); waiting = waiting[1:] {
			_, node := unpack(waiting[0])
			if shut := &v.plan.shut[node]; shut.bars(at, length) {
				s.shut, s.reopens = append(s.shut, node), min(s.reopens, shut.Until)
			} else {
				v.lookAgain(node, at, length)
			}
		}
		if at == s.reopens {
			v.reopen(at, length)
		}
		for s.ahead.Len() > 0 && s.ahead.First().From == at {
			v.enter(s.ahead.Pop(), length)
		}
		if v.trial.enough() {
			return Hold{calendar.Span{From: at, Until: at.Add(length)}, v.choose()}, true
		}
	}
}

// reopen looks again at the nodes that were shut until now.
func (v *View) reopen(now calendar.Time, length calendar.Seconds) {
	s := &v.plan.search
	still := s.shut[:0]
	s.reopens = calendar.Forever
	for _, node := range s.shut {
		if until := v.plan.shut[node].Until; until > now {
			still, s.reopens = append(still, node), min(s.reopens, until)
		} else {
			v.lookAgain(node, now, length)
		}
	}
	s.shut = still
}

func (s *search) reset() {
	for _, node := range s.found {
		s.open[node] = opening{}
	}
	s.found, s.shut = s.found[:0], s.shut[:0]
	s.ahead.Clear()
}

func (s *search) expect(o opening) { s.ahead.Push(int64(o.From), o) }

func (v *View) lookAgain(node int, from calendar.Time, length calendar.Seconds) {
	if o, ok := v.opening(node, from, length, v.least); ok {
		v.plan.search.expect(o)
	}
}

// enter puts an opening in force, and arranges for what follows it on its node: a better one, or its end.
func (v *View) enter(o opening, length calendar.Seconds) {
	s := &v.plan.search
	if s.open[o.node].Until == 0 {
		s.found = append(s.found, o.node)
	}
	v.trial.replace(s.open[o.node].units, o.units)
	if s.open[o.node] = o; o.units == 0 {
		v.lookAgain(o.node, o.From, length)
		return
	}
	if o.units < v.most {
		if better, ok := v.opening(o.node, o.From, length, o.units+1); ok && better.From < o.Until {
			s.expect(better)
			return
		}
	}
	if o.Until != calendar.Forever {
		s.expect(opening{Span: calendar.Span{From: o.Until, Until: calendar.Forever}, node: o.node})
	}
}

// opening finds the first start, from a time on, at which a node gives at least so many units for a whole length.
func (v *View) opening(node int, from calendar.Time, length calendar.Seconds, atLeast int) (opening, bool) {
	t := &v.plan.nodes[node]
	o, c := opening{node: node}, t.cursor()
	for at := from; t.up && at != calendar.Forever; at = c.next() {
		c.moveTo(at)
		switch units := v.offer(node, c.free); {
		case o.units > 0 && at >= o.From.Add(length):
			if units < o.units {
				o.Until = at.Add(1 - length)
				return o, true
			}
		case units < atLeast:
			o.units = 0
		case o.units == 0:
			o.From, o.units = at, units
		default:
			o.units = min(o.units, units)
		}
		// Without holds ahead, things only get better.
		if o.units > 0 && len(c.holds) == 0 {
			o.Until = calendar.Forever
			return o, true
		}
	}
	return o, false
}

// choose picks among the openings in force: the largest, and of those the last to open, which leaves idle nodes to backfill.
func (v *View) choose() []Part {
	s := &v.plan.search
	slices.SortFunc(s.found, func(a, b int) int {
		x, y := &s.open[a], &s.open[b]
		return cmp.Or(y.units-x.units, cmp.Compare(y.From, x.From), a-b)
	})
	parts := make([]Part, 0, v.MinNodes)
	for left := v.Units; left > 0 || len(parts) < v.MinNodes; {
		node := s.found[len(parts)]
		forOthers := max(0, v.MinNodes-len(parts)-1) * v.least
		units := min(s.open[node].units, max(v.least, left-forOthers))
		parts, left = append(parts, Part{node, v.Cost(node, units)}), left-units
	}
	return parts
}
