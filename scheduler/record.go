package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/engine"
)

// recorder turns what the engine does into outcomes and events.
type recorder struct {
	Simulation
	jobs     []cluster.Submission
	outcomes []Outcome
	warnings []string
	done     int
	lastID   uint64 // raw ids above this are free for the tasks of arrays
	stop     context.CancelCauseFunc

	run   event.Run
	names []string
}

func newRecorder(s Simulation, jobs []cluster.Submission, stop context.CancelCauseFunc) *recorder {
	r := &recorder{Simulation: s, jobs: jobs, outcomes: make([]Outcome, len(jobs)), stop: stop}
	for i := range jobs {
		r.outcomes[i].Submit = calendar.Time(jobs[i].Submit)
		if id, err := strconv.ParseUint(jobs[i].ID, 10, 63); err == nil {
			r.lastID = max(r.lastID, id)
		}
	}
	return r
}

func (r *recorder) emit(e event.Event) {
	if r.Events == nil {
		return
	}
	if err := r.Events(e); err != nil {
		r.Events = nil
		r.stop(err)
	}
}

// outages emits the outages of the cluster's nodes, and lists them for the engine with those that slurm.conf sets.
func (r *recorder) outages() (list []engine.Outage) {
	index, unknown := map[string]int{}, map[string]bool{}
	for n, node := range r.Cluster.Nodes {
		if index[node.Name] = n; node.State == cluster.Down || node.State == cluster.Drain {
			list = append(list, engine.Outage{Node: n, Span: calendar.Span{From: 1, Until: calendar.Forever}})
		}
	}
	for _, o := range r.Outages {
		n, known := index[o.Node]
		if !known {
			unknown[o.Node] = true
			continue
		}
		o.Cluster = r.Cluster.Name
		r.emit(o)
		list = append(list, engine.Outage{
			Node: n, Down: o.Kind == event.Down, Span: calendar.Span{From: max(1, o.Start), Until: cmp.Or(o.End, calendar.Forever)},
		})
	}
	if len(unknown) > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("outages of %s are ignored: the cluster has no such nodes",
			hostlist.Compress(slices.Collect(maps.Keys(unknown)))))
	}
	return list
}

// describe begins a record with what the job asked for.
func (r *recorder) describe(index int) *event.Run {
	job := &r.jobs[index]
	r.run = event.Run{
		Cluster: r.Cluster.Name, JobID: job.ID, JobIDRaw: job.ID, Account: job.AccountName(), User: job.UserName(),
		Name: cmp.Or(job.Name, job.Request.Name), QOS: cmp.Or(job.QOS, job.Request.QOS),
		Partition: job.Request.Partition, Constraints: job.Request.Constraint.String(),
	}
	if _, err := strconv.ParseUint(job.ID, 10, 63); err != nil {
		r.run.JobIDRaw = strconv.FormatUint(r.lastID+1+uint64(index), 10)
	}
	return &r.run
}

func (r *recorder) ran(ran engine.Run) {
	run := r.describe(ran.Job)
	run.State, run.Partition, run.TimeLimit, run.Requested = ran.State, ran.Partition.Name, ran.Limit, ran.Size
	run.Submit, run.Eligible, run.Start, run.End = ran.Submit, ran.Eligible, ran.From, ran.Until
	r.names = r.names[:0]
	for i := range ran.Shares {
		share := &ran.Shares[i]
		r.names = append(r.names, r.Cluster.Nodes[share.Node].Name)
		run.Allocated.Nodes++
		run.Allocated.CPUs += int64(share.CPUs)
		run.Allocated.MemMiB += share.MemMiB
		run.Allocated.GPUs += int64(share.GPUs)
	}
	if run.NodeList = r.names[0]; len(r.names) > 1 {
		run.NodeList = hostlist.Compress(r.names)
	}
	if job := &r.jobs[ran.Job]; job.RunSeconds > 0 {
		work := float64(job.CPUMillis) * float64(ran.Length()) / float64(job.RunSeconds)
		run.CPUMillis = int64(min(work, 1000*float64(run.Allocated.CPUs)*float64(ran.Length())))
		run.MaxRSSKiB, run.Tasks = job.MaxRSSKiB, job.Tasks
	}
	r.outcomes[ran.Job].add(run)
	r.outcomes[ran.Job].Backfilled = ran.Backfilled
	r.emit(run)
	if ran.Last {
		r.countDone()
	}
}

// refused leaves no record of a job that sbatch would have turned away, and a pending one of a job that is stuck.
func (r *recorder) refused(index int, why error) {
	o := &r.outcomes[index]
	if o.Refused = why; errors.Is(why, engine.ErrStuck) {
		run := r.describe(index)
		run.State, run.Unfinished, o.State = event.Pending, true, event.Pending
		if run.Submit = o.Submit; o.End != 0 {
			run.Submit = o.End + 1
		}
		run.Eligible = run.Submit
		r.emit(run)
	}
	r.countDone()
}

func (r *recorder) countDone() {
	if r.done++; r.Progress != nil && r.done%256 == 0 {
		r.Progress(r.done)
	}
}
