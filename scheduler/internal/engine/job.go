package engine

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/fairtree"
	"corehours/scheduler/internal/plan"
)

const (
	// requeueDelay is how long Slurm keeps a requeued job out of the queue, for its credentials to expire.
	requeueDelay calendar.Seconds = 121
	// unlimited stands in for no time limit when planning, as in Slurm.
	unlimited calendar.Seconds = 365 * 86400
)

// job is a submission between its arrival and its end.
type job struct {
	*cluster.Submission
	index   int // in the workload
	arrival int // in the order of submission
	choices []Choice
	attempt int32 // changes whenever the job stops
	member  *fairtree.Member

	submit, eligible calendar.Time // of this attempt
	waiters          []waiter      // while it waits

	// While it runs.
	run      Run
	began    calendar.Time
	expected calendar.Time // when it reaches its limit
	ends     calendar.Time
	fate     event.State // what it ends as
	graced   bool        // it has been told that it is preempted
}

func (c Choice) length() calendar.Seconds { return cmp.Or(c.Limit, unlimited) }

func (e *engine) submit(index int) {
	s := &e.Jobs[index]
	choices, err := e.Machine.Admit(s)
	if err != nil {
		e.Refused(index, err)
		return
	}
	e.enqueue(&job{Submission: s, index: index, arrival: len(e.Jobs) - len(e.Order), choices: choices, submit: e.now})
}

func (e *engine) enqueue(j *job) {
	j.eligible = e.now
	j.waiters = make([]waiter, len(j.choices))
	for i, choice := range j.choices {
		w := &j.waiters[i]
		*w = waiter{job: j, Choice: choice, tier: choice.Partition.PriorityTier, arrival: j.arrival}
		w.waiting++
		e.queue.add(w)
	}
	if until := e.patientUntil(j); until > e.now {
		e.set(timer{at: until, kind: waitExpires})
	}
	e.news.arrived = true
}

// patientUntil is when a job stops waiting for the layout that --switches asks for.
func (e *engine) patientUntil(j *job) calendar.Time {
	if j.Request.Switches == 0 {
		return 0
	}
	most := e.Scheduling.Parameters.Int("max_switch_wait", 300)
	return j.eligible.Add(calendar.Seconds(min(most, cmp.Or(j.Request.SwitchWaitSeconds, most))))
}

// maxIdleViews bounds the memory of workloads in which nearly every job has a shape of its own.
const maxIdleViews = 1024

func (e *engine) leaveQueue(j *job) {
	for i := range j.waiters {
		w := &j.waiters[i]
		e.plan.Drop(w.hold)
		e.queue.remove(w)
		if w.waiting--; w.waiting == 0 && w.view != nil && e.views > maxIdleViews {
			w.view = nil
			e.views--
		}
	}
	j.waiters = nil
}

func (e *engine) start(w *waiter, shares []alloc.Share, backfilled bool) {
	j := w.job
	e.leaveQueue(j)
	j.run = Run{Job: j.index, Choice: w.Choice, Submit: j.submit, Eligible: j.eligible, Shares: shares, Backfilled: backfilled}
	j.began, j.run.From, j.expected, j.graced = e.now, e.now, e.now.Add(w.length()), false
	e.occupy(j, shares)
	e.countRunning(j, +1)

	length, fate := calendar.Seconds(j.RunSeconds), cmp.Or(event.State(j.EndState), event.Completed)
	if allowed := w.Limit + calendar.Seconds(e.Scheduling.OverTimeSeconds); w.Limit > 0 && length > allowed {
		length, fate = allowed, event.Timeout
	}
	e.endAt(j, e.now.Add(length), fate)
	if j.ShrinkAfterSeconds > 0 && j.ShrinkToNodes < len(shares) {
		e.set(timer{at: e.now.Add(calendar.Seconds(j.ShrinkAfterSeconds)), kind: jobShrinks, job: j, attempt: j.attempt})
	}
}

func (e *engine) endAt(j *job, at calendar.Time, fate event.State) {
	j.ends, j.fate = min(at, calendar.Forever-1), fate
	e.set(timer{at: j.ends, kind: jobEnds, job: j, attempt: j.attempt})
}

func (e *engine) countRunning(j *job, by int) {
	e.running += by
	if p := j.run.Partition; e.yields(p) {
		e.preemptible[p.PriorityTier] += by
	}
}

func (e *engine) occupy(j *job, shares []alloc.Share) {
	e.take(j, shares)
	for i := range shares {
		n := &e.nodes[shares[i].Node]
		n.jobs = append(n.jobs, j)
	}
	e.priority.use(j, shares, +1)
}

func (e *engine) vacate(j *job, shares []alloc.Share) {
	e.release(j, shares)
	for i := range shares {
		n := &e.nodes[shares[i].Node]
		at, last := slices.Index(n.jobs, j), len(n.jobs)-1
		n.jobs[at], n.jobs = n.jobs[last], n.jobs[:last]
	}
	e.priority.use(j, shares, -1)
	e.markFreed()
}

func (e *engine) take(j *job, shares []alloc.Share) {
	e.Machine.Take(shares)
	e.follow(j, shares, (*plan.Plan).Occupy)
}

func (e *engine) release(j *job, shares []alloc.Share) {
	e.Machine.Release(shares)
	e.follow(j, shares, (*plan.Plan).Vacate)
}

// follow keeps the plan and the meter in step with the machine.
func (e *engine) follow(j *job, shares []alloc.Share, change func(*plan.Plan, plan.Part, calendar.Time)) {
	for i := range shares {
		part := partOf(&shares[i])
		up := e.nodes[part.Node].outages == 0
		e.meter.count(e.plan, part.Node, up, -1)
		change(e.plan, part, j.expected)
		e.meter.count(e.plan, part.Node, up, +1)
	}
}

// shrink keeps a job's first nodes, its batch host among them. As in Slurm, one record ends and another begins.
func (e *engine) shrink(j *job) {
	keep := max(1, j.ShrinkToNodes)
	e.vacate(j, j.run.Shares[keep:])
	e.record(j, event.Resizing, false)
	j.submit = e.now
	j.run.Submit, j.run.Eligible, j.run.From, j.run.Shares = e.now, e.now, e.now, j.run.Shares[:keep]
}

func (e *engine) end(j *job) {
	e.stop(j, j.fate, j.graced && j.run.Partition.PreemptMode == cluster.PreemptRequeue && e.mayRequeue(j))
}

func (e *engine) mayRequeue(j *job) bool { return e.Scheduling.JobRequeue && !j.Request.NoRequeue }

// stop ends a run. A requeued job starts again from the beginning.
func (e *engine) stop(j *job, state event.State, requeue bool) {
	e.vacate(j, j.run.Shares)
	e.countRunning(j, -1)
	e.record(j, state, !requeue)
	j.attempt++
	if requeue {
		// The submit time tells a job's runs apart, so it must change even if the run lasted no time.
		j.submit = max(e.now, j.submit+1)
		e.set(timer{at: e.now.Add(requeueDelay), kind: jobReturns, job: j, attempt: j.attempt})
	}
}

func (e *engine) record(j *job, state event.State, last bool) {
	j.run.Until, j.run.State, j.run.Last = e.now, state, last
	e.Ran(j.run)
}
