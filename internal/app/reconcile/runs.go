package reconcile

import (
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

const hour calendar.Seconds = 3600

// hourOf returns the start of the rollup's hour that holds t. A report begins on such an hour, in any time zone.
func (b *builder) hourOf(t calendar.Time) calendar.Time {
	return t.Add(-((t.Sub(b.Span.From)%hour + hour) % hour))
}

// rolledUp is the time for which Slurm counts a run. After a resize the record repeats the first Start,
// and the rollup counts from there in every hour by whose end the record was eligible.
func (b *builder) rolledUp(r *event.Run) calendar.Span {
	held := r.Held()
	return calendar.Span{From: max(r.Start, b.hourOf(held.From)), Until: held.Until}.Clip(b.Span)
}

// countRun adds the steps by which one run's time differs.
func (b *builder) countRun(r *event.Run) {
	l, cpus := b.line(r.Account), event.Amount(r.Allocated.CPUs)*second
	held, charged := r.Held().Clip(b.Span).Length(), r.Charged().Clip(b.Span).Length()
	l.Resizes -= cpus * event.Amount(b.rolledUp(r).Length()-held)
	l.PastLimit -= cpus * event.Amount(held-charged)
	if !suspendedOverEdge(r, b.Span) {
		return
	}
	// The books spread a suspension evenly over the run, while Slurm knows when it was.
	whole := r.Charged().Length()
	spread := event.Amount(float64(cpus) * float64(r.Suspended) * float64(charged) / float64(whole))
	shift := func(suspended calendar.Seconds) event.Amount { return cpus*event.Amount(suspended) - spread }
	i := slices.IndexFunc(b.Cut, func(c event.Run) bool {
		return c.JobID == r.JobID && c.Submit == r.Submit && b.concerns(c.Cluster) && c.Held() == r.Held().Clip(b.Span)
	})
	if i >= 0 {
		l.Suspensions += shift(b.Cut[i].Suspended)
		return
	}
	l.leastShift += shift(max(0, r.Suspended-(whole-charged)))
	l.mostShift += shift(min(r.Suspended, charged))
}

func suspendedOverEdge(r *event.Run, span calendar.Span) bool {
	inside := r.Charged().Clip(span).Length()
	return r.Suspended > 0 && inside > 0 && inside < r.Charged().Length()
}
