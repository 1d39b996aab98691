package engine

import (
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
	"corehours/scheduler/internal/plan"
)

// Machine hands out resources. It knows nothing of time.
type Machine interface {
	Capacity() []plan.Amount
	// Admit lists the ways in which a job could run, one for each of its partitions, or says why it never can.
	Admit(job *cluster.Submission) ([]Choice, error)
	Take(shares []alloc.Share)
	Release(shares []alloc.Share)
	SetUp(node int, up bool)
}

// Choice is a job as one partition would run it.
type Choice struct {
	*Shape
	Limit calendar.Seconds // zero for none
}

// Partition is a queue and its nodes.
type Partition struct {
	*cluster.Partition
	Scope bitset.Set

	waiting int // entries in the queue
	blocked int // the last pass in which one of them had to wait
}

// Shape is what jobs that ask the same of one partition have in common.
type Shape struct {
	Partition *Partition
	Demand    plan.Demand
	Size      event.Resources // what it asks for
	Standing  float64         // the part of its priority that never changes: size, partition and TRES
	// Place chooses resources on nodes outside avoid, and takes nothing. A patient job insists on its --switches.
	Place func(avoid bitset.Set, patient bool) ([]alloc.Share, bool)

	view    *plan.View
	waiting int

	// Within a pass resources only dwindle, so what failed once fails for every job as long or longer.
	failedPass   int
	failedLength calendar.Seconds
	// Preemption that would not have helped cannot help before something else is freed.
	hopelessAt int
}

// AmountOf puts the allocator's counts in the plan's terms.
func AmountOf(r alloc.Resources) plan.Amount {
	return plan.Amount{Cores: int64(r.Cores), MemMiB: r.MemMiB, GPUs: int64(r.GPUs)}
}

func partOf(s *alloc.Share) plan.Part { return plan.Part{Node: s.Node, Amount: AmountOf(s.Resources)} }
