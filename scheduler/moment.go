package scheduler

import (
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

// NodeStatus is a node at one moment.
type NodeStatus struct {
	Name       string
	State      string // as sinfo shows it: idle, mix, alloc, drng, drain or down
	Used, Size event.Resources
	Jobs       []string
	Reason     string // for an outage
}

// At shows every node at a moment. Where a run's totals do not settle its part of a node, the rest is spread evenly over what is free.
func (r Record) At(moment calendar.Time) ([]NodeStatus, error) {
	state, err := r.inventory(moment)
	if err != nil {
		return nil, err
	}
	status := make([]NodeStatus, len(state.Cluster().Nodes))
	runs := r.during(calendar.Span{From: moment, Until: moment + 1})
	rest := make([]event.Resources, len(runs))
	nodes := make([][]int, len(runs))
	for i, run := range runs {
		rest[i] = run.Allocated
		holdings, _ := leastHoldings(state, run)
		for _, least := range holdings {
			if node, known := state.Node(least.Node); known {
				nodes[i], status[node].Jobs = append(nodes[i], node), append(status[node].Jobs, run.JobID)
				holdUpTo(state, node, event.Resources{CPUs: int64(least.CPUs), MemMiB: least.MemMiB, GPUs: int64(least.GPUs)}, &rest[i])
			}
		}
	}
	for i := range runs {
		// The fullest nodes go first, so that what they cannot take is shared among the others.
		slices.SortStableFunc(nodes[i], func(a, b int) int { return state.Free(a).Cores - state.Free(b).Cores })
		for done, node := range nodes[i] {
			left := int64(len(nodes[i]) - done)
			holdUpTo(state, node, event.Resources{CPUs: rest[i].CPUs / left, MemMiB: rest[i].MemMiB / left, GPUs: rest[i].GPUs / left}, &rest[i])
		}
	}
	for node := range status {
		r.describe(&status[node], state, node, moment)
	}
	return status, nil
}

// holdUpTo takes as much of what is wanted as a node has free, and counts it off the rest.
func holdUpTo(state *alloc.State, node int, want event.Resources, rest *event.Resources) {
	free := state.Free(node)
	share, err := state.Hold(cluster.Holding{
		Node: state.Cluster().Nodes[node].Name, CPUs: min(free.Cores, int(max(0, want.CPUs))),
		MemMiB: min(free.MemMiB, max(0, want.MemMiB)), GPUs: min(free.GPUs, int(max(0, want.GPUs))),
	})
	if err != nil {
		panic(fmt.Sprintf("the allocator refuses what it says is free: %v", err))
	}
	rest.CPUs, rest.MemMiB, rest.GPUs = rest.CPUs-int64(share.CPUs), rest.MemMiB-share.MemMiB, rest.GPUs-int64(share.GPUs)
}

func (r Record) describe(s *NodeStatus, state *alloc.State, node int, moment calendar.Time) {
	all, free := state.Capacity(node), state.Free(node)
	s.Name, s.State = state.Cluster().Nodes[node].Name, state.NodeState(node).String()
	s.Size = event.Resources{Nodes: 1, CPUs: int64(all.Cores), MemMiB: all.MemMiB, GPUs: int64(all.GPUs)}
	s.Used = event.Resources{CPUs: int64(all.Cores - free.Cores), MemMiB: all.MemMiB - free.MemMiB, GPUs: int64(all.GPUs - free.GPUs)}
	for _, o := range r.Outages {
		if o.Node != s.Name || o.Start > moment || o.End != 0 && o.End <= moment || s.State == string(event.Down) {
			continue
		}
		if s.State, s.Reason = string(o.Kind), o.Reason; o.Kind == event.Drain && len(s.Jobs) > 0 {
			s.State = "drng"
		}
	}
}
