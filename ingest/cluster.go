package ingest

import (
	"io"
	"os"

	"corehours/ingest/internal/slurmconf"
	"corehours/scheduler/cluster"
)

// LoadCluster reads a slurm.conf, the files that it includes, and the topology.conf beside it.
func LoadCluster(path string) (*cluster.Cluster, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadCluster(path, file)
}

// ReadCluster reads a slurm.conf from r. Included files and topology.conf are looked for beside the named file.
func ReadCluster(name string, r io.Reader) (*cluster.Cluster, error) {
	return slurmconf.Read(name, r)
}
