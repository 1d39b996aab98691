package machine

import (
	"cmp"
	"sort"
	"strconv"

	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
	"corehours/scheduler/internal/engine"
	"corehours/scheduler/internal/plan"
)

type partition struct {
	engine.Partition
	total event.Resources
}

func (m *Nodes) partition(described *cluster.Partition) *partition {
	if p := m.partitions[described]; p != nil {
		return p
	}
	p := &partition{Partition: engine.Partition{Partition: described, Scope: bitset.New(len(m.cluster.Nodes))}}
	for _, name := range described.Nodes {
		if n, found := m.state.Node(name); found {
			node := &m.cluster.Nodes[n]
			p.Scope.Put(n, true)
			p.total.Nodes++
			p.total.CPUs += int64(node.CPUs)
			p.total.MemMiB += node.MemoryMiB
			p.total.GPUs += int64(node.GPUCount())
		}
	}
	m.partitions[described] = p
	return p
}

func (m *Nodes) shape(job *alloc.Job, r *cluster.Request) *engine.Shape {
	p, size := m.partition(job.Partition), m.size(job, r)
	return &engine.Shape{
		Partition: &p.Partition, Demand: m.demand(job), Size: size, Standing: m.standing(p, size),
		Place: func(avoid bitset.Set, patient bool) ([]alloc.Share, bool) {
			return m.state.Place(job, alloc.Options{Avoid: avoid, AnySwitches: !patient})
		},
	}
}

// size is what sacct would show as ReqTRES.
func (m *Nodes) size(job *alloc.Job, r *cluster.Request) event.Resources {
	need := job.Need()
	size := event.Resources{Nodes: int64(need.MinNodes), CPUs: int64(need.CPUs), GPUs: int64(max(need.GPUs, r.GPUsPerNode*need.MinNodes))}
	own, site := job.Partition.Memory, m.cluster.Memory
	if m.cluster.Selection.TrackMemory && !r.AllMemory {
		size.MemMiB = cmp.Or(r.MemPerNodeMiB*size.Nodes, r.MemPerCPUMiB*size.CPUs,
			cmp.Or(r.MemPerGPUMiB, own.DefaultPerGPU, site.DefaultPerGPU)*size.GPUs,
			own.DefaultPerCPU*size.CPUs, own.DefaultPerNode*size.Nodes, site.DefaultPerCPU*size.CPUs, site.DefaultPerNode*size.Nodes)
	}
	return size
}

// standing adds up the factors of priority that depend only on what a job asks for.
func (m *Nodes) standing(p *partition, size event.Resources) (sum float64) {
	weights := m.cluster.Scheduling.Priority
	add := func(weight float64, part, whole int64) {
		if whole > 0 {
			sum += weight * float64(min(part, whole)) / float64(whole)
		}
	}
	nodes, cpus := int64(len(m.cluster.Nodes)), int64(m.cpus)
	if half := float64(weights.WeightJobSize) / 2; weights.FavorSmall {
		add(half, nodes-size.Nodes+1, nodes)
		add(half, cpus-size.CPUs+1, cpus)
	} else {
		add(half, size.Nodes, nodes)
		add(half, size.CPUs, cpus)
	}
	greatest := 0
	for i := range m.cluster.Partitions {
		greatest = max(greatest, m.cluster.Partitions[i].PriorityJobFactor)
	}
	add(float64(weights.WeightPartition), int64(p.PriorityJobFactor), int64(greatest))
	tres := func(name string) float64 {
		text, _ := weights.WeightTRES.Lookup(name)
		weight, _ := strconv.ParseFloat(text, 64)
		return weight
	}
	add(tres("node"), size.Nodes, p.total.Nodes)
	add(tres("cpu"), size.CPUs, p.total.CPUs)
	add(tres("mem"), size.MemMiB, p.total.MemMiB)
	add(tres("gres/gpu"), size.GPUs, p.total.GPUs)
	return sum
}

// demand describes a job to the plan, in CPUs or, if it asks for so many GPUs in all, in those.
func (m *Nodes) demand(job *alloc.Job) plan.Demand {
	need := job.Need()
	d := plan.Demand{Candidates: job.Candidates(), Units: cmp.Or(need.GPUs, need.CPUs), MinNodes: need.MinNodes, MaxNodes: need.MaxNodes}
	if required := job.Required(); required.Count() >= need.MaxNodes {
		d.Candidates = required
	}
	d.Offer = func(node int, free plan.Amount) int {
		cpus, gpus := job.Offer(node, alloc.Resources{Cores: int(free.Cores), MemMiB: free.MemMiB, GPUs: int(max(0, free.GPUs))})
		if need.GPUs > 0 {
			return gpus
		}
		return cpus
	}
	type question struct {
		capacity    plan.Amount
		cpus, units int
	}
	answers := map[question]plan.Amount{}
	d.Cost = func(node, units int) plan.Amount {
		q := question{engine.AmountOf(m.state.Capacity(node)), m.cluster.Nodes[node].CPUs, units}
		cost, known := answers[q]
		if !known {
			cost = leastFor(q.capacity, func(free plan.Amount) bool { return d.Offer(node, free) >= units })
			answers[q] = cost
		}
		return cost
	}
	return d
}

// leastFor cuts an amount down as far as it still suffices. Asking the allocator so keeps its rules out of the plan.
func leastFor(amount plan.Amount, suffices func(plan.Amount) bool) plan.Amount {
	for _, part := range []*int64{&amount.Cores, &amount.GPUs, &amount.MemMiB} {
		*part = int64(sort.Search(int(*part), func(less int) bool {
			*part = int64(less)
			return suffices(amount)
		}))
	}
	return amount
}
