package alloc

import (
	"cmp"
	"math"
	"math/bits"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// fit is a job's demand in the terms of one kind of node.
type fit struct {
	threads      int // CPUs that Slurm counts for a core
	usable       int // those of them that the job may use
	coresPerTask int // set where a task keeps whole cores to itself and leaves a thread of the last one unused
	step         int // CPUs that are given up at a time when memory is short
	memPerOffer  int64

	minCores           int
	minMiB             int64
	minTasks, maxTasks int
	gpuMask            uint64
}

// gpuRankBits are the low bits of a rank, which the GPUs decide.
const gpuRankBits = 8

// offer is what one node could give to a job.
type offer struct {
	rank    uint64 // the weight; among equals, a node with more usable GPUs comes first
	node    int32
	cpus    int32 // the most that the job may get here; it shrinks as the search learns that less will do
	counted int32 // what the node counts for in the current attempt; zero if it is out
	cores   int32 // free cores that are in play
	gpus    int16
	taken   bool
	dropped bool
}

func (j *Job) fitTo(k *kind) fit {
	selection := j.cluster.Selection
	f := fit{threads: k.CPUsPerCore(), gpuMask: k.gpuMask(j.gpuType), memPerOffer: j.memPerCPU}
	f.usable = f.threads
	if j.tasksPerCore > 0 && (j.cpusPerGPU == 0 || !selection.OneTaskPerCore) {
		f.usable = min(f.usable, j.tasksPerCore*j.cpusPerTask)
	}
	if j.threadsPerCore > 0 {
		f.usable = min(f.usable, j.threadsPerCore)
	}
	if j.tasksPerCore == 1 && j.cpusPerTask%f.usable != 0 {
		f.coresPerTask = ceilDiv(j.cpusPerTask, f.usable)
	}
	switch f.step = f.usable; {
	case selection.Unit == cluster.ByCPU:
		f.step = 1
	case j.tasksPerCore == 1 && j.cpusPerTask == 1:
		f.memPerOffer *= int64(f.threads) // each task's core brings the memory of all its threads
	case selection.Unit == cluster.BySocket && f.usable == f.threads:
		f.step *= k.perSocket
	}
	f.minTasks, f.maxTasks = j.tasksOnOneNode(k)
	f.minCores = ceilDiv(max(j.cpusPerNode, f.minTasks*j.cpusPerTask), f.usable)
	if j.tasksPerNode == 0 && j.nodesMax == 1 {
		f.minCores = max(f.minCores, ceilDiv(j.tasks*j.cpusPerTask, f.usable))
	}
	if j.whole {
		f.minCores = max(f.minCores, k.idle.cores)
	}
	if j.threadsPerCore > k.ThreadsPerCore || max(j.memPerNode, j.memPerCPU) > k.UsableMiB() {
		f.minCores = math.MaxInt32 // Slurm makes this comparison even where it does not track memory
	}
	if selection.TrackMemory {
		f.minMiB = j.leastMemory(k, &f)
	} else {
		f.memPerOffer = 0
	}
	return f
}

func (j *Job) tasksOnOneNode(k *kind) (least, most int) {
	switch {
	case j.tasksPerNode > 0:
		return j.tasksPerNode, j.tasksPerNode
	case j.tasksPerCore > 0:
		return j.tasksPerCore, j.tasksPerCore * k.idle.cores
	case j.nodesMax == 1 && j.tasks > 0:
		return j.tasks, j.tasks
	case j.tasks == 1 || j.tasks == j.nodesMin && j.tasks == j.nodesMax:
		return 1, 1
	}
	return 1, math.MaxInt32
}

func (j *Job) leastMemory(k *kind, f *fit) int64 {
	switch {
	case j.memPerCPU > 0:
		cpus := max(j.tasksPerNode, j.cpusPerNode, j.cpusPerTask)
		if j.whole {
			cpus = max(cpus, k.idle.cores*f.usable)
		}
		return max(j.memPerCPU*int64(cpus), f.memPerOffer*int64(ceilDiv(f.minTasks*j.cpusPerTask, f.step)*f.step))
	case j.memPerNode > 0 || j.memPerGPU > 0:
		return j.memPerNode + j.memPerGPU
	}
	return k.idle.memMiB
}

// Offer returns the CPUs, and the GPUs towards the job's total, that a node could give if so much of it were free.
// It serves planning ahead: offers that meet the job's Need are necessary for a placement, and nearly always enough.
func (j *Job) Offer(node int, free Resources) (cpus, gpus int) {
	if !j.candidates.Has(node) {
		return 0, 0
	}
	f := &j.fits[j.sites[node].kind]
	cpus, gpus = j.offer(f, room{free.Cores, free.MemMiB, bitset.Lowest(f.gpuMask, free.GPUs)}, j.capOn(0))
	o := offer{cpus: int32(cpus), cores: int32(free.Cores), gpus: int16(gpus)}
	if j.assess(f, &o); o.counted == 0 {
		return 0, 0
	}
	return int(o.counted), gpus
}

// capOn is how many more CPUs the partition may use on a node where it has some already.
func (j *Job) capOn(used int) int {
	if j.Partition.MaxCPUsPerNode == 0 {
		return math.MaxInt32
	}
	return j.Partition.MaxCPUsPerNode - used
}

// offer counts the CPUs and GPUs that the job could use of the room on a node. No CPUs means that the node is of no use.
func (j *Job) offer(f *fit, r room, limit int) (cpus, gpus int) {
	if r.cores < f.minCores || r.memMiB < f.minMiB || j.whole && r.cores*f.threads > limit {
		return 0, 0
	}
	cpus = r.cores * f.usable
	if f.coresPerTask > 0 {
		cpus = r.cores/f.coresPerTask*j.cpusPerTask + r.cores%f.coresPerTask*f.usable
	}
	cpus = min(cpus, limit)
	if j.wantsGPUs() {
		if gpus = j.usableGPUs(f, r, cpus); gpus == 0 {
			return 0, 0
		}
	}
	if f.memPerOffer > 0 {
		cpus = j.affordable(f, cpus, r.memMiB)
	}
	if cpus < f.minTasks*j.cpusPerTask {
		return 0, 0
	}
	return cpus, gpus
}

// affordable cuts CPUs down to those that the free memory can serve, in whole tasks.
func (j *Job) affordable(f *fit, cpus int, memMiB int64) int {
	if int64(cpus)*f.memPerOffer > memMiB {
		cpus -= ceilDiv(cpus-int(memMiB/f.memPerOffer), f.step) * f.step
	}
	if j.cpusPerTask > 1 {
		cpus -= cpus % j.cpusPerTask
	}
	return cpus
}

// usableGPUs counts the free GPUs that the node's CPUs and memory can serve, or none if they are too few.
func (j *Job) usableGPUs(f *fit, r room, cpus int) int {
	gpus := bits.OnesCount64(r.gpus & f.gpuMask)
	least := j.leastGPUs()
	if j.whole {
		least = max(least, gpus)
	}
	if j.memPerGPU > 0 && f.minMiB > 0 {
		gpus = min(gpus, int(r.memMiB/j.memPerGPU))
	}
	if j.cpusPerGPU > 0 {
		gpus = min(gpus, cpus/j.cpusPerGPU)
	}
	if gpus < least {
		return 0
	}
	return gpus
}

// leastGPUs is the fewest GPUs that a job with GPUs can do with on one node.
func (j *Job) leastGPUs() int { return max(1, j.gpusPerNode, j.gpusPerTask*max(1, j.tasksPerNode)) }

// assess works out what an offer counts for. For a job with GPUs it also narrows the cores to as many as its tasks could use.
func (j *Job) assess(f *fit, o *offer) {
	if o.counted = o.cpus; o.dropped || int(o.cpus) < f.minTasks*j.cpusPerTask {
		o.counted = 0
	} else if j.wantsGPUs() {
		j.assessWithGPUs(f, o)
	}
}

func (j *Job) assessWithGPUs(f *fit, o *offer) {
	tasks := min(f.maxTasks, int(o.cpus)/j.cpusPerTask)
	if j.gpusPerTask > 0 {
		tasks = min(tasks, int(o.gpus)/j.gpusPerTask)
	}
	tasks -= tasks % f.minTasks
	threads, perTask := f.threads, j.cpusPerTask
	if j.threadsPerCore > 0 {
		threads = min(threads, j.threadsPerCore)
	}
	if j.tasksPerCore == 1 {
		perTask = ceilDiv(perTask, threads) * threads
	}
	tasks = min(tasks, int(o.cores)*threads/perTask)
	gpus := int(o.gpus)
	if j.gpusPerNode > 0 || j.gpusPerTask > 0 {
		gpus = max(j.gpusPerNode, j.gpusPerTask*tasks)
	}
	cores := max(ceilDiv(tasks*perTask, threads), ceilDiv(gpus*j.cpusPerGPU, f.threads))
	if tasks < f.minTasks || cores > int(o.cores) {
		o.counted = 0
		return
	}
	o.cores = int32(cores)
	o.counted = min(o.counted, o.cores*int32(f.threads))
	if j.cpusPerGPU == 0 && (j.cpusPerTask > 1 || !j.cluster.Selection.OneTaskPerCore) {
		o.counted = min(o.counted, int32(tasks*j.cpusPerTask))
	}
}

// gather collects the offers of a set of nodes, in their order.
func (h *search) gather(nodes bitset.Set) (total tally) {
	j, offers := h.job, h.offers[:0]
	capped, limit := h.capped[j.partition], j.capOn(0)
	for node := range nodes.All() {
		site, r := &h.sites[node], h.roomOn(node)
		if capped != nil && !h.allCoresFree {
			limit = j.capOn(capped[node])
		}
		f := &j.fits[site.kind]
		cpus, gpus := j.offer(f, r, limit)
		if cpus == 0 {
			continue
		}
		offers = append(offers, offer{
			rank: uint64(site.weight) << gpuRankBits, node: int32(node),
			cpus: int32(cpus), counted: int32(cpus), cores: int32(r.cores), gpus: int16(gpus),
		})
		total.cpus, total.gpus = total.cpus+cpus, total.gpus+gpus
		if gpus > 0 {
			o := &offers[len(offers)-1]
			if j.assessWithGPUs(f, o); !j.whole {
				gpus = min(gpus, cmp.Or(j.gpusPerNode, j.gpus))
			}
			o.rank += uint64(maxGPUs - gpus)
		}
	}
	h.offers, total.nodes = offers, len(offers)
	return total
}

func (h *search) roomOn(node int) room {
	r := h.rooms[node]
	if h.allCoresFree {
		r.cores = h.kindOf(node).idle.cores
	}
	return r
}
