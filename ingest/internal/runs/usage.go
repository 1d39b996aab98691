package runs

import (
	"cmp"
	"math"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

// Step is what one step measured, and when it ran if that is known.
type Step struct {
	CPUMillis, MaxRSSKiB, Tasks int64
	Start, End                  calendar.Time
	Suspended                   calendar.Seconds

	// What it was given. A reader may leave this out for a job on one node that was not resized.
	Name     string
	NodeList string
	Held     event.Resources
}

// The steps that hold all that their job has: the script's on its node, and the outer one on every node.
const (
	BatchStep  = "batch"
	ExternStep = "extern"
)

// Usage is what the steps of one run measured together.
type Usage struct {
	total         Step
	uncounted     bool // some measured step does not say how many tasks it had
	changes       []memoryChange
	batch, extern Step
}

type memoryChange struct {
	at  calendar.Time
	kib float64
}

// mostTimedSteps bounds memory. Slurm allows a job 40,000 steps unless told otherwise.
const mostTimedSteps = 100_000

// Add counts a step.
func (u *Usage) Add(s Step) {
	const mostMillis = 1 << 60
	t := &u.total
	t.CPUMillis, t.Suspended = min(t.CPUMillis+min(s.CPUMillis, mostMillis), mostMillis), max(t.Suspended, s.Suspended)
	switch s.Name {
	case BatchStep:
		u.batch = s
	case ExternStep:
		u.extern = s
	}
	if s.MaxRSSKiB <= 0 {
		return
	}
	u.uncounted = u.uncounted || s.Tasks == 0
	t.MaxRSSKiB, t.Tasks = max(t.MaxRSSKiB, s.MaxRSSKiB), max(t.Tasks, s.Tasks)
	if kib := float64(s.MaxRSSKiB) * float64(max(1, s.Tasks)); s.End > s.Start && len(u.changes) < 2*mostTimedSteps {
		u.changes = append(u.changes, memoryChange{s.Start, kib}, memoryChange{s.End, -kib})
	}
}

// tasks is how many of the largest task the steps may have held at once. Advice that overlooked steps side by side would run a job out of memory.
func (u *Usage) tasks() int64 {
	if u.uncounted {
		return 0
	} else if len(u.changes) <= 2 {
		return u.total.Tasks
	}
	slices.SortFunc(u.changes, func(a, b memoryChange) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kib, b.kib)) })
	var held, peak float64
	for _, c := range u.changes {
		held += c.kib
		peak = max(peak, held)
	}
	const batchScript = 0.1 // of a task: less than the margin that advice adds
	return max(u.total.Tasks, int64(math.Ceil(min(peak/float64(u.total.MaxRSSKiB), math.MaxInt32)-batchScript)))
}

// mendResized undoes what Slurm 26.05 does to the record of a run that was resized: it writes the job's last allocation
// over it, and moves its Start back to before the wait in the queue. The steps keep what was true.
func (u *Usage) mendResized(run *event.Run) {
	whole := u.extern
	if whole.Held.CPUs == 0 && run.NodeList == u.batch.NodeList {
		whole = u.batch
	}
	if nodes, _ := hostlist.Count(run.NodeList); whole.Held.Nodes == int64(nodes) {
		got := &run.Allocated
		got.Nodes = whole.Held.Nodes
		got.CPUs = max(got.CPUs, whole.Held.CPUs)
		got.MemMiB = max(got.MemMiB, whole.Held.MemMiB)
		got.GPUs = max(got.GPUs, whole.Held.GPUs)
	}
	// Both of these steps begin with the run. A prolog may hold them up, but only a Start that was moved equals Submit.
	began := cmp.Or(u.extern.Start, u.batch.Start)
	if run.Start <= max(run.Submit, run.Eligible) && began.Sub(run.Start) > slack && began <= run.End {
		run.Start = began
		run.Unsure |= event.StartUncut
	}
}

// batchShare is what a run on several nodes held on the node of its script.
func (u *Usage) batchShare(run *event.Run) (share event.Shares) {
	held := u.batch.Held
	if nodes, _ := hostlist.Count(u.batch.NodeList); run.Allocated.Nodes < 2 || nodes != 1 || held.CPUs == 0 {
		return share
	}
	return share.With(event.Share{NodeList: u.batch.NodeList, CPUs: held.CPUs, MemMiB: held.MemMiB, GPUs: held.GPUs})
}
