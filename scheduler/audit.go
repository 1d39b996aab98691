package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/minheap"
)

// Record is what the ledger knows of one cluster.
type Record struct {
	Nodes   []event.Node // dated; a node's first entry holds for all earlier time
	Runs    []event.Run
	Outages []event.Outage
}

// Conflict is a run that cannot have had, on one node, what its record says.
type Conflict struct {
	Node, JobID string
	At          calendar.Time
	Reason      string
}

// Audit puts the recorded placements of a period through the allocator, and returns those that it has no room for.
// sacct gives only a run's totals, so on each node it is held to the least that it must have had there:
// a conflict is then certain, never the result of a guess.
func (r Record) Audit(period calendar.Span) ([]Conflict, error) {
	// The allocator's hardware is fixed, so each change of hardware starts it anew.
	edges := []calendar.Time{period.From, period.Until}
	for _, n := range r.Nodes {
		if period.Holds(n.Since) {
			edges = append(edges, n.Since)
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	var conflicts []Conflict
	for i := range edges[1:] {
		state, err := r.inventory(edges[i])
		if err != nil {
			return nil, err
		}
		conflicts = append(conflicts, r.audit(state, calendar.Span{From: edges[i], Until: edges[i+1]})...)
	}
	return conflicts, nil
}

// inventory returns the empty cluster as it stood. Each CPU counts as a core, since records count CPUs.
func (r Record) inventory(at calendar.Time) (*alloc.State, error) {
	current := map[string]event.Node{}
	for _, n := range slices.SortedStableFunc(slices.Values(r.Nodes), func(a, b event.Node) int { return cmp.Compare(a.Since, b.Since) }) {
		if _, known := current[n.Name]; !known || n.Since <= at {
			current[n.Name] = n
		}
	}
	c := &cluster.Cluster{Selection: cluster.Selection{TrackMemory: true}}
	for _, name := range slices.SortedFunc(maps.Keys(current), hostlist.Compare) {
		n := current[name]
		node := cluster.Node{Name: name, Sockets: 1, CoresPerSocket: int(n.CPUs), ThreadsPerCore: 1, CPUs: int(n.CPUs), MemoryMiB: max(1, n.MemMiB)}
		if n.GPUs > 0 {
			node.GPUs = []cluster.GPUs{{Count: int(n.GPUs)}}
		}
		c.Nodes = append(c.Nodes, node)
	}
	return alloc.New(c)
}

func (r Record) audit(state *alloc.State, span calendar.Span) (conflicts []Conflict) {
	type holder struct {
		until  calendar.Time
		shares alloc.Placement
	}
	var running minheap.Heap[holder]
	for _, run := range r.during(span) {
		held := run.Charged().Clip(span)
		for running.Len() > 0 && running.First().until <= held.From {
			state.Release(running.Pop().shares)
		}
		h := holder{until: held.Until}
		holdings, tooLarge := leastHoldings(state, run)
		for _, least := range holdings {
			if share, err := state.Hold(least); err != nil {
				conflicts = append(conflicts, Conflict{least.Node, run.JobID, held.From, cmp.Or(tooLarge, err.Error())})
			} else {
				h.shares = append(h.shares, share)
			}
		}
		running.Push(int64(h.until), h)
	}
	return conflicts
}

// during lists the runs that held nodes in a span, in the order in which they started.
func (r Record) during(span calendar.Span) (runs []*event.Run) {
	for i := range r.Runs {
		if run := &r.Runs[i]; run.Charged().Clip(span).Length() > 0 {
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b *event.Run) int { return cmp.Compare(a.Held().From, b.Held().From) })
	return runs
}

// leastHoldings gives each of a run's nodes what the others could not have taken even if the run had had them to itself.
// tooLarge says so if its several nodes together are too small for it.
func leastHoldings(state *alloc.State, run *event.Run) (_ []cluster.Holding, tooLarge string) {
	names, _ := hostlist.Expand(run.NodeList)
	holdings, sizes := make([]cluster.Holding, len(names)), make([]alloc.Resources, len(names))
	// How far the run's totals fall short of all that its nodes have.
	slack := event.Resources{CPUs: -run.Allocated.CPUs, MemMiB: -run.Allocated.MemMiB, GPUs: -run.Allocated.GPUs}
	allKnown := true
	for i, name := range names {
		if node, known := state.Node(name); known {
			sizes[i] = state.Capacity(node)
		} else {
			allKnown = false
		}
		slack.CPUs += int64(sizes[i].Cores)
		slack.MemMiB += sizes[i].MemMiB
		slack.GPUs += int64(sizes[i].GPUs)
	}
	memoryKnown := run.Unsure&(event.MemRounded|event.MemRequested) == 0 &&
		!slices.ContainsFunc(sizes, func(size alloc.Resources) bool { return size.MemMiB <= 1 })
	for i, size := range sizes {
		h := &holdings[i]
		if h.Node, h.CPUs = names[i], 1; allKnown {
			h.CPUs, h.GPUs = max(1, size.Cores-int(slack.CPUs)), max(0, size.GPUs-int(slack.GPUs))
		}
		if memoryKnown {
			h.MemMiB = max(0, size.MemMiB-slack.MemMiB)
		}
		if run.Suspended > 0 {
			h.CPUs = 0 // at some time that the record does not give, others had its CPUs
		}
	}
	short := func(had, slack int64, what string) string {
		return fmt.Sprintf("it had %d %s, and %s have %d in all", had, what, run.NodeList, had+slack)
	}
	switch {
	case len(names) == 1 || !allKnown:
	case slack.CPUs < 0:
		tooLarge = short(run.Allocated.CPUs, slack.CPUs, "CPUs")
	case slack.MemMiB < 0 && memoryKnown:
		tooLarge = short(run.Allocated.MemMiB, slack.MemMiB, "MiB")
	case slack.GPUs < 0:
		tooLarge = short(run.Allocated.GPUs, slack.GPUs, "GPUs")
	}
	return holdings, tooLarge
}
