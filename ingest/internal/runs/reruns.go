package runs

import (
	"corehours/ingest/internal/field"
	"corehours/internal/calendar"
	"corehours/internal/event"
)

// reruns looks for an export made without --duplicates: it has later runs of a requeued job, but never an earlier one.
// A resized job proves nothing, since sacct shows all its runs either way.
type reruns struct {
	shown    bool                  // an earlier run of a requeued job is there
	ended    map[int64]event.State // the jobs whose run ended in a way that another may follow
	runs     int
	firstEnd calendar.Time

	previous, later sighting
}

type sighting struct {
	cluster, jobID string
	id, line       int64
	submit         calendar.Time
}

// Slurm holds a requeued job until its old credentials have expired, which takes 120 seconds by default.
const requeueDelay = 121

func (d *reruns) observe(r *Record) {
	run := &r.Run
	if d.shown = d.shown || run.State == event.Requeued; d.shown {
		return
	}
	if d.runs++; r.End.Known() && (d.firstEnd == 0 || run.End < d.firstEnd) {
		d.firstEnd = run.End
	}
	id, _ := field.Digits(run.JobIDRaw)
	if earlier, again := d.ended[id]; again {
		d.shown = earlier != event.Resizing
		return
	}
	if (run.State == event.NodeFail || run.State == event.Preempted || run.State == event.Resizing) && id != 0 && len(d.ended) < mostHeld {
		if d.ended == nil {
			d.ended = make(map[int64]event.State)
		}
		d.ended[id] = run.State
	}
	this := sighting{run.Cluster, run.JobID, id, r.Line, run.Submit}
	if r.Restarted || run.Eligible.Sub(run.Submit) == requeueDelay || run.Started() && run.Submit > run.Start.Add(slack) {
		d.suspect(this)
	}
	// Ids are given in order of submission, except to array tasks, and a requeue keeps the id but resets Submit.
	if run.JobID == run.JobIDRaw && id != 0 && run.Unsure&event.HourRepeated == 0 {
		d.shown = id == d.previous.id && run.Submit != d.previous.submit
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

// hidden returns a run whose earlier runs seem hidden, or one without a line.
func (d *reruns) hidden() sighting {
	// The earlier run ended as the later was submitted. A large export shows by its first End if that was before its window.
	const large = 20
	if d.shown || d.runs >= large && d.later.submit < d.firstEnd {
		return sighting{}
	}
	return d.later
}
