package runs

import (
	"corehours/ingest/internal/field"
	"corehours/ledger/calendar"
	"corehours/ledger/event"
)

// reruns looks for an export made without --duplicates: it has later runs of a job, but never an earlier one.
type reruns struct {
	shown       bool           // an earlier run is there
	interrupted map[int64]bool // jobs that may come again
	runs        int
	firstEnd    calendar.Time

	previous, later sighting
}

type sighting struct {
	cluster  string
	id, line int64
	submit   calendar.Time
}

func (d *reruns) observe(r *Record) {
	if d.shown {
		return
	}
	run := &r.Run
	if d.runs++; r.End.Known() && (d.firstEnd == 0 || run.End < d.firstEnd) {
		d.firstEnd = run.End
	}
	id, _ := field.Digits(run.JobIDRaw)
	d.shown = run.State == event.Requeued || run.State == event.Resizing || len(d.interrupted) > 0 && d.interrupted[id]
	if (run.State == event.NodeFail || run.State == event.Preempted) && len(d.interrupted) < mostHeld {
		if d.interrupted == nil {
			d.interrupted = make(map[int64]bool)
		}
		d.interrupted[id] = true
	}
	this := sighting{run.Cluster, id, r.Line, run.Submit}
	if r.Restarted || run.Started() && run.Submit > run.Start.Add(slack) {
		d.suspect(this)
	}
	// Ids are given in order of submission, except to array tasks, and a requeue keeps the id but resets Submit.
	if run.JobID == run.JobIDRaw && id != 0 && run.Doubts&event.HourRepeated == 0 {
		d.shown = d.shown || id == d.previous.id && run.Submit != d.previous.submit
		d.compare(d.previous, this)
		d.compare(this, d.previous)
		d.previous = this
	}
}

func (d *reruns) compare(a, b sighting) {
	const near, aMinute = 1000, 60
	if a.id != 0 && a.id < b.id && b.id-a.id < near && a.submit > b.submit+aMinute && a.cluster == b.cluster {
		d.suspect(a)
	}
}

func (d *reruns) suspect(s sighting) {
	if s.submit > d.later.submit {
		d.later = s
	}
}

// hidden returns the line of a run whose earlier runs seem hidden, or zero.
func (d *reruns) hidden() int64 {
	// The earlier run ended as the later was submitted. A large export shows by its first End if that was before its window.
	const large = 20
	if d.shown || d.runs >= large && d.later.submit < d.firstEnd {
		return 0
	}
	return d.later.line
}
