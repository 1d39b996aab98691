package engine

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
	"corehours/scheduler/internal/plan"
)

// yields reports whether a partition's jobs give way to those of a higher tier.
func (e *engine) yields(p *Partition) bool {
	return e.Scheduling.PreemptType != cluster.PreemptNone &&
		(p.PreemptMode == cluster.PreemptCancel || p.PreemptMode == cluster.PreemptRequeue)
}

func (e *engine) outranks(w *waiter, j *job) bool {
	return j.run.Partition.PriorityTier < w.tier && e.yields(j.run.Partition)
}

// couldPreempt reports whether a job would fit, by the count, if all that it outranks were gone.
func (e *engine) couldPreempt(w *waiter) bool {
	if w.hopelessAt == e.freed || e.Scheduling.PreemptType == cluster.PreemptNone {
		return false
	}
	below := 0
	for tier, jobs := range e.preemptible {
		if tier < w.tier {
			below += jobs
		}
	}
	if below > 0 && e.view(w).FitsWith(func(node int) (more plan.Amount) {
		for _, j := range e.nodes[node].jobs {
			if e.outranks(w, j) {
				at := slices.IndexFunc(j.run.Shares, func(s alloc.Share) bool { return s.Node == node })
				more = more.Plus(partOf(&j.run.Shares[at]).Amount)
			}
		}
		return more
	}) {
		return true
	}
	if below > 0 {
		w.hopelessAt = e.freed
	}
	return false
}

// preempt makes room for a job outside avoid, and reports whether it started. If a victim has a grace time, it has yet to.
func (e *engine) preempt(w *waiter, avoid bitset.Set) bool {
	if !e.couldPreempt(w) {
		return false
	}
	victims, shares := e.fewestVictims(w, e.candidates(w, avoid), avoid)
	free := shares != nil
	for _, j := range victims {
		ends := e.now.Add(calendar.Seconds(j.run.Partition.GraceSeconds))
		switch {
		case ends == e.now:
			j.graced, j.fate = true, event.Preempted
			e.end(j)
			continue
		case ends < j.ends:
			j.graced = true
			e.endAt(j, ends, event.Preempted)
		}
		// The plan must know when the nodes come free, or backfill would go on giving the others to guests.
		e.follow(j, j.run.Shares, (*plan.Plan).Vacate)
		j.expected, free = min(j.expected, ends), false
		e.follow(j, j.run.Shares, (*plan.Plan).Occupy)
	}
	if free {
		e.start(w, shares, false)
	}
	return free
}

// candidates lists whom a job may preempt, in Slurm's order: the lowest tier first, then the fewest nodes.
// Those already in their grace time come before all, so that no others are picked in their place. Of equals, the youngest loses least.
func (e *engine) candidates(w *waiter, avoid bitset.Set) []*job {
	var jobs []*job
	exempt, soonest := calendar.Seconds(e.Scheduling.PreemptExemptSeconds), calendar.Forever
	for node := range w.Demand.Candidates.All() {
		for _, j := range e.nodes[node].jobs {
			switch {
			case avoid.Has(node) || !e.outranks(w, j):
			case j.began.Add(exempt) > e.now:
				soonest = min(soonest, j.began.Add(exempt))
			default:
				jobs = append(jobs, j)
			}
		}
	}
	if soonest != e.exemptionEnds {
		e.exemptionEnds = soonest
		e.set(timer{at: soonest, kind: waitExpires})
	}
	youngestFirst := e.Scheduling.Parameters.Has("preempt_youngest_first")
	key := func(j *job) (tier, nodes int) {
		switch {
		case j.graced:
			return -1, 0
		case youngestFirst:
			return 0, 0
		}
		return j.run.Partition.PriorityTier, len(j.run.Shares)
	}
	slices.SortFunc(jobs, func(a, b *job) int {
		tierA, nodesA := key(a)
		tierB, nodesB := key(b)
		return cmp.Or(tierA-tierB, nodesA-nodesB, cmp.Compare(b.began, a.began), b.arrival-a.arrival)
	})
	return slices.Compact(jobs)
}

// fewestVictims takes candidates away until the job can be placed, then spares each that it can do without.
// It leaves the machine as it found it.
func (e *engine) fewestVictims(w *waiter, candidates []*job, avoid bitset.Set) (victims []*job, shares []alloc.Share) {
	attempt := func() bool {
		if !e.view(w).Fits() {
			return false
		}
		found, ok := e.place(w, avoid)
		if ok {
			shares = found
		}
		return ok
	}
	lifted := 0
	for placed := false; !placed && lifted < len(candidates); lifted++ {
		e.release(candidates[lifted], candidates[lifted].run.Shares)
		placed = attempt()
	}
	for _, j := range slices.Backward(candidates[:lifted]) {
		if e.take(j, j.run.Shares); shareNode(shares, j.run.Shares) && !attempt() {
			e.release(j, j.run.Shares)
			victims = append(victims, j)
		}
	}
	for _, j := range victims {
		e.take(j, j.run.Shares)
	}
	return victims, shares
}

func shareNode(a, b []alloc.Share) bool {
	for i := range a {
		if slices.ContainsFunc(b, func(s alloc.Share) bool { return s.Node == a[i].Node }) {
			return true
		}
	}
	return false
}
