package quote

import (
	"slices"

	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

// runningJob is one that the desk's state holds.
type runningJob struct {
	id, partition string
	shares        alloc.Placement
}

// preempting returns a desk without the jobs that a waiting one would preempt, and their ids. It returns none if that would not start it.
func (d *Desk) preempting(t trial) (_ *Desk, victims []string) {
	c := d.State.Cluster()
	if t.outcome != Pending || t.job == nil || c.Scheduling.PreemptType != cluster.PreemptByPartition {
		return d, nil
	}
	after := *d
	after.State = d.State.Clone()
	var lifted []runningJob
	for _, j := range d.running {
		if p := c.Partition(j.partition); p != nil && p.PriorityTier < t.job.Partition.PriorityTier &&
			(p.PreemptMode == cluster.PreemptCancel || p.PreemptMode == cluster.PreemptRequeue) {
			after.State.Release(j.shares)
			lifted = append(lifted, j)
		}
	}
	placement, ok := after.State.Place(t.job, startOptions(t.request))
	if !ok {
		return d, nil
	}
	// Each job that it can do without is spared.
	for _, j := range lifted {
		after.State.Take(j.shares)
		inTheWay := slices.ContainsFunc(j.shares, func(held alloc.Share) bool {
			return slices.ContainsFunc(placement, func(s alloc.Share) bool { return s.Node == held.Node })
		})
		if !inTheWay {
			continue
		}
		if other, ok := after.State.Place(t.job, startOptions(t.request)); ok {
			placement = other
		} else {
			after.State.Release(j.shares)
			victims = append(victims, j.id)
		}
	}
	return &after, victims
}
