package scheduler

import (
	"cmp"

	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

// guesser turns a record's totals back into sbatch options.
type guesser struct {
	*cluster.Cluster
	nodes    map[string]*cluster.Node
	requests map[asked]*cluster.Request
}

type asked struct {
	partition, constraint string
	event.Resources
	threads                         int64 // to a task, if more than one
	sockets                         cluster.Distribution
	anyNodes, exclusive, noRequeue  bool
	memoryIsPerNode, memoryIsPerCPU bool // where the record shows which
}

func newGuesser(c *cluster.Cluster) *guesser {
	g := &guesser{Cluster: c, nodes: map[string]*cluster.Node{}, requests: map[asked]*cluster.Request{}}
	for i := range c.Nodes {
		g.nodes[c.Nodes[i].Name] = &c.Nodes[i]
	}
	return g
}

func (g *guesser) request(run *event.Run, noRequeue bool) *cluster.Request {
	a := asked{partition: run.Partition, constraint: run.Constraints, Resources: run.Allocated, noRequeue: noRequeue}
	want, p := run.Requested, g.Partition(run.Partition)
	// With --ntasks alone, Slurm records the fewest nodes that would do, and may give more.
	a.anyNodes = want.CPUs > 0 && want.Nodes < a.Nodes
	switch roundedUp := want.CPUs > 0 && want.CPUs < a.CPUs; {
	case roundedUp && g.hadWholeNodes(run):
		a.exclusive = p != nil && !p.WholeNodes && g.Selection.Unit != cluster.ByNode
		a.memoryIsPerNode = a.exclusive || a.MemMiB > 0 && a.MemMiB*want.Nodes == want.MemMiB*a.Nodes
		a.memoryIsPerCPU = !a.memoryIsPerNode && a.MemMiB*want.CPUs == want.MemMiB*a.CPUs && want.MemMiB%want.CPUs == 0
		if a.CPUs, a.GPUs = want.CPUs, want.GPUs; !a.memoryIsPerNode {
			a.MemMiB = cmp.Or(want.MemMiB, a.MemMiB)
		}
	case roundedUp && g.Selection.Unit == cluster.BySocket:
		a.CPUs, a.memoryIsPerNode = want.CPUs, true
	case g.Selection.Unit == cluster.BySocket:
		a.sockets = cluster.Block // or its tasks would be dealt out over more of them
	}
	if g.Selection.OneTaskPerCore || !g.Selection.TrackMemory {
		g.fitToNode(&a, run)
	}
	if g.requests[a] == nil {
		g.requests[a] = a.request()
	}
	return g.requests[a]
}

// fitToNode makes the guesses that depend on the run's first node.
func (g *guesser) fitToNode(a *asked, run *event.Run) {
	names, _ := hostlist.Expand(run.NodeList)
	if len(names) == 0 || g.nodes[names[0]] == nil {
		return
	}
	node := g.nodes[names[0]]
	// Where a task has a core to itself, its threads must not come back as tasks.
	if g.Selection.OneTaskPerCore && a.CPUs == run.Allocated.CPUs {
		a.threads = int64(node.CPUsPerCore())
	}
	// Memory that is not tracked shows only in the request. A job that asks for none is recorded with a whole node's.
	if want := run.Requested; run.Allocated.MemMiB == 0 {
		if a.MemMiB = want.MemMiB; want.MemMiB >= max(1, want.Nodes)*node.UsableMiB() {
			a.MemMiB = 0
		}
	}
}

func (g *guesser) hadWholeNodes(run *event.Run) bool {
	names, _ := hostlist.Expand(run.NodeList)
	var cpus int64
	for _, name := range names {
		if g.nodes[name] == nil {
			return false
		}
		cpus += int64(g.nodes[name].UsableCPUs())
	}
	return run.Allocated.CPUs >= cpus
}

func (a asked) request() *cluster.Request {
	nodes, cpus := max(1, a.Nodes), max(1, a.Nodes, a.CPUs)
	tasks := cpus
	if a.threads > 1 {
		tasks = max(nodes, cpus/a.threads)
	}
	r := &cluster.Request{Partition: a.partition, Tasks: int(tasks), Exclusive: a.exclusive, NoRequeue: a.noRequeue, SocketDistribution: a.sockets}
	// A constraint that cannot be followed only widens the choice of nodes.
	r.Constraint, _ = cluster.ParseConstraint(a.constraint)
	if !a.anyNodes {
		r.MinNodes, r.MaxNodes = int(nodes), int(nodes)
	}
	switch even := !a.anyNodes && tasks%nodes == 0; {
	case even && a.memoryIsPerCPU:
		r.TasksPerNode, r.MemPerCPUMiB = int(tasks/nodes), a.MemMiB/cpus
	case even && a.MemMiB%nodes == 0:
		r.TasksPerNode, r.MemPerNodeMiB = int(tasks/nodes), a.MemMiB/nodes
	case a.MemMiB%cpus == 0 && !a.memoryIsPerNode:
		r.MemPerCPUMiB = a.MemMiB / cpus
	default:
		r.MemPerNodeMiB = a.MemMiB / nodes
	}
	if !a.anyNodes && a.GPUs%nodes == 0 {
		r.GPUsPerNode = int(a.GPUs / nodes)
	} else {
		r.GPUs = int(a.GPUs)
	}
	return r
}
