package cluster

// Holding is what a running job has on one node, as a record tells it. Numbers, where known, outrank counts.
type Holding struct {
	Job       string
	Partition string // empty if unknown
	Node      string
	CPUs      int
	CPUIDs    IDs // as Slurm numbers them
	MemMiB    int64
	GPUs      int
	GPUIDs    IDs
}
