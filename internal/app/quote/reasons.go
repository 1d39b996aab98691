package quote

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"corehours/internal/slurmvalue"
	"corehours/internal/words"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

// PassedOver is the nodes that the job did not get for one reason.
type PassedOver struct {
	Nodes  string `json:"nodes"`
	Reason string `json:"reason"`
}

var causes = map[alloc.Cause]string{
	alloc.OutsidePartition: "not in the partition",
	alloc.Excluded:         "ruled out by --exclude",
	alloc.LacksFeatures:    "without the features of --constraint",
	alloc.TooFewGPUs:       "without enough GPUs of the kind",
	alloc.TooFewCPUs:       "too few CPUs, even when idle",
	alloc.TooLittleMemory:  "too little memory, even when idle",
	alloc.OutOfService:     "down or draining",
	alloc.SetAside:         "set aside for another job",
	alloc.NotIdle:          "in use, and the job needs whole nodes",
	alloc.CoresInUse:       "too few cores free",
	alloc.GPUsInUse:        "too few GPUs free",
	alloc.MemoryInUse:      "cores free, but too little memory",
	alloc.PartitionAtLimit: "the partition has all the CPUs there that MaxCPUsPerNode allows",
	alloc.NotEnough:        "room, but not enough for the whole job",
	alloc.OtherChoice:      "room, but another alternative of --constraint was taken",
	alloc.Heavier:          "room, but a higher Weight, and lighter nodes go first",
	alloc.FewerGPUs:        "room, but fewer GPUs free",
	alloc.OtherRun:         "room, but in a run of neighbours that fits the job less closely",
	alloc.LooserFit:        "more room than the chosen node, which fits more tightly",
	alloc.OtherSwitch:      "room, but on a switch that fits less closely or is farther away",
	alloc.MoreLoaded:       "room, but no less loaded",
	alloc.NotReached:       "room, but the job was complete before its turn",
}

var strategies = map[alloc.Strategy]string{
	alloc.BestFit: "best fit: among the lightest nodes with room, Slurm takes the smallest run of neighbours that holds the job " +
		"or, while none does, the largest",
	alloc.Tree: "switch tree: among the lightest nodes with room, Slurm takes the leaf switch with the fewest that are enough, " +
		"then near ones, and on each leaf its nodes in order",
	alloc.LeastLoaded: "least loaded (LLN): among the lightest nodes with room, Slurm takes those with the greatest part of their CPUs free",
	alloc.SerialAtEnd: "pack_serial_at_end: a job of one CPU goes to the last of the lightest nodes with room",
	alloc.Spread:      "--spread-job: Slurm takes as many nodes as it can, the lightest first",
}

func (d *Desk) nodeList(p alloc.Placement) string {
	nodes := make([]int, len(p))
	for i, share := range p {
		nodes[i] = share.Node
	}
	return d.names(nodes)
}

// passedOver groups the nodes by their verdict, the nearest misses first.
func (d *Desk) passedOver(e alloc.Explanation) (list []PassedOver) {
	byCause := map[alloc.Cause][]int{}
	for node, v := range e.Verdicts {
		byCause[v.Cause] = append(byCause[v.Cause], node)
	}
	delete(byCause, alloc.Chosen)
	for _, cause := range slices.Backward(slices.Sorted(maps.Keys(byCause))) {
		list = append(list, PassedOver{d.names(byCause[cause]), causes[cause]})
	}
	return list
}

// sizing says why the job gets more, or less, than it seemed to ask for.
func (d *Desk) sizing(t trial, e alloc.Explanation) []string {
	reasons, need, total := e.Adjustments, t.job.Need(), t.total()
	node, selection := &d.State.Cluster().Nodes[t.placement[0].Node], d.State.Cluster().Selection
	threads, r := node.CPUsPerCore(), t.request
	add := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	switch {
	case need.WholeNodes && r.Exclusive:
		add("--exclusive gives the job every core and GPU of its nodes, but only the memory that it asks for")
	case need.WholeNodes:
		add("partition %s hands out whole nodes: every core and GPU, but only the memory that is asked for", t.job.Partition.Name)
	case total.CPUs < need.CPUs:
		add("the nodes' free CPUs add up to the %d asked for, but not in whole tasks; Slurm 22.05 then starts the job with %d", need.CPUs, total.CPUs)
	case total.CPUs == need.CPUs:
	case selection.Unit == cluster.BySocket:
		add("whole sockets are handed out (CR_Socket), so the job gets %d CPUs for the %d that it asks for", total.CPUs, need.CPUs)
	case threads > 1 && selection.Unit == cluster.ByCore:
		add("whole cores are handed out, and each counts as %d CPUs (hyperthreads), so the job gets %d CPUs for the %d that it asks for", threads, total.CPUs, need.CPUs)
		if perCPU := t.job.MemPerCPUMiB(); perCPU > 0 && total.MemMiB > perCPU*int64(need.CPUs) {
			add("memory per CPU counts every thread that the job may use: %d x %s = %s", total.MemMiB/perCPU, slurmvalue.Size(perCPU), slurmvalue.Size(total.MemMiB))
		}
	}
	if !selection.TrackMemory {
		add("the cluster does not track memory, so none is allocated or charged")
	}
	return reasons
}

