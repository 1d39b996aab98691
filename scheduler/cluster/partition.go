package cluster

import (
	"slices"
	"strings"
)

// Partition is a queue with its nodes, defaults and limits. A limit of zero means none.
type Partition struct {
	Name    string
	Nodes   []string // in the cluster's order
	Default bool
	State   PartitionState

	AllowAccounts []string // empty for all
	DenyAccounts  []string

	PriorityTier      int
	PriorityJobFactor int
	PreemptMode       PreemptMode // the cluster's, unless the partition has its own
	GraceSeconds      int64

	WholeNodes  bool // OverSubscribe=EXCLUSIVE
	LeastLoaded bool // LLN=YES

	MinNodes, MaxNodes int
	MaxCPUsPerNode     int
	DefaultSeconds     int64
	MaxSeconds         int64
	Memory             MemoryPolicy
	DefaultCPUsPerGPU  int
	BillingWeights     string // TRESBillingWeights, as written

	// Unmodelled names the partition's settings that bear on placement and that the allocator does not follow.
	Unmodelled []string
}

// Admits reports whether the account is on the partition's list or, if it has none, is not denied.
// Slurm also admits the children of a listed account, which only the account tree can tell.
func (p *Partition) Admits(account string) bool {
	same := func(name string) bool { return strings.EqualFold(name, account) }
	if len(p.AllowAccounts) > 0 {
		return slices.ContainsFunc(p.AllowAccounts, same)
	}
	return !slices.ContainsFunc(p.DenyAccounts, same)
}

// PartitionState says whether a partition accepts and starts jobs.
type PartitionState uint8

// The states of a partition.
const (
	PartitionUp       PartitionState = iota // accepts and starts jobs
	PartitionDown                           // accepts jobs and starts none
	PartitionDrain                          // accepts none, and starts those that it has
	PartitionInactive                       // does neither
)

func (s PartitionState) String() string { return [...]string{"UP", "DOWN", "DRAIN", "INACTIVE"}[s] }
