package engine

import (
	"cmp"
	"slices"

	"corehours/scheduler/internal/plan"
)

// waiter is a job's place in the queue. A job that names several partitions has one for each.
type waiter struct {
	job *job
	Choice
	gone bool

	tier     int
	priority int64
	arrival  int

	hold plan.Hold // its promise, under the conservative policy
}

func inQueueOrder(a, b *waiter) int {
	if a.tier != b.tier {
		return b.tier - a.tier
	}
	if a.priority != b.priority {
		return cmp.Compare(b.priority, a.priority)
	}
	return a.arrival - b.arrival
}

// queue holds the waiting jobs in order. Those that have left stay in the list until a sweep comes by.
type queue struct {
	list       []*waiter
	fresh      []*waiter // not yet ranked and put in the list
	live       int
	partitions []*Partition // all that have had a job
}

func (q *queue) add(w *waiter) {
	q.fresh = append(q.fresh, w)
	q.live++
	if w.Partition.waiting++; w.Partition.waiting == 1 && !slices.Contains(q.partitions, w.Partition) {
		q.partitions = append(q.partitions, w.Partition)
	}
}

func (q *queue) remove(w *waiter) {
	w.gone = true
	w.Partition.waiting--
	q.live--
}

// settle puts the jobs that arrived in their places, after giving each a priority.
func (q *queue) settle(rank func(*waiter)) {
	for _, w := range q.fresh {
		rank(w)
		at := len(q.list)
		if at > 0 && inQueueOrder(w, q.list[at-1]) < 0 {
			at, _ = slices.BinarySearchFunc(q.list, w, func(a, b *waiter) int { return cmp.Or(inQueueOrder(a, b), -1) })
		}
		q.list = slices.Insert(q.list, at, w)
	}
	q.fresh = q.fresh[:0]
}

// rerank gives every job a new priority.
func (q *queue) rerank(rank func(*waiter)) {
	q.list = slices.DeleteFunc(append(q.list, q.fresh...), func(w *waiter) bool { return w.gone })
	q.fresh = q.fresh[:0]
	for _, w := range q.list {
		rank(w)
	}
	slices.SortStableFunc(q.list, inQueueOrder)
}

// sweep visits the waiting jobs in order for as long as visit returns true. It costs only as much as it visits.
func (q *queue) sweep(visit func(*waiter) bool) {
	q.settle(func(*waiter) {})
	lastGone := -1
	for i, w := range q.list {
		more := w.gone || visit(w)
		if w.gone {
			lastGone = i
		}
		if !more {
			break
		}
	}
	first := lastGone + 1
	for i := lastGone; i >= 0; i-- {
		if !q.list[i].gone {
			first--
			q.list[first] = q.list[i]
		}
	}
	clear(q.list[:first])
	q.list = q.list[first:]
}
