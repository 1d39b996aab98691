package engine

import (
	"slices"

	"corehours/internal/calendar"
	"corehours/scheduler/internal/plan"
)

// Policy decides which waiting jobs start.
type Policy uint8

// The policies.
const (
	FCFS Policy = iota
	EASY
	Conservative
	Slurm
)

type policy interface {
	// schedule is called once the events of a second are in.
	schedule(news)
}

func newPolicy(e *engine) policy {
	switch e.Policy {
	case FCFS:
		return fcfs{newInOrder(e)}
	case EASY:
		return easy{&backfill{engine: e, onePerPartition: true, resolution: 1}}
	case Conservative:
		return &conservative{engine: e}
	default:
		return newSlurm(e)
	}
}

// fcfs starts jobs in order, and none before its turn.
type fcfs struct{ *inOrder }

func (p fcfs) schedule(n news) {
	if n.arrived || n.freed {
		p.run(p.queue.live)
	}
}

// easy lets a job go early if that does not delay the first job waiting in any partition.
type easy struct{ *backfill }

func (p easy) schedule(n news) {
	if n.arrived || n.freed {
		p.run(p.queue.live, calendar.Forever)
	}
}

// conservative promises each job a start when it arrives, and lets a job go early only if that breaks no promise.
// Whenever something is freed, each of the first movingUp jobs in turn moves up as far as it can.
// Those behind them keep their promises, unless they can start at once.
type conservative struct {
	*engine
	wake calendar.Time // the first promise that lies ahead
}

// movingUp bounds the work of one pass: to move every job would cost the square of the queue, each time that one ends.
const movingUp = 200

func (p *conservative) schedule(n news) {
	all := n.freed || p.now == p.wake
	if !all && !n.arrived {
		return
	}
	for _, w := range p.queue.fresh {
		p.revokeBelow(w.tier)
	}
	wake, ahead := calendar.Forever, 0
	p.queue.sweep(func(w *waiter) bool {
		reconsider := w.hold.Parts == nil || all && (ahead < movingUp || p.mayStart(w))
		if reconsider && p.startOrPromise(w, ahead > 0) {
			return true
		}
		ahead++
		if w.hold.From > p.now {
			wake = min(wake, w.hold.From)
		}
		return true
	})
	if p.running == 0 {
		wake = calendar.Forever
		p.breakDeadlock()
	}
	if wake != p.wake {
		p.wake = wake
		p.set(timer{at: wake, kind: policyWakes})
	}
}

// mayStart reports whether a job's promise is due, or it fits now beside all the promises.
func (p *conservative) mayStart(w *waiter) bool {
	return w.hold.From <= p.now || p.view(w).FitsUntil(p.now.Add(w.length()), p.avoid)
}

func (p *conservative) startOrPromise(w *waiter, backfilled bool) bool {
	p.revoke(w)
	if p.startBesideHolds(w, backfilled) {
		return true
	}
	if p.couldPreempt(w) {
		if p.revokeBelow(w.tier); p.preemptBesideHolds(w) {
			return true
		}
	}
	w.hold, _ = p.view(w).Earliest(p.now, w.length(), calendar.Forever)
	p.plan.Add(w.hold)
	return false
}

func (p *conservative) revoke(w *waiter) {
	p.plan.Drop(w.hold)
	w.hold = plan.Hold{}
}

// revokeBelow takes back the promises to lower tiers, which bind no higher one. They are made anew when their turn comes.
func (p *conservative) revokeBelow(tier int) {
	for _, w := range slices.Backward(p.queue.list) {
		if w.tier >= tier {
			return
		} else if !w.gone {
			p.revoke(w)
		}
	}
}

// breakDeadlock is for promises that the allocator cannot keep, since the plan counts resources and knows nothing
// of --contiguous and the like. On an idle machine such jobs could keep each other out for ever.
func (p *conservative) breakDeadlock() {
	p.plan.DropAll()
	p.queue.sweep(func(w *waiter) bool {
		w.hold = plan.Hold{}
		return true
	})
	newInOrder(p.engine).run(p.queue.live)
}
