package alloc

import (
	"cmp"
	"fmt"
	"slices"

	"corehours/internal/slurmvalue"
	"corehours/scheduler/cluster"
)

// demand is a request after sbatch and the controller have filled in all that follows from it.
type demand struct {
	nodesMin, nodesMax int // as asked; no maximum is zero
	tasks              int // zero unless given or implied
	tasksPerNode       int
	tasksPerCore       int
	threadsPerCore     int
	cpusPerTask        int
	cpus               int // the least in all
	cpusPerNode        int // the least on each node
	whole              bool

	memPerNode, memPerCPU, memPerGPU int64 // one at most; with none, the job has all of its nodes' memory

	gpus, gpusPerNode, gpusPerTask, cpusPerGPU int
	cpusFollowGPUs                             bool // --cpus-per-gpu was given, and is no mere default
}

func (d *demand) wantsGPUs() bool { return d.gpus > 0 || d.gpusPerNode > 0 || d.gpusPerTask > 0 }

func (j *Job) resolve(r *cluster.Request) error {
	selection := j.cluster.Selection
	j.demand = demand{
		nodesMin: r.MinNodes, nodesMax: r.MaxNodes, tasks: r.Tasks, tasksPerNode: r.TasksPerNode,
		tasksPerCore: r.TasksPerCore, threadsPerCore: r.ThreadsPerCore, cpusPerTask: max(1, r.CPUsPerTask),
		whole: r.Exclusive || j.Partition.WholeNodes || selection.Unit == cluster.ByNode,
		gpus:  r.GPUs, gpusPerNode: r.GPUsPerNode, gpusPerTask: r.GPUsPerTask,
	}
	if r.NoMultithread {
		j.threadsPerCore = 1
	}
	if j.tasksPerCore == 0 && selection.OneTaskPerCore {
		j.tasksPerCore = 1
	}
	if selection.Unit == cluster.ByNode {
		j.threadsPerCore, j.tasksPerCore = 0, 0 // select/linear knows nothing of cores
	}
	j.resolveTasks(r.Spread)
	if err := j.resolveGPUs(r); err != nil {
		return err
	}
	if listed := slices.Collect(j.required.All()); j.contiguous && len(listed) > 1 {
		for node := listed[0]; node < listed[len(listed)-1]; node++ {
			j.required.Add(node)
		}
	}
	required := j.required.Count()
	if j.nodesMax > 0 && required > j.nodesMax {
		return rejected("--nodelist names %d nodes, but the job may have only %d", required, j.nodesMax)
	}
	j.nodesMin = max(cmp.Or(j.nodesMin, j.Partition.MinNodes), required, 1)
	j.cpus = max(j.cpus, j.nodesMin)
	j.cpusPerNode = max(r.MinCPUsPerNode, r.CPUsPerTask, 1)
	if j.tasksPerNode == 0 {
		j.cpusPerNode = max(j.cpusPerNode, j.cpusPerTask)
	} else if j.tasks > 1 {
		j.cpusPerNode = max(j.cpusPerNode, j.tasksPerNode*j.cpusPerTask)
	}
	return j.resolveMemory(r)
}

// resolveTasks reconciles the counts of nodes and tasks, as sbatch does.
func (j *Job) resolveTasks(spread bool) {
	j.nodesMin = cmp.Or(j.nodesMin, j.required.Count())
	tasks := max(1, j.tasks)
	switch {
	case j.tasks == 0 && j.tasksPerNode > 0:
		j.tasks = max(1, j.nodesMin) * j.tasksPerNode
	case j.tasks == 0 && j.nodesMin > 0 && (j.nodesMax == 0 || j.nodesMax == j.nodesMin):
		tasks, j.tasks = j.nodesMin, j.nodesMin*j.threadsPerCore
	case j.tasks > 0 && j.nodesMin > j.tasks:
		j.adjust("there are fewer tasks than nodes, so the number of nodes falls from %d to %d", j.nodesMin, j.tasks)
		j.nodesMin, j.nodesMax = j.tasks, j.tasks
		for i, node := range slices.Collect(j.required.All()) {
			j.required.Put(node, i < j.tasks)
		}
	case j.tasks > 0:
		j.nodesMax = min(j.nodesMax, j.tasks)
	}
	if spread && j.nodesMax == 0 {
		j.nodesMax = min(j.tasks, len(j.sites))
	}
	j.cpus = max(tasks, j.tasks) * j.cpusPerTask
}

// resolveGPUs derives the counts of nodes, tasks and CPUs that the counts of GPUs imply.
func (j *Job) resolveGPUs(r *cluster.Request) error {
	if !j.wantsGPUs() && r.MemPerGPUMiB > 0 {
		return rejected("--mem-per-gpu needs GPUs to be asked for")
	} else if !j.wantsGPUs() {
		return nil
	}
	if j.cpusPerGPU, j.cpusFollowGPUs = r.CPUsPerGPU, r.CPUsPerGPU > 0; r.CPUsPerTask == 0 {
		j.cpusPerGPU = cmp.Or(r.CPUsPerGPU, j.Partition.DefaultCPUsPerGPU)
	}
	// implies sets a count to total/each, which must divide and agree with what was given.
	agree := true
	implies := func(count *int, total, each int) {
		if total > 0 && each > 0 {
			agree = agree && total%each == 0 && (*count == 0 || *count == total/each)
			*count = total / each
		}
	}
	implies(&j.nodesMin, j.gpus, j.gpusPerNode)
	implies(&j.nodesMax, j.gpus, j.gpusPerNode)
	implies(&j.tasks, j.gpus, j.gpusPerTask)
	implies(&j.tasksPerNode, j.gpusPerNode, j.gpusPerTask)
	if j.gpusPerTask > 0 {
		if j.tasks = cmp.Or(j.tasks, j.nodesMin); j.tasks == 0 {
			return rejected("--gpus-per-task needs --ntasks, --nodes or --gpus")
		}
		j.gpus, j.cpusPerTask = j.tasks*j.gpusPerTask, cmp.Or(j.cpusPerGPU*j.gpusPerTask, j.cpusPerTask)
		j.cpus = j.tasks * j.cpusPerTask
	}
	if !agree || j.gpus > 0 && j.nodesMin > j.gpus {
		return rejected("the numbers of GPUs, nodes and tasks contradict each other")
	}
	if j.gpus > 0 {
		j.nodesMax = min(j.nodesMax, j.gpus)
	}
	return nil
}

