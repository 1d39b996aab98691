// Package cluster describes a Slurm cluster (nodes, partitions, switches and settings) and what jobs ask of it.
// It holds plain values: ingest fills them in, and the allocator and the scheduler read them.
package cluster

import "slices"

// Cluster is what slurm.conf and topology.conf say.
type Cluster struct {
	Name       string
	Nodes      []Node // in Slurm's order, which is by name
	Partitions []Partition
	Switches   []Switch // in the order of topology.conf
	Selection  Selection
	Memory     MemoryPolicy // for partitions that have none of their own
	Scheduling Scheduling

	// Unmodelled names the settings that bear on placement and that the allocator does not follow.
	Unmodelled []string
	// Warnings name what was odd but readable, each with its file and line.
	Warnings []string
	// Files are those that were read beside slurm.conf itself.
	Files []string
}

// Partition returns the partition of that name, or the default one for "", or nil.
func (c *Cluster) Partition(name string) *Partition {
	// Of several defaults, the last holds.
	for i := range slices.Backward(c.Partitions) {
		p := &c.Partitions[i]
		if p.Name == name || name == "" && p.Default {
			return p
		}
	}
	return nil
}

// Node is one computer.
type Node struct {
	Name           string
	Sockets        int // on all boards
	CoresPerSocket int
	ThreadsPerCore int
	CPUs           int   // one for each thread or, at some sites, one for each core
	MemoryMiB      int64 // RealMemory; 1 where the site does not track memory
	ReservedCores  int   // kept for the system: CoreSpecCount or CpuSpecList
	ReservedCPUIDs []int // CpuSpecList, where the site names them
	ReservedMiB    int64 // kept for the system: MemSpecLimit
	GPUs           []GPUs
	Shards, MPS    int64 // parts of its GPUs, as gres/shard and gres/mps
	Future, Cloud  bool  // it is only planned, or is there only while it runs jobs
	Weight         int   // lighter nodes are used first
	Features       []string
	State          NodeState // Idle, Drain or Down, as configured
}

// Cores counts the physical cores, reserved ones included.
func (n *Node) Cores() int { return n.Sockets * n.CoresPerSocket }

// CPUsPerCore is how many CPUs Slurm counts for one core.
func (n *Node) CPUsPerCore() int { return max(1, n.CPUs/max(1, n.Cores())) }

// UsableCores counts the physical cores that jobs can have.
func (n *Node) UsableCores() int { return n.Cores() - n.ReservedCores }

// UsableCPUs counts the CPUs that jobs can have.
func (n *Node) UsableCPUs() int { return n.CPUs - n.ReservedCores*n.CPUsPerCore() }

// UsableMiB is the memory that jobs can have.
func (n *Node) UsableMiB() int64 { return n.MemoryMiB - n.ReservedMiB }

// GPUCount counts the GPUs of all types.
func (n *Node) GPUCount() int {
	total := 0
	for _, g := range n.GPUs {
		total += g.Count
	}
	return total
}

// GPUs is a number of GPUs of one type. An empty type is an unnamed one on a node, and any type in a request.
type GPUs struct {
	Type  string
	Count int
}

// NodeState is a node's state as sinfo shows it.
type NodeState uint8

// The states of a node. A draining node keeps its jobs and takes no new ones.
const (
	Idle NodeState = iota
	Mixed
	Allocated
	Drain
	Down
)

func (s NodeState) String() string { return [...]string{"idle", "mix", "alloc", "drain", "down"}[s] }

// Switch is one line of topology.conf. A leaf has nodes; any other switch has switches.
type Switch struct {
	Name     string
	Nodes    []string
	Switches []string
}

// Selection holds the settings that decide how nodes and cores are chosen. Its zero value is CR_Core without a tree.
type Selection struct {
	Unit            Unit
	TrackMemory     bool // the _Memory forms of SelectTypeParameters
	OneTaskPerCore  bool // CR_ONE_TASK_PER_CORE
	BlockCores      bool // CR_CORE_DEFAULT_DIST_BLOCK
	LeastLoaded     bool // CR_LLN
	PackSerialAtEnd bool // SchedulerParameters=pack_serial_at_end
	Tree            bool // TopologyPlugin=topology/tree
	TopoOptional    bool // the tree is only for jobs with --switches
	EnforceLimits   bool // EnforcePartLimits: a job beyond a partition's limits is rejected instead of left pending
}

// Unit is the smallest part of a node that is handed out.
type Unit uint8

// The units of CR_Core, CR_CPU, CR_Socket and select/linear.
const (
	ByCore Unit = iota
	ByCPU
	BySocket
	ByNode
)

// MemoryPolicy holds default and greatest memory in MiB. Zero means not set.
type MemoryPolicy struct {
	DefaultPerCPU, DefaultPerNode, DefaultPerGPU int64
	MaxPerCPU, MaxPerNode                        int64
}