// choice says why the job gets these nodes.
func (d *Desk) choice(t trial, e alloc.Explanation) []string {
	var reasons []string
	add := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	if required := slices.Collect(t.job.Required().All()); len(required) > 0 {
		if add("--nodelist names %s", d.names(required)); len(required) == len(t.placement) {
			return reasons
		}
	}
	if len(t.placement) > 1 || slices.ContainsFunc(e.Verdicts, hadRoom) {
		add("%s", strategies[e.Strategy])
	} else {
		add("no other node has room for the job")
	}
	if len(e.Leaves) == 1 {
		add("the job is on leaf switch %s", e.Leaves[0])
	} else if len(e.Leaves) > 1 {
		add("the job spans %d leaf switches: %.200s", len(e.Leaves), strings.Join(e.Leaves, ", "))
	}
	if fewest := d.fewestNodes(t); len(t.placement) > fewest && t.request.MinNodes == 0 {
		add("no number of nodes was asked for, so Slurm gathers free CPUs where it finds them: %d nodes, where %d could hold the job", len(t.placement), fewest)
	}
	if why := d.whyLargeMemory(t, e); why != "" {
		add("%s", why)
	}
	return reasons
}

// hadRoom tells the nodes that were passed over by choice.
func hadRoom(v alloc.Verdict) bool { return v.CPUs > 0 && v.Cause != alloc.Chosen }

// fewestNodes is how many of its largest nodes, were they idle, the job would need.
func (d *Desk) fewestNodes(t trial) int {
	cpus, gpus, need := 1, 1, t.job.Need()
	for _, share := range t.placement {
		c, g := t.job.Offer(share.Node, d.State.Capacity(share.Node))
		cpus, gpus = max(cpus, c), max(gpus, g)
	}
	return max(need.MinNodes, (need.CPUs+cpus-1)/cpus, (need.GPUs+gpus-1)/gpus)
}

// whyLargeMemory explains a job that lands on a node with far more memory than others that had room for it.
func (d *Desk) whyLargeMemory(t trial, e alloc.Explanation) string {
	nodes := d.State.Cluster().Nodes
	chosen := &nodes[slices.MaxFunc(t.placement, func(a, b alloc.Share) int {
		return cmp.Compare(nodes[a.Node].MemoryMiB, nodes[b.Node].MemoryMiB)
	}).Node]
	for node, v := range e.Verdicts {
		other := &nodes[node]
		if hadRoom(v) && 2*other.MemoryMiB <= chosen.MemoryMiB && other.Weight >= chosen.Weight {
			return fmt.Sprintf("%s has far more memory than %s, which also has room, but Slurm does not spare a node for its size; only a higher Weight does that", chosen.Name, other.Name)
		}
	}
	return ""
}

func (d *Desk) whyPending(t trial, e alloc.Explanation) string {
	need, nodes, cpus, gpus := t.job.Need(), 0, 0, 0
	for node, v := range e.Verdicts {
		if v.Cause == alloc.NotEnough {
			nodes, cpus, gpus = nodes+1, cpus+v.CPUs, gpus+v.GPUs
		} else if t.job.Required().Has(node) {
			return fmt.Sprintf("it must have %s: %s", d.names([]int{node}), causes[v.Cause])
		}
	}
	switch {
	case e.WaitsForSwitches:
		wait := d.State.Cluster().Scheduling.Parameters.Int("max_switch_wait", 300)
		wait = min(wait, cmp.Or(t.request.SwitchWaitSeconds, wait))
		return fmt.Sprintf("there is room, but Slurm's choice spans more leaf switches than --switches=%d; it waits up to %s for a better one", t.request.Switches, slurmvalue.Clock(wait))
	case nodes == 0:
		return "no node has room for it"
	case nodes < need.MinNodes:
		return fmt.Sprintf("it needs %d nodes, and there is room on %d", need.MinNodes, nodes)
	case gpus < need.GPUs:
		return fmt.Sprintf("it needs %d GPUs, and the nodes with room offer %d", need.GPUs, gpus)
	case cpus < need.CPUs:
		return fmt.Sprintf("it needs %d CPUs, and the nodes with room offer %d", need.CPUs, cpus)
	}
	return fmt.Sprintf("there is room on %s, but Slurm finds no set of at most %d that gives it %d CPUs together", words.Count(nodes, "node"), need.MaxNodes, need.CPUs)
}
