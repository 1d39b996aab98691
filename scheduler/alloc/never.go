package alloc

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"corehours/internal/slurmvalue"
	"corehours/scheduler/internal/bitset"
)

// whyNever words the reason why a job does not fit on the empty cluster s.
func (s *State) whyNever(j *Job) error {
	for _, nodes := range j.choices {
		if s.searchFor(j).choose(nodes, Options{AnySwitches: true}) {
			return &Refusal{Reason: "the whole cores that the job would get bring more memory than its nodes have", Queued: true}
		}
	}
	for node := range j.required.All() {
		if !j.candidates.Has(node) {
			return rejected("%s cannot be part of the job: %s", s.cluster.Nodes[node].Name, j.whyUnfit([]int{node}))
		}
	}
	if j.candidates.Count() == 0 {
		members := slices.Collect(j.partitions[j.partition].All())
		return rejected("no node of partition %s will do: %s", j.Partition.Name, j.whyUnfit(members))
	}
	return rejected("%s", s.whyTooFew(j))
}

// whyUnfit names the last hurdle that any of some nodes fell at, with the best that those nodes have.
func (j *Job) whyUnfit(nodes []int) string {
	var last Cause
	for _, node := range nodes {
		last = max(last, j.whyNoCandidate(node))
	}
	var cpus, gpus int
	var memMiB, neededMiB int64
	for _, node := range nodes {
		if k, f := j.kindOf(node), &j.fits[j.sites[node].kind]; j.whyNoCandidate(node) == last {
			cpus, gpus = max(cpus, min(k.idle.cores*f.usable, j.capOn(0))), max(gpus, bits.OnesCount64(f.gpuMask))
			if k.idle.memMiB > memMiB {
				memMiB, neededMiB = k.idle.memMiB, j.leastMemoryWithCores(k, f)
			}
		}
	}
	switch last {
	case Excluded:
		return "--exclude rules it out"
	case LacksFeatures:
		return fmt.Sprintf("the features do not satisfy --constraint=%.200s", j.constraint)
	case TooFewGPUs:
		return fmt.Sprintf("the job needs %d %s on a node, and the most is %d", j.leastGPUs(), strings.TrimSpace(j.gpuType+" GPUs"), gpus)
	case TooLittleMemory:
		return fmt.Sprintf("the job needs %s of memory on a node, and the most is %s", slurmvalue.Size(neededMiB), slurmvalue.Size(memMiB))
	}
	if needed := j.leastCPUs(); needed > cpus {
		return fmt.Sprintf("the job needs %d CPUs on a node, and the most that it may use of one is %d", needed, cpus)
	} else if j.whole && j.Partition.MaxCPUsPerNode > 0 {
		return fmt.Sprintf("a whole node is more than the partition's %d CPUs (MaxCPUsPerNode)", j.Partition.MaxCPUsPerNode)
	}
	return "the cores and threads do not suit the job's tasks"
}

// leastCPUs is the fewest CPUs that the job can do with on one node.
func (j *Job) leastCPUs() int {
	tasks := max(1, j.tasksPerNode)
	if j.tasksPerNode == 0 && j.nodesMax == 1 {
		tasks = max(1, j.tasks)
	}
	return max(j.cpusPerNode, tasks*j.cpusPerTask, j.gpuCPUsPerNode())
}

func (j *Job) leastMemoryWithCores(k *kind, f *fit) int64 {
	cpus := ceilDiv(j.leastCPUs(), f.step) * f.step
	if j.whole {
		cpus = k.idle.cores * f.usable
	}
	return max(j.memPerNode, j.memPerCPU, j.memPerGPU*int64(j.leastGPUs()), f.memPerOffer*int64(cpus))
}

// whyTooFew compares the job's need with the best that the nodes which suit it could offer together.
func (s *State) whyTooFew(j *Job) string {
	nodes := slices.MaxFunc(j.choices, func(a, b bitset.Set) int { return a.Count() - b.Count() })
	total := s.searchFor(j).gather(nodes)
	best := func(size func(offer) int) (sum int) {
		offers := slices.SortedFunc(slices.Values(s.search.offers), func(a, b offer) int { return cmp.Compare(size(b), size(a)) })
		for _, o := range offers[:min(len(offers), j.need.MaxNodes)] {
			sum += size(o)
		}
		return sum
	}
	cpus, gpus := best(func(o offer) int { return int(o.counted) }), best(func(o offer) int { return int(o.gpus) })
	switch usable := min(total.nodes, j.need.MaxNodes); {
	case total.nodes < j.need.MinNodes:
		return fmt.Sprintf("the job needs %d nodes, and partition %s has %d that suit it", j.need.MinNodes, j.Partition.Name, total.nodes)
	case gpus < j.need.GPUs:
		return fmt.Sprintf("the job needs %d GPUs, and the best %d of its nodes offer it %d", j.need.GPUs, usable, gpus)
	case cpus < j.need.CPUs:
		return fmt.Sprintf("the job needs %d CPUs, and with its threads, memory and GPUs, the best %d of its nodes offer it %d", j.need.CPUs, usable, cpus)
	case j.contiguous:
		return "no run of neighbouring nodes is large enough for --contiguous"
	case j.strategy == Tree:
		return "no switch connects enough of the nodes that suit the job"
	}
	return fmt.Sprintf("the nodes that the job must have leave no way to give it %d CPUs on %d nodes", j.need.CPUs, j.need.MaxNodes)
}