func (j *Job) resolveMemory(r *cluster.Request) error {
	own, site := j.Partition.Memory, j.cluster.Memory
	if j.wantsGPUs() {
		j.memPerGPU = cmp.Or(r.MemPerGPUMiB, own.DefaultPerGPU, site.DefaultPerGPU)
	}
	defaults, limits := own, own
	if own.DefaultPerCPU == 0 && own.DefaultPerNode == 0 {
		defaults = site
	}
	if own.MaxPerCPU == 0 && own.MaxPerNode == 0 {
		limits = site
	}
	switch {
	case r.AllMemory || r.MemPerNodeMiB > 0 || r.MemPerCPUMiB > 0:
		j.memPerNode, j.memPerCPU, j.memPerGPU = r.MemPerNodeMiB, r.MemPerCPUMiB, 0
	case j.memPerGPU > 0:
		return nil
	case defaults.DefaultPerCPU > 0:
		j.memPerCPU = defaults.DefaultPerCPU
		j.adjustMemory("no memory was asked for, so the default of %s per CPU applies", slurmvalue.Size(j.memPerCPU))
	case defaults.DefaultPerNode > 0:
		j.memPerNode = defaults.DefaultPerNode
		j.adjustMemory("no memory was asked for, so the default of %s per node applies", slurmvalue.Size(j.memPerNode))
	case limits.MaxPerCPU > 0 || limits.MaxPerNode > 0:
		j.memPerCPU, j.memPerNode = limits.MaxPerCPU, limits.MaxPerNode
		j.adjustMemory("no memory was asked for and there is no default, so the job gets the most that is allowed")
	default:
		j.adjustMemory("no memory was asked for and there is no default, so the job gets all the memory of its nodes")
	}
	if limits.MaxPerCPU > 0 {
		j.addCPUsForMemory(limits.MaxPerCPU)
	} else if asked := j.memoryPerNode(); limits.MaxPerNode > 0 && asked > limits.MaxPerNode {
		return j.beyondLimits("%s on a node is more than the limit of %s (MaxMemPerNode)", slurmvalue.Size(asked), slurmvalue.Size(limits.MaxPerNode))
	}
	return nil
}

// addCPUsForMemory keeps a job within MaxMemPerCPU by giving it more CPUs.
func (j *Job) addCPUsForMemory(limit int64) {
	if j.memPerCPU > limit {
		factor := ceilDiv(j.memPerCPU, limit)
		j.memPerCPU = ceilDiv(j.memPerCPU, factor)
		j.cpusPerTask *= int(factor)
		if j.cpus = max(j.cpus, j.tasks*j.cpusPerTask); j.tasks == 0 {
			j.cpusPerNode = max(j.cpusPerNode, j.cpusPerTask)
		}
		j.adjust("MaxMemPerCPU is %s, so each task gets %d CPUs of %s", slurmvalue.Size(limit), j.cpusPerTask, slurmvalue.Size(j.memPerCPU))
	} else if cpus := int(ceilDiv(j.memoryPerNode(), limit)); j.memPerCPU == 0 && cpus > j.cpusPerNode {
		if cpus > j.cpusOnEachNode() {
			j.adjust("MaxMemPerCPU is %s, so %s takes at least %d CPUs on each node", slurmvalue.Size(limit), slurmvalue.Size(j.memoryPerNode()), cpus)
		}
		if j.cpusPerNode = cpus; j.tasksPerNode > 0 {
			j.cpusPerTask = ceilDiv(cpus, j.tasksPerNode)
		}
	}
}

// memoryPerNode is the controller's estimate, made before it knows the nodes.
func (j *Job) memoryPerNode() int64 {
	switch {
	case j.memPerCPU > 0:
		return j.memPerCPU * int64(j.cpusOnEachNode())
	case j.memPerNode > 0:
		return j.memPerNode
	}
	return j.typicalNode().UsableMiB()
}

func (j *Job) cpusOnEachNode() int {
	if j.whole {
		return j.typicalNode().CPUs
	}
	tasks := max(1, j.tasksPerNode)
	if j.nodesMax > 0 {
		tasks = max(tasks, ceilDiv(j.tasks, j.nodesMax))
	}
	return max(tasks*j.cpusPerTask, j.cpusPerNode)
}

// typicalNode is the partition's first node, by which Slurm judges them all.
func (j *Job) typicalNode() *cluster.Node {
	return &j.cluster.Nodes[j.partitions[j.partition].Next(0, len(j.sites))]
}

func (j *Job) adjust(format string, args ...any) {
	j.adjustments = append(j.adjustments, fmt.Sprintf(format, args...))
}

func (j *Job) adjustMemory(format string, args ...any) {
	if j.cluster.Selection.TrackMemory {
		j.adjust(format, args...)
	}
}

func ceilDiv[N int | int64](a, b N) N { return (a + b - 1) / b }
