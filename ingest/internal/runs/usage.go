package runs

import (
	"cmp"
	"math"
	"slices"

	"corehours/internal/calendar"
)

// Step is what one step measured, and when it ran if that is known.
type Step struct {
	CPUMillis, MaxRSSKiB, Tasks int64
	Start, End                  calendar.Time
	Suspended                   calendar.Seconds
}

// Usage is what the steps of one run measured together.
type Usage struct {
	total     Step
	uncounted bool // some measured step does not say how many tasks it had
	changes   []memoryChange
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
