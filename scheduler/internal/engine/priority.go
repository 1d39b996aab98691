package engine

import (
	"corehours/internal/calendar"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/fairtree"
)

// priority is Slurm's multifactor priority. Like Slurm's, it is brought up to date only once in each PriorityCalcPeriod.
// A nil priority leaves all jobs equal.
type priority struct {
	cluster.Priority
	now, updated calendar.Time
	period       calendar.Time
	stale        bool // the queue has not been ranked since the update

	tree *fairtree.Tree // nil where fair share has no weight
}

func newPriority(e *engine) *priority {
	settings := e.Scheduling.Priority
	if !settings.Multifactor {
		return nil
	}
	p := &priority{Priority: settings, period: calendar.Time(max(1, settings.CalcPeriodSeconds))}
	if p.WeightFairshare > 0 {
		p.tree = fairtree.New(e.Associations, calendar.Seconds(p.HalfLifeSeconds))
	}
	return p
}

func (p *priority) advance(now calendar.Time) {
	if p == nil {
		return
	}
	p.now = now
	if tick := now - now%p.period; tick > p.updated {
		p.updated, p.stale = tick, true
		if p.tree != nil {
			p.tree.Decay(tick)
		}
	}
}

// use starts or, with a sign of -1, stops counting a job's CPUs against its user's share.
func (p *priority) use(j *job, shares []alloc.Share, sign int) {
	if p == nil || p.tree == nil {
		return
	}
	cpus := 0
	for i := range shares {
		cpus += shares[i].CPUs
	}
	p.member(j).Use(p.now, float64(sign*cpus))
}

func (p *priority) member(j *job) *fairtree.Member {
	if j.member == nil {
		j.member = p.tree.User(j.AccountName(), j.UserName())
	}
	return j.member
}

// rank sets a waiting job's priority. Each term is converted so that no processor fuses it with the sum and rounds otherwise.
func (p *priority) rank(w *waiter) {
	age := 1.0
	if waited := int64(max(0, p.updated.Sub(w.job.eligible))); waited < p.MaxAgeSeconds {
		age = float64(waited) / float64(p.MaxAgeSeconds)
	}
	sum := float64(float64(p.WeightAge)*age) + w.Standing
	if p.tree != nil {
		sum += float64(float64(p.WeightFairshare) * p.tree.Factor(p.member(w.job)))
	}
	w.priority = max(1, int64(sum)-int64(w.job.Request.Nice))
}

// order brings the queue's order up to date.
func (p *priority) order(q *queue) {
	switch {
	case p == nil:
	case q.live == 1:
		p.stale = true // a job alone needs no rank until another comes
	case p.stale:
		q.rerank(p.rank)
		p.stale = false
	default:
		q.settle(p.rank)
	}
}
