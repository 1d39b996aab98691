package ingest

import (
	"io"

	"corehours/ingest/internal/inventory"
	"corehours/ingest/internal/slurmconf"
	"corehours/internal/event"
	"corehours/scheduler/cluster"
)

// Nodes returns a cluster's nodes as events without a date, under its ClusterName if it has one.
func Nodes(c *cluster.Cluster) []event.Node {
	nodes := make([]event.Node, len(c.Nodes))
	for i := range c.Nodes {
		nodes[i] = inventory.Event(c.Name, &c.Nodes[i])
	}
	return nodes
}

func (f *file) readConfiguration(kind slurmconf.Kind, text io.Reader) (err error) {
	switch kind {
	case slurmconf.Topology:
		f.format = "topology.conf"
		f.Notes.Add("it is sound, but holds nothing that a bill needs; quote and simulate read it from beside slurm.conf")
		_, err = slurmconf.ReadTopology(f.Name, text)
	case slurmconf.Partitions:
		f.format = "scontrol partitions"
		f.Notes.Add("it is sound, but holds nothing that a bill needs; the sizes of nodes come from slurm.conf or `scontrol show nodes`")
		_, err = slurmconf.ReadPartitions(f.Name, text)
	default:
		f.format = "slurm.conf"
		err = f.readNodes(text)
	}
	return err
}

func (f *file) readNodes(text io.Reader) error {
	c, err := ReadCluster(f.Name, text)
	if err != nil {
		return err
	}
	for _, warning := range c.Warnings {
		f.Warnings.Add(warning)
	}
	for _, node := range Nodes(c) {
		if err := f.Emit(node); err != nil {
			return err
		}
	}
	return nil
}
