package alloc

import (
	"cmp"
	"math/bits"
	"slices"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// deal turns the chosen offers into shares, and leaves them in h.shares. It fails if whole cores bring more memory than is free.
func (h *search) deal() bool {
	j := h.job
	slices.Sort(h.taken)
	h.shares = h.shares[:0]
	words := 0
	for _, i := range h.taken {
		o := &h.offers[i]
		o.cpus = min(o.cpus, o.cores*int32(h.fitOf(o).threads))
		h.shares = append(h.shares, Share{Node: int(o.node), partition: j.partition})
		words += len(h.kindOf(int(o.node)).cores)
	}
	h.cores = slices.Grow(h.cores[:0], words)[:words]
	clear(h.cores)
	h.dealTasks()
	rest := h.cores
	for n, i := range h.taken {
		share := &h.shares[n]
		words := len(h.kindOf(share.Node).cores)
		share.cores, rest = rest[:words], rest[words:]
		if !h.pickCores(share, &h.offers[i]) {
			return false
		}
	}
	if j.wantsGPUs() || j.whole {
		h.dealGPUs()
	}
	for n := range h.shares {
		share := &h.shares[n]
		if share.MemMiB = h.memoryFor(share); share.MemMiB > h.rooms[share.Node].memMiB {
			return false
		}
	}
	return true
}

// taskCount is how many tasks' worth of CPUs are dealt. Limits for each node can make it more than --ntasks.
func (j *Job) taskCount(nodes int) int {
	if j.cpusPerTask > 1 && j.tasksPerNode > 0 {
		return j.tasksPerNode * nodes
	}
	cpus := max(j.need.CPUs, nodes*max(j.tasksPerNode, j.cpusPerNode), j.cpusPerGPU*max(j.gpus, nodes*j.gpusPerNode))
	return max(nodes, cpus/j.cpusPerTask)
}

// hand is a node's part in the dealing of tasks.
type hand struct {
	room  int // tasks that its offer has the CPUs for
	most  int // tasks that it may have
	round int // tasks that fill a core
}

// dealTasks gives each node one task, and then deals the rest round the nodes, a core's worth at a time.
func (h *search) dealTasks() {
	j := h.job
	left := j.taskCount(len(h.shares)) - len(h.shares)
	h.hands = h.hands[:0]
	for n, i := range h.taken {
		o := &h.offers[i]
		threads, room := h.fitOf(o).threads, int(o.cpus)/j.cpusPerTask
		most := min(room, cmp.Or(j.tasksPerNode, room))
		if j.gpusPerTask > 0 {
			most = min(most, int(o.gpus)/j.gpusPerTask)
		}
		h.hands = append(h.hands, hand{room, most, max(1, threads/j.cpusPerTask)})
		second := max(0, min(j.cpusPerTask%threads/j.cpusPerTask, most-1, left)) // on the same core
		h.shares[n].Tasks, left = 1+second, left-second
	}
	if len(h.shares) == 1 {
		h.shares[0].Tasks, left = h.shares[0].Tasks+left, 0
	}
	// Where the offers add up but hold no whole number of tasks, Slurm puts the last tasks on nodes that are short of CPUs.
	for force := false; left > 0; {
		roomLeft := false
		for n, hand := range h.hands {
			has, tasks := &h.shares[n].Tasks, min(hand.round, left)
			if !force {
				tasks = max(0, min(tasks, hand.most-*has))
			}
			roomLeft = roomLeft || tasks > 0 && *has+1 < hand.room
			*has, left = *has+tasks, left-tasks
		}
		force = force || !roomLeft
	}
	for n, i := range h.taken {
		h.shares[n].CPUs = min(int(h.offers[i].cpus), h.shares[n].Tasks*j.cpusPerTask)
	}
}

// dealGPUs gives each node the lowest of its free GPUs. Of a total for the job, early nodes get all that leaves one for each later node.
func (h *search) dealGPUs() {
	j := h.job
	left := j.gpus
	for n := range h.shares {
		share, o := &h.shares[n], &h.offers[h.taken[n]]
		switch {
		case j.gpusPerNode > 0:
			share.GPUs = j.gpusPerNode
		case j.gpusPerTask > 0:
			share.GPUs = min(int(o.gpus), min(share.Tasks, ceilDiv(share.CPUs, j.cpusPerTask))*j.gpusPerTask)
		case j.gpus > 0:
			share.GPUs = min(int(o.gpus), max(1, left-(len(h.shares)-1-n)))
			if j.cpusFollowGPUs {
				share.GPUs = min(share.GPUs, max(1, share.Cores*h.fitOf(o).threads/j.cpusPerGPU))
			}
		}
		left -= share.GPUs
	}
	for n := range h.shares {
		share, o := &h.shares[n], &h.offers[h.taken[n]]
		more := min(max(0, left), int(o.gpus)-share.GPUs)
		share.GPUs, left = share.GPUs+more, left-more
		if share.gpus = h.rooms[share.Node].gpus; !j.whole {
			share.gpus = bitset.Lowest(share.gpus&h.fitOf(o).gpuMask, share.GPUs)
		}
		share.GPUs = bits.OnesCount64(share.gpus)
	}
}

// memoryFor multiplies memory per CPU by the threads that the job may use of its cores, whether or not it has tasks for them.
func (h *search) memoryFor(share *Share) int64 {
	j, k := h.job, h.kindOf(share.Node)
	switch {
	case !j.cluster.Selection.TrackMemory:
		return 0
	case j.memPerGPU > 0:
		return j.memPerGPU * int64(share.GPUs)
	case j.memPerNode > 0:
		return j.memPerNode
	case j.memPerCPU == 0:
		return k.idle.memMiB
	case j.threadsPerCore > 0 && (j.whole || j.cluster.Selection.Unit != cluster.ByCPU):
		return j.memPerCPU * int64(share.Cores*min(j.threadsPerCore, k.CPUsPerCore()))
	}
	return j.memPerCPU * int64(share.CPUs)
}
