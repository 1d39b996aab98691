// Package merge decides what is known of a run, given two records of it.
package merge

import (
	"cmp"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Record is all that is known of a run.
type Record struct {
	event.Run
	Windows string // the pieces that it was joined from, if it was
}

// Records returns the run as known from an earlier import and a later one.
func Records(earlier, later *Record, cal calendar.Calendar) Record {
	a, b := *earlier, *later
	settleHour(&a, &b, cal)
	settleHour(&b, &a, cal)
	settleSuspension(&a.Run, &b.Run)
	settleSuspension(&b.Run, &a.Run)
	best, other := &b, &a
	if outranks(&a.Run, &b.Run) {
		best, other = &a, &b
	}
	merged := *best
	if isWindow(&a, &b) {
		merged.join(&a, &b)
	}
	// With --truncate, sacct shows no suspension for a job that is still suspended.
	if merged.Unfinished && merged.Start == other.Start {
		merged.Suspended = max(merged.Suspended, other.Suspended)
	}
	merged.fillFrom(&other.Run)
	return merged
}

// settleHour gives r the other record's reading of a time in the repeated autumn hour, if that one is surer.
func settleHour(r, other *Record, cal calendar.Calendar) {
	if r.Unsure&event.HourRepeated == 0 {
		return
	}
	surer := other.Unsure&event.HourRepeated == 0 || outranks(&other.Run, &r.Run)
	// A Submit is read as the later only for a reason.
	if twin, ok := cal.Twin(r.Submit); ok && twin == other.Submit && (twin > r.Submit || other.Unsure&event.HourRepeated == 0) {
		r.Submit, r.Eligible = twin, other.Eligible
	}
	if !surer {
		return
	}
	if twin, ok := cal.Twin(r.Start); ok && twin == other.Start {
		r.Start, r.End = twin, r.End.Add(twin.Sub(r.Start))
	}
	if other.Started() {
		r.Unsure &= other.Unsure | ^event.HourRepeated
	}
}

// settleSuspension gives r the suspension that only the other record's export could show.
func settleSuspension(r, other *event.Run) {
	unseen := other.Suspended - r.Suspended
	switch {
	case unseen <= 0 || r.Start != other.Start:
	case r.Unsure&event.SuspensionOutside != 0:
		r.Suspended, r.End = other.Suspended, r.End.Add(unseen)
	case r.Unsure&event.SuspensionInside != 0 && r.End >= other.End:
		r.Suspended = other.Suspended
	}
}

// outranks reports whether a beats b, whichever was imported first.
func outranks(a, b *event.Run) bool {
	switch {
	case a.Unfinished != b.Unfinished:
		return b.Unfinished
	case a.Unfinished:
		return a.Held().Until > b.Held().Until
	}
	// A window that closes before a run starts shows it with no length.
	return a.Held().Length() > 0 && b.Held().Length() == 0 && a.Held().From != b.Held().From && b.Unsure&event.EndCut != 0
}

// fillFrom takes from the beaten record what the winner's export left out or rounded.
func (r *Record) fillFrom(other *event.Run) {
	if r.JobID == r.JobIDRaw && other.JobID != other.JobIDRaw && !strings.Contains(other.JobID, "[") {
		r.JobID, r.JobIDRaw = other.JobID, other.JobIDRaw
	}
	r.Account, r.User = cmp.Or(r.Account, other.Account), cmp.Or(r.User, other.User)
	r.Partition, r.QOS = cmp.Or(r.Partition, other.Partition), cmp.Or(r.QOS, other.QOS)
	r.Name, r.Reservation = cmp.Or(r.Name, other.Name), cmp.Or(r.Reservation, other.Reservation)
	r.Constraints, r.Eligible = cmp.Or(r.Constraints, other.Constraints), cmp.Or(r.Eligible, other.Eligible)
	r.WCKey = cmp.Or(r.WCKey, other.WCKey)
	if r.Start == other.Start {
		r.Unsure |= other.Unsure & event.StartUncut
	}
	if r.State == event.Unknown && !other.Unfinished {
		r.State = other.State
	}
	switch {
	case r.Unsure&event.LimitUnknown != 0 && other.Unsure&event.LimitUnknown == 0 && other.Started() && other.TimeLimit == 0:
		r.TimeLimit, r.Unsure = 0, r.Unsure&^event.LimitUnknown // it is known to have none
	case r.Unsure&event.LimitUnknown != 0:
		r.TimeLimit = max(r.TimeLimit, other.TimeLimit) // limits are mostly raised
	case !r.Unfinished || other.End == r.End: // a limit may have been lifted since the shorter view
		r.TimeLimit = cmp.Or(r.TimeLimit, other.TimeLimit)
	}
	want, wanted := &r.Requested, other.Requested
	want.Nodes, want.CPUs = cmp.Or(want.Nodes, wanted.Nodes), cmp.Or(want.CPUs, wanted.CPUs)
	want.MemMiB, want.GPUs = cmp.Or(want.MemMiB, wanted.MemMiB), cmp.Or(want.GPUs, wanted.GPUs)
	if r.Started() && other.Started() {
		r.takeSurerMemory(other)
		r.GPUType = cmp.Or(r.GPUType, other.GPUType)
		r.Billing = cmp.Or(r.Billing, other.Billing)
		r.Shards = cmp.Or(r.Shards, other.Shards)
		r.MPS = cmp.Or(r.MPS, other.MPS)
		r.BatchStep = cmp.Or(r.BatchStep, other.BatchStep)
		r.Details = cmp.Or(r.Details, other.Details)
		r.keepResized(other)
	}
	// What an unfinished run had used says nothing of the whole.
	if !other.Unfinished {
		r.CPUMillis = cmp.Or(r.CPUMillis, other.CPUMillis)
		if r.MaxRSSKiB == 0 {
			r.MaxRSSKiB, r.Tasks = other.MaxRSSKiB, other.Tasks
		}
	}
}

func (r *Record) takeSurerMemory(other *event.Run) {
	const unsure = event.MemRounded | event.MemRequested
	mine, theirs := r.Allocated.MemMiB, other.Allocated.MemMiB
	switch {
	case r.Unsure&event.MemRequested != 0 && (other.Unsure&event.MemRequested == 0 || mine == 0):
		r.Allocated.GPUs = cmp.Or(r.Allocated.GPUs, other.Allocated.GPUs)
	case r.Unsure&event.MemRounded != 0 && other.Unsure&unsure == 0 && max(mine-theirs, theirs-mine) <= max(6, theirs/200):
		r.Requested.MemMiB = cmp.Or(other.Requested.MemMiB, r.Requested.MemMiB)
	default:
		return
	}
	r.Allocated.MemMiB, r.Unsure = theirs, r.Unsure&^unsure|other.Unsure&unsure
}

// keepResized undoes what Slurm 26.05 does to a resized record once its job ends: it takes the later, smaller size, and may start too early.
func (r *Record) keepResized(other *event.Run) {
	if r.State != event.Resizing || r.End != other.End && !other.Unfinished {
		return
	}
	mine, theirs := r.Allocated, other.Allocated
	if theirs.CPUs >= mine.CPUs && theirs.MemMiB >= mine.MemMiB && theirs != mine && other.Unsure&event.MemRequested == 0 {
		r.Allocated, r.Billing = theirs, other.Billing
	}
	if r.Windows == "" && other.Start < r.End && other.Unsure&event.StartUncut != 0 {
		r.Start = max(r.Start, other.Start)
	}
}
