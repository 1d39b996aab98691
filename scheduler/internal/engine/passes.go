package engine

import (
	"slices"

	"corehours/internal/calendar"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
	"corehours/scheduler/internal/plan"
)

func (e *engine) view(w *waiter) *plan.View {
	if w.view == nil {
		w.view = e.plan.View(w.Demand)
		e.views++
	}
	return w.view
}

func (e *engine) place(w *waiter, avoid bitset.Set) ([]alloc.Share, bool) {
	return w.Place(avoid, e.now < e.patientUntil(w.job))
}

// inOrder starts jobs from the head of the queue. When one must wait, its partition's nodes are kept from those behind it.
type inOrder struct {
	*engine
	withheld bitset.Set
}

func newInOrder(e *engine) *inOrder { return &inOrder{e, bitset.New(len(e.nodes))} }

// run tries at most depth jobs.
func (p *inOrder) run(depth int) {
	p.pass++
	clear(p.withheld)
	p.queue.sweep(func(w *waiter) bool {
		if w.Partition.blocked == p.pass {
			return true
		}
		depth--
		view := p.view(w)
		if view.Fits() {
			if shares, ok := p.place(w, p.withheld); ok {
				p.start(w, shares, false)
				return depth > 0
			}
		}
		// A job that waits for a node to be repaired holds nobody up.
		if p.preempt(w, p.withheld) || !view.Possible() {
			return depth > 0
		}
		return p.block(w.Partition) && depth > 0
	})
}

// block reports whether any partition that has jobs is still open.
func (p *inOrder) block(full *Partition) (open bool) {
	p.withheld.Join(full.Scope)
	for _, other := range p.queue.partitions {
		if p.withheld.Covers(other.Scope) {
			other.blocked = p.pass
		} else if other.waiting > 0 {
			open = true
		}
	}
	return open
}

// backfill goes through the queue with a new plan. Each job starts if it leaves the holds of those before it untouched,
// and may otherwise get a hold of its own.
type backfill struct {
	*engine
	onePerPartition       bool          // only the first job to wait in each partition gets a hold
	wholeNodes            bool          // a hold takes whole nodes
	resolution            calendar.Time // holds are rounded down to multiples of this
	perUser, perPartition int           // how many jobs of each are tried; zero for all

	// Finding a hold is dear, and matters only if a later job would otherwise start. So holds are owed until then.
	owed    []*waiter
	paid    int
	horizon calendar.Time
}

// run tries at most depth jobs, and holds nothing for a job that could not start by the horizon.
func (b *backfill) run(depth int, horizon calendar.Time) {
	b.pass++
	pass, ahead := b.pass, false
	b.owed, b.paid, b.horizon = b.owed[:0], 0, horizon
	withinQuota := b.quota()
	b.queue.sweep(func(w *waiter) bool {
		if withinQuota != nil && !withinQuota(w) {
			return true
		}
		if !b.try(w, ahead) {
			ahead = true
			if !b.onePerPartition || w.Partition.blocked != pass && b.view(w).Possible() {
				w.Partition.blocked = pass
				b.owed = append(b.owed, w)
			}
		}
		depth--
		return depth > 0 && !b.full()
	})
	b.plan.DropAll()
}

// full reports whether no job whatever could start, which spares the rest of a long queue.
func (e *engine) full() bool {
	return e.meter.idle+e.meter.stranded == 0 && e.Scheduling.PreemptType == cluster.PreemptNone
}

// quota returns a count of the jobs tried for each user and partition, or nil if there is no limit.
func (b *backfill) quota() func(*waiter) bool {
	if b.perUser <= 0 && b.perPartition <= 0 {
		return nil
	}
	users, partitions := map[string]int{}, map[*Partition]int{}
	return func(w *waiter) bool {
		user := w.job.UserName()
		if b.perUser > 0 && users[user] >= b.perUser || b.perPartition > 0 && partitions[w.Partition] >= b.perPartition {
			return false
		}
		users[user]++
		partitions[w.Partition]++
		return true
	}
}

func (b *backfill) try(w *waiter, backfilled bool) bool {
	if w.failedPass == b.pass && w.length() >= w.failedLength {
		return false
	}
	view, until := b.view(w), b.now.Add(w.length())
	fits := view.Fits()
	failed := calendar.Seconds(0)
	if fits {
		failed = w.length()
		for batch := 1; fits && b.paid < len(b.owed); batch *= 2 {
			if fits = view.FitsUntil(until, b.avoid); fits {
				b.pay(batch)
			}
		}
	}
	if fits && b.startBesideHolds(w, backfilled) {
		return true
	}
	if b.couldPreempt(w) {
		failed = w.length()
		b.pay(len(b.owed))
		if b.preemptBesideHolds(w) {
			return true
		}
	}
	if b.now >= b.patientUntil(w.job) {
		w.failedPass, w.failedLength = b.pass, failed
	}
	return false
}

// pay makes the next few holds that are owed.
func (b *backfill) pay(count int) {
	due := b.owed[b.paid:min(len(b.owed), b.paid+count)]
	b.paid += len(due)
	for _, w := range due {
		if w.gone {
			continue
		}
		hold, ok := b.view(w).Earliest(b.now, w.length(), b.horizon)
		if !ok {
			continue
		}
		hold.From -= hold.From % b.resolution
		hold.Until -= hold.Until % b.resolution
		if b.wholeNodes && len(b.nodes) > 1 {
			for i, part := range hold.Parts {
				hold.Parts[i].Amount = b.plan.Capacity(part.Node)
			}
		}
		b.plan.Add(hold)
	}
}

// startBesideHolds starts a job if the allocator finds it a place that no hold needs before the job's limit.
func (e *engine) startBesideHolds(w *waiter, backfilled bool) bool {
	until := e.now.Add(w.length())
	clear(e.avoid)
	if !e.view(w).FitsUntil(until, e.avoid) {
		return false
	}
	for {
		shares, ok := e.place(w, e.avoid)
		if !ok {
			return false
		}
		// The allocator sees all that is free on a node, and may take more of it than the holds leave.
		greedy := slices.IndexFunc(shares, func(s alloc.Share) bool { return !e.plan.Room(s.Node, until).Covers(partOf(&s).Amount) })
		if greedy < 0 {
			e.start(w, shares, backfilled)
			return true
		}
		if e.avoid.Has(shares[greedy].Node) {
			return false
		}
		e.avoid.Put(shares[greedy].Node, true)
	}
}

func (e *engine) preemptBesideHolds(w *waiter) bool {
	clear(e.avoid)
	e.plan.Claimed(e.now.Add(w.length()), e.avoid)
	return e.preempt(w, e.avoid)
}
