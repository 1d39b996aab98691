package scheduler

import (
	"cmp"

	"corehours/internal/hostlist"
	"corehours/ledger/event"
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
	anyNodes, exclusive, noRequeue bool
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
	if want := run.Requested; want.CPUs > 0 {
		// With --ntasks alone, Slurm records the fewest nodes that would do, and may give more.
		a.anyNodes = want.Nodes < a.Nodes
		if p := g.Partition(run.Partition); want.CPUs < a.CPUs && g.hadWholeNodes(run) {
			a.exclusive = p != nil && !p.WholeNodes && g.Selection.Unit != cluster.ByNode
			if a.CPUs, a.GPUs = want.CPUs, want.GPUs; !a.exclusive {
				a.MemMiB = cmp.Or(want.MemMiB, a.MemMiB)
			}
		}
	}
	if g.requests[a] == nil {
		g.requests[a] = a.request()
	}
	return g.requests[a]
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
	r := &cluster.Request{Partition: a.partition, Tasks: int(cpus), Exclusive: a.exclusive, NoRequeue: a.noRequeue}
	// A constraint that cannot be followed only widens the choice of nodes.
	r.Constraint, _ = cluster.ParseConstraint(a.constraint)
	if !a.anyNodes {
		r.MinNodes, r.MaxNodes = int(nodes), int(nodes)
	}
	switch even := !a.anyNodes && cpus%nodes == 0; {
	case even && a.MemMiB%nodes == 0:
		r.TasksPerNode, r.MemPerNodeMiB = int(cpus/nodes), a.MemMiB/nodes
	case a.MemMiB%cpus == 0 && !a.exclusive:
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
