// Package alloc hands out the cores, memory and GPUs of a cluster's nodes as Slurm's select/cons_tres does.
//
// A request is resolved once, by Prepare. Place then finds where it would land without changing anything, Take and
// Release commit and undo that, and Explain gives the reasons. Nodes are known by their index in the cluster's Nodes.
//
// A placement has three stages. Every node makes an offer (offer.go). A strategy chooses among the offers (search.go).
// Then tasks are dealt to the chosen nodes (deal.go), and cores are picked on each (cores.go).
package alloc

import (
	"fmt"
	"slices"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// maxGPUs is how many GPUs of a node fit in one word.
const maxGPUs = 64

// layout is all that never changes about a cluster. States that are clones of each other share it.
type layout struct {
	cluster    *cluster.Cluster
	index      map[string]int
	sites      []site
	kinds      []kind
	partitions []bitset.Set
	weights    []bitset.Set // the nodes of each weight, lightest first; nil if there are very many weights
	tree       *tree        // nil without one
	coreWords  int          // of all nodes
}

// site is the little that the search for a placement reads about every node.
type site struct {
	weight    uint32
	kind      int32
	firstWord int32 // of the node's cores in State.cores
}

// kind is what alike nodes have in common, so that a request is fitted to each kind only once.
type kind struct {
	*cluster.Node
	nodes     bitset.Set
	perSocket int        // cores that can be handed out singly; 1 where Slurm counts a socket as one CPU
	cores     bitset.Set // those that jobs can have
	idle      room
}

func newLayout(c *cluster.Cluster) (*layout, error) {
	l := &layout{cluster: c, index: make(map[string]int, len(c.Nodes)), sites: make([]site, len(c.Nodes))}
	kinds := map[string]int{}
	for i := range c.Nodes {
		n := &c.Nodes[i]
		if n.Sockets < 1 || n.CoresPerSocket < 1 || n.ThreadsPerCore < 1 || n.CPUs < 1 || n.UsableMiB() < 0 || n.GPUCount() > maxGPUs {
			return nil, fmt.Errorf("node %s needs sockets, cores, threads, CPUs and memory, and may have at most %d GPUs", n.Name, maxGPUs)
		}
		alike := *n
		alike.Name, alike.Weight, alike.State = "", 0, cluster.Idle
		key := fmt.Sprint(alike)
		k, seen := kinds[key]
		if !seen {
			k, kinds[key] = len(l.kinds), len(l.kinds)
			l.kinds = append(l.kinds, newKind(n, len(c.Nodes)))
		}
		l.kinds[k].nodes.Add(i)
		l.index[n.Name] = i
		l.sites[i] = site{weight: uint32(n.Weight), kind: int32(k), firstWord: int32(l.coreWords)}
		l.coreWords += len(l.kinds[k].cores)
	}
	for _, p := range c.Partitions {
		members, _ := l.nodeSet(p.Nodes) // a partition may list nodes that the inventory lacks
		l.partitions = append(l.partitions, members)
	}
	l.groupWeights()
	if c.Selection.Tree && len(c.Switches) > 0 {
		l.tree = newTree(l)
	}
	return l, nil
}

func (l *layout) groupWeights() {
	var weights []uint32
	for _, s := range l.sites {
		weights = append(weights, s.weight)
	}
	slices.Sort(weights)
	if weights = slices.Compact(weights); len(weights) > 256 {
		return
	}
	for range weights {
		l.weights = append(l.weights, bitset.New(len(l.sites)))
	}
	for node, s := range l.sites {
		i, _ := slices.BinarySearch(weights, s.weight)
		l.weights[i].Add(node)
	}
}

func newKind(n *cluster.Node, nodes int) kind {
	k := kind{Node: n, nodes: bitset.New(nodes), perSocket: n.CoresPerSocket, cores: bitset.New(n.Cores())}
	if n.CPUs < n.Cores() {
		k.perSocket = 1
	}
	for core := range n.Sockets * k.perSocket {
		k.cores.Add(core)
	}
	for _, id := range n.ReservedCPUIDs {
		k.cores.Remove(id / n.ThreadsPerCore)
	}
	if len(n.ReservedCPUIDs) == 0 {
		// Slurm reserves the last core of the last socket, then that of the socket before, and so on.
		for i := range min(n.ReservedCores, n.Sockets*k.perSocket) {
			k.cores.Remove((n.Sockets-i%n.Sockets)*k.perSocket - 1 - i/n.Sockets)
		}
	}
	k.idle = room{cores: k.cores.Count(), memMiB: n.UsableMiB(), gpus: k.gpuMask("")}
	return k
}

// gpuMask has a bit for each GPU of a type, or of any type for "".
func (k *kind) gpuMask(gpuType string) (mask uint64) {
	first := 0
	for _, g := range k.GPUs {
		if gpuType == "" || g.Type == gpuType {
			mask |= (1<<g.Count - 1) << first
		}
		first += g.Count
	}
	return mask
}

func (l *layout) kindOf(node int) *kind { return &l.kinds[l.sites[node].kind] }

func (l *layout) nodeSet(names []string) (set bitset.Set, unknown []string) {
	set = bitset.New(len(l.sites))
	for _, name := range names {
		if i, ok := l.index[name]; ok {
			set.Add(i)
		} else {
			unknown = append(unknown, name)
		}
	}
	return set, unknown
}

// partitionIndex finds a partition by name, or the default one for "". It is -1 if there is none.
func (l *layout) partitionIndex(name string) int {
	found := l.cluster.Partition(name)
	return slices.IndexFunc(l.cluster.Partitions, func(p cluster.Partition) bool { return found != nil && p.Name == found.Name })
}
