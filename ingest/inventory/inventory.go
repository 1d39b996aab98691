// Package inventory turns a node, whichever format described it, into the event that prices depend on.
package inventory

import (
	"slices"
	"strconv"
	"strings"

	"corehours/ingest/internal/source"
	"corehours/internal/event"
	"corehours/scheduler/cluster"
)

// Nodes returns a cluster's nodes as events without a date, under its ClusterName if it has one.
func Nodes(c *cluster.Cluster) []event.Node {
	nodes := make([]event.Node, len(c.Nodes))
	for i := range c.Nodes {
		nodes[i] = Event(c.Name, &c.Nodes[i])
	}
	return nodes
}

// Memory says whether the cluster allocates memory. Where it does not, what a job asked for is not what it held.
func Memory(c *cluster.Cluster) event.Setting {
	return event.Setting{Cluster: source.Clean(c.Name), Name: event.AllocatesMemory, Value: strconv.FormatBool(c.Selection.TrackMemory)}
}

// Event describes a node. Lists are sorted, so that slurm.conf and scontrol give equal events for equal nodes.
func Event(clusterName string, n *cluster.Node) event.Node {
	var types []string
	for _, gpus := range n.GPUs {
		if gpus.Type != "" {
			types = append(types, gpus.Type)
		}
	}
	return event.Node{
		Cluster: source.Clean(clusterName),
		Name:    source.Clean(n.Name),
		Hardware: event.Hardware{
			Cores: int64(n.Cores()), CPUs: int64(n.UsableCPUs()), MemMiB: max(1, n.UsableMiB()), GPUs: int64(n.GPUCount()),
			Shards: n.Shards, MPS: n.MPS, ThreadsPerCPU: threadsPerCPU(n),
		},
		Weight:   int64(n.Weight),
		Features: set(n.Features),
		GPUType:  set(types),
		Presence: presence(n),
	}
}

func threadsPerCPU(n *cluster.Node) int64 {
	if n.ThreadsPerCore > 1 && n.CPUs == n.Cores() {
		return int64(n.ThreadsPerCore)
	}
	return 0
}

func presence(n *cluster.Node) event.Presence {
	switch {
	case n.Future:
		return event.Future
	case n.Cloud:
		return event.Cloud
	}
	return event.Normal
}

func set(words []string) string {
	return source.Clean(strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ","))
}
