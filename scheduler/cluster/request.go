package cluster

// Request is what a job asks for, in sbatch's terms. A zero field was not given.
type Request struct {
	Name      string
	Account   string
	User      string
	QOS       string
	Partition string // one name, or several with commas; empty for the default
	Seconds   int64  // the time limit, or Unlimited
	Nice      int
	NoRequeue bool

	MinNodes, MaxNodes int // --nodes=2 sets both
	Tasks              int
	TasksPerNode       int
	TasksPerCore       int
	CPUsPerTask        int
	MinCPUsPerNode     int // --mincpus
	ThreadsPerCore     int
	NoMultithread      bool // --hint=nomultithread
	Exclusive          bool

	MemPerNodeMiB, MemPerCPUMiB, MemPerGPUMiB int64
	AllMemory                                 bool // --mem=0

	GPUType     string // empty for any
	GPUs        int    // for the whole job
	GPUsPerNode int    // --gpus-per-node or --gres
	GPUsPerTask int
	CPUsPerGPU  int

	Constraint Constraint
	NodeList   []string // nodes that the job must have
	Exclude    []string
	Contiguous bool
	Spread     bool // --spread-job

	SocketDistribution Distribution // of cores over a node's sockets

	Switches          int   // the most leaf switches that the job wants
	SwitchWaitSeconds int64 // how long it waits for that; zero for the site's max_switch_wait, negative for not at all

	ArrayTasks int // how many jobs --array makes

	// Unmodelled names the options that bear on placement and that the allocator does not follow.
	Unmodelled []string
	// Warnings name what sbatch would pass over in silence, such as an #SBATCH line after the first command.
	Warnings []string
}

// Unlimited is the time limit of a job that asks for none. It is longer than any partition's.
const Unlimited = MaxSeconds

// Distribution is one level of --distribution.
type Distribution uint8

// The distributions.
const (
	DefaultDistribution Distribution = iota
	Block
	Cyclic
)
