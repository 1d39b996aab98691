package ingest

import (
	"io"

	"corehours/ingest/inventory"
	"corehours/ingest/slurmconf"
)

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
	c, err := slurmconf.Read(f.Name, text)
	if err != nil {
		return err
	}
	for _, warning := range c.Warnings {
		f.Warnings.Add(warning)
	}
	for _, node := range inventory.Nodes(c) {
		if err := f.Emit(node); err != nil {
			return err
		}
	}
	return f.Emit(inventory.Memory(c))
}
