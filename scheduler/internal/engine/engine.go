// Package engine is the discrete-event scheduler: the clock, the queue, the policies and preemption.
// It takes all the events of one second together, then lets the policy start jobs.
// Policies see time limits only; a job's true run time does nothing but set its end.
package engine

import (
	"context"
	"errors"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
	"corehours/scheduler/internal/minheap"
	"corehours/scheduler/internal/plan"
)

// Config is one simulation.
type Config struct {
	Machine      Machine
	Policy       Policy
	Scheduling   cluster.Scheduling
	Associations []event.Association
	Outages      []Outage
	Window       calendar.Span // in which Load is measured

	Jobs  []cluster.Submission
	Order []int32 // of the jobs, by submit time

	Ran     func(Run)
	Refused func(job int, why error)
}

// Outage takes a node out of service. Its jobs die if it is down, and finish if it is only drained.
type Outage struct {
	Node int
	Down bool
	calendar.Span
}

// Run is one stretch in which a job held the same resources.
type Run struct {
	Job int
	Choice
	Submit, Eligible calendar.Time
	calendar.Span
	State      event.State
	Shares     []alloc.Share
	Backfilled bool // it started ahead of a job that waited before it
	Last       bool // the job is over
}

// ErrStuck is why a job that was accepted never started.
var ErrStuck = errors.New("the nodes that it needs went out of service and never came back")

// The order of events within a second.
type timerKind uint8

const (
	jobEnds timerKind = iota
	jobShrinks
	outageBegins
	outageEnds
	jobReturns // to the queue, after a requeue
	waitExpires
	policyWakes
	timerKinds
)

type timer struct {
	at      calendar.Time
	kind    timerKind
	attempt int32 // of the job; a timer from an earlier attempt is void
	job     *job
	outage  *Outage
}

// news is what happened since the policy last ran.
type news struct {
	arrived bool
	freed   bool // or something else that may let a waiting job start
}

type engine struct {
	Config
	now    calendar.Time
	timers minheap.Heap[timer]
	news   news

	policy   policy
	queue    queue
	priority *priority // nil where jobs go by submit time
	plan     *plan.Plan
	meter    meter

	nodes       []node
	running     int
	preemptible map[int]int // running jobs that may be preempted, by tier
	views       int
	pass        int // counts passes over the queue
	freed       int // counts the times that something was freed
	avoid       bitset.Set

	exemptionEnds calendar.Time // when a job that is in the way may first be preempted
}

type node struct {
	jobs    []*job
	outages int
}

// Simulate runs until every job has ended or is known never to start.
func Simulate(ctx context.Context, c Config) (Load, error) {
	capacity := c.Machine.Capacity()
	e := &engine{
		Config: c, plan: plan.New(capacity), meter: meter{window: c.Window},
		nodes: make([]node, len(capacity)), avoid: bitset.New(len(capacity)), preemptible: map[int]int{}, freed: 1,
	}
	for n := range capacity {
		e.meter.count(e.plan, n, true, +1)
	}
	e.policy = newPolicy(e)
	for i := range c.Outages {
		e.set(timer{at: c.Outages[i].From, kind: outageBegins, outage: &c.Outages[i]})
	}
	for steps := 0; e.step(); steps++ {
		if steps%256 == 0 && ctx.Err() != nil {
			return Load{}, ctx.Err()
		}
	}
	e.queue.sweep(func(w *waiter) bool {
		e.leaveQueue(w.job)
		e.Refused(w.job.index, ErrStuck)
		return true
	})
	return e.meter.total(), nil
}

func (e *engine) set(t timer) {
	if t.at < calendar.Forever {
		e.timers.Push(int64(t.at)*int64(timerKinds)+int64(t.kind), t)
	}
}

func (e *engine) nextArrival() calendar.Time {
	if len(e.Order) == 0 {
		return calendar.Forever
	}
	return calendar.Time(e.Jobs[e.Order[0]].Submit)
}

// step moves to the next second in which anything happens.
func (e *engine) step() bool {
	next := e.nextArrival()
	if e.timers.Len() > 0 {
		next = min(next, e.timers.First().at)
	}
	if next == calendar.Forever {
		return false
	}
	e.now = next
	e.meter.advance(next)
	e.priority.advance(next)
	for e.timers.Len() > 0 && e.timers.First().at == next {
		e.fire(e.timers.Pop())
	}
	for ; e.nextArrival() == next; e.Order = e.Order[1:] {
		e.submit(int(e.Order[0]))
	}
	// A preemption can free more than it needed, which is news again.
	for again := true; again; again = e.news.freed {
		latest := e.news
		e.news = news{}
		e.policy.schedule(latest)
	}
	return true
}

func (e *engine) fire(t timer) {
	if t.job != nil && t.job.attempt != t.attempt {
		return
	}
	switch t.kind {
	case jobEnds:
		e.end(t.job)
	case jobShrinks:
		e.shrink(t.job)
	case outageBegins:
		e.beginOutage(t.outage)
	case outageEnds:
		e.countOutage(t.outage.Node, -1)
	case jobReturns:
		e.enqueue(t.job)
	case waitExpires:
		e.markFreed()
	}
}

func (e *engine) markFreed() {
	e.news.freed = true
	e.freed++
}

func (e *engine) beginOutage(o *Outage) {
	e.countOutage(o.Node, +1)
	e.set(timer{at: max(o.Until, e.now), kind: outageEnds, outage: o})
	for n := &e.nodes[o.Node]; o.Down && len(n.jobs) > 0; {
		j := n.jobs[0]
		e.stop(j, event.NodeFail, e.mayRequeue(j))
	}
}

func (e *engine) countOutage(node int, by int) {
	n := &e.nodes[node]
	e.meter.count(e.plan, node, n.outages == 0, -1)
	n.outages += by
	e.Machine.SetUp(node, n.outages == 0)
	e.plan.SetUp(node, n.outages == 0)
	e.meter.count(e.plan, node, n.outages == 0, +1)
	e.markFreed()
}
