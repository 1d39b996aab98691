package pricing

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// node is all that is dated about one node.
type node struct {
	name     string
	versions []*event.Node // by date; the first holds for all earlier time
	owners   []dated[string]
	memory   []dated[int64]
}

type dated[T any] struct {
	span  calendar.Span
	value T
}

// nodeState is a node at one moment.
type nodeState struct {
	version   *event.Node // nil while its size is unknown
	owner     string
	memoryMiB int64         // to divide by, if not its own
	until     calendar.Time // when any of this next changes
}

func (p *Pricer) indexNodes(versions []event.Node) {
	get := func(cluster, name string) *node {
		key := nodeName{cluster, name}
		if p.nodes[key] == nil {
			p.nodes[key] = &node{name: name}
		}
		return p.nodes[key]
	}
	for i := range versions {
		n := get(versions[i].Cluster, versions[i].Name)
		n.versions = append(n.versions, &versions[i])
	}
	for _, n := range p.nodes {
		slices.SortStableFunc(n.versions, func(a, b *event.Node) int { return cmp.Compare(a.Since, b.Since) })
		n.sizeAbsences()
	}
	for _, g := range p.policy.Groups {
		for _, set := range g.Owns {
			for _, name := range set.Nodes {
				n := get(set.Cluster, name)
				n.owners = append(n.owners, dated[string]{set.Span, g.Name})
			}
		}
	}
	for _, size := range p.policy.Memory {
		for _, name := range size.Nodes {
			n := get(size.Cluster, name)
			n.memory = append(n.memory, dated[int64]{size.Span, size.MiB})
		}
	}
}

func (p *Pricer) node(cluster, name string) *node {
	if n := p.nodes[nodeName{cluster, name}]; n != nil {
		return n
	}
	return &node{name: name}
}

func (n *node) at(t calendar.Time) nodeState {
	state := nodeState{until: calendar.Forever}
	for i, v := range n.versions {
		if i > 0 && v.Since > t {
			state.until = v.Since
			break
		}
		state.version = v
	}
	state.owner = valueAt(n.owners, t, &state.until)
	state.memoryMiB = valueAt(n.memory, t, &state.until)
	return state
}

// valueAt returns the first value that holds at t, and brings until forward to the next change.
func valueAt[T any](values []dated[T], t calendar.Time, until *calendar.Time) (value T) {
	for _, v := range slices.Backward(values) {
		if v.span.Holds(t) {
			value = v.value
		}
		*until = min(*until, nextEdge(v.span, t))
	}
	return value
}

func nextEdge(span calendar.Span, t calendar.Time) calendar.Time {
	switch {
	case t < span.From:
		return span.From
	case t < span.Until:
		return span.Until
	}
	return calendar.Forever
}

// sizeAbsences prices a job on a node that was thought absent by what the node last was, or else first became.
func (n *node) sizeAbsences() {
	first := slices.IndexFunc(n.versions, func(v *event.Node) bool { return v.Presence != event.Absent })
	if first < 0 {
		return
	}
	like := n.versions[first]
	for i, v := range n.versions {
		if v.Presence != event.Absent {
			like = v
			continue
		}
		sized := *like
		sized.Since, sized.Presence = v.Since, event.Absent
		n.versions[i] = &sized
	}
}
