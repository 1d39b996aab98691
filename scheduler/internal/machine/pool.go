// Package machine gives the engine something to schedule on: a flat pool of processors, or a cluster's nodes
// through the core allocator.
package machine

import (
	"cmp"
	"fmt"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
	"corehours/scheduler/internal/engine"
	"corehours/scheduler/internal/plan"
)

// Pool is processors that are all alike, as the traces of the Parallel Workloads Archive assume.
// To the engine it is one large node, whose plan keeps the only count that there is to keep.
type Pool struct {
	processors int
	partition  *engine.Partition
	shapes     map[int]*engine.Shape
}

// NewPool takes its size from a cluster of one node.
func NewPool(c *cluster.Cluster) *Pool {
	return &Pool{
		processors: c.Nodes[0].CPUs,
		partition:  &engine.Partition{Partition: &c.Partitions[0], Scope: bitset.Set{1}},
		shapes:     map[int]*engine.Shape{},
	}
}

// Capacity is that of the one node.
func (p *Pool) Capacity() []plan.Amount { return []plan.Amount{{Cores: int64(p.processors)}} }

// Admit counts the CPUs of a job's tasks, and looks at nothing else.
func (p *Pool) Admit(job *cluster.Submission) ([]engine.Choice, error) {
	r := job.Request
	tasks := cmp.Or(r.Tasks, max(1, r.MinNodes)*max(1, r.TasksPerNode))
	size := min(tasks, p.processors+1) * max(1, r.CPUsPerTask)
	if size > p.processors {
		return nil, fmt.Errorf("it needs more than the %d processors of the pool", p.processors)
	}
	if p.shapes[size] == nil {
		p.shapes[size] = p.shape(size)
	}
	return []engine.Choice{{Shape: p.shapes[size], Limit: calendar.Seconds(cmp.Or(job.LimitSeconds, r.Seconds) % cluster.Unlimited)}}, nil
}

func (p *Pool) shape(size int) *engine.Shape {
	shares := []alloc.Share{{Resources: alloc.Resources{Cores: size}, CPUs: size}}
	return &engine.Shape{
		Partition: p.partition,
		Size:      event.Resources{Nodes: 1, CPUs: int64(size)},
		Demand: plan.Demand{
			Candidates: p.partition.Scope, Units: size, MinNodes: 1, MaxNodes: 1,
			Offer: func(_ int, free plan.Amount) int { return int(free.Cores) },
			Cost:  func(_, units int) plan.Amount { return plan.Amount{Cores: int64(units)} },
		},
		Place: func(avoid bitset.Set, _ bool) ([]alloc.Share, bool) { return shares, !avoid.Has(0) },
	}
}

// Take has nothing to record.
func (*Pool) Take([]alloc.Share) {}

// Release has nothing to record.
func (*Pool) Release([]alloc.Share) {}

// SetUp has nothing to record.
func (*Pool) SetUp(int, bool) {}
