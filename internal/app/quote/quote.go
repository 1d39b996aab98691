// Package quote says where a job would land, why, what it would cost, and what change would help.
package quote

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/pricing"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

// Desk is all that a quote depends on besides the request.
type Desk struct {
	State       *alloc.State
	StateIsReal bool // the running jobs were given
	ClusterName string
	Policy      *pricing.Policy
	Pricer      *pricing.Pricer
	Now         calendar.Time

	// Balance returns what a group has left, and is nil where there are no books to ask.
	Balance func(q calendar.Quarter, group string, pool event.Pool) event.Amount

	running []runningJob
}

// Outcome is what Slurm would do with a job now.
type Outcome string

// The outcomes.
const (
	Started  Outcome = "started"
	Pending  Outcome = "pending"
	Rejected Outcome = "rejected"
)

// Quote is the whole answer. Its JSON form is an interface for scripts.
type Quote struct {
	Outcome   Outcome  `json:"outcome"`
	Reason    string   `json:"reason,omitempty"` // why it does not start
	Partition string   `json:"partition,omitempty"`
	Nodes     []Node   `json:"nodes"`
	NumCPUs   int      `json:"num_cpus"`           // as Slurm accounts them
	Preempts  []string `json:"preempts,omitempty"` // the running jobs that make way for it

	Sizing      []string     `json:"sizing,omitempty"` // why it gets this much
	Choice      []string     `json:"choice,omitempty"` // why on these nodes
	PassedOver  []PassedOver `json:"passed_over,omitempty"`
	Price       *Price       `json:"price,omitempty"`
	Advice      []Advice     `json:"advice,omitempty"`
	NotModelled []string     `json:"not_modelled,omitempty"`

	stateIsReal bool
}

// Node is the job's share of one node.
type Node struct {
	Name   string `json:"name"`
	CPUs   int    `json:"cpus"` // the threads of its cores
	CPUIDs string `json:"cpu_ids"`
	CPUSet string `json:"cpuset"`
	MemMiB int64  `json:"mem_mb"`
	GPUs   int    `json:"gpus"`
	GPUIDs string `json:"gpu_ids,omitempty"`

	sockets []string // a letter for each core
}

// trial is one request, placed in one partition.
type trial struct {
	request   cluster.Request // with that partition alone
	outcome   Outcome
	refusal   string
	job       *alloc.Job      // nil if it can never run
	placement alloc.Placement // where it starts or, while it must wait, where it would on the empty cluster
	price     *Price
}

// Quote answers a request.
func (d *Desk) Quote(r cluster.Request) Quote {
	t := d.try(r)
	var victims []string
	for _, in := range d.inEachPartition(r) {
		if t.outcome != Pending {
			break
		}
		if d, victims = d.preempting(d.tryIn(in)); len(victims) > 0 {
			t = d.tryIn(in)
		}
	}
	q := Quote{Preempts: victims, Outcome: t.outcome, Reason: t.refusal, Nodes: []Node{}, Price: t.price, stateIsReal: d.StateIsReal}
	q.NotModelled = slices.Concat(r.Unmodelled, d.State.Cluster().Unmodelled)
	if p := d.State.Cluster().Partition(t.request.Partition); p != nil {
		q.Partition, q.NotModelled = p.Name, append(q.NotModelled, p.Unmodelled...)
	}
	if t.outcome == Pending && d.State.Cluster().Scheduling.PreemptType == cluster.PreemptByQOS {
		q.NotModelled = append(q.NotModelled, "PreemptType=preempt/qos")
	}
	if t.job != nil {
		e := d.State.Explain(t.job, startOptions(r))
		for _, share := range e.Placement {
			q.Nodes, q.NumCPUs = append(q.Nodes, d.node(share)), q.NumCPUs+share.CPUs
		}
		q.Sizing, q.PassedOver = d.sizing(t, e), d.passedOver(e)
		if t.outcome == Started {
			if q.Choice = d.choice(t, e); len(victims) > 0 {
				q.Choice = append([]string{fmt.Sprintf("It preempts %s of a lower tier, after any grace time: %.200s. Slurm may pick others.",
					words.Count(len(victims), "job"), strings.Join(victims, ", "))}, q.Choice...)
			}
		} else {
			q.Reason = d.whyPending(t, e)
		}
		d.addBalances(q.Price)
	}
	q.Advice = d.advise(t)
	return q
}

func startOptions(r cluster.Request) alloc.Options {
	return alloc.Options{AnySwitches: r.SwitchWaitSeconds < 0}
}

// inEachPartition returns the request in each of its partitions, by tier. One that does not exist is first, as it fails them all.
func (d *Desk) inEachPartition(r cluster.Request) (each []cluster.Request) {
	tier := func(name string) int {
		return cmp.Or(d.State.Cluster().Partition(name), &cluster.Partition{PriorityTier: math.MaxInt}).PriorityTier
	}
	names := strings.Split(r.Partition, ",")
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(tier(b), tier(a)) })
	for _, r.Partition = range names {
		each = append(each, r)
	}
	return each
}

// try places a request in the first of its partitions where it starts, or else where it can wait.
func (d *Desk) try(r cluster.Request) (best trial) {
	for _, in := range d.inEachPartition(r) {
		t := d.tryIn(in)
		if t.outcome == Started || d.State.Cluster().Partition(in.Partition) == nil {
			return t
		}
		if best.outcome == "" || best.job == nil && (t.job != nil || t.outcome == Pending) {
			best = t
		}
	}
	return best
}

func (d *Desk) tryIn(r cluster.Request) trial {
	t := trial{request: r, outcome: Started}
	var err error
	if t.job, err = d.State.Prepare(r); err != nil {
		t.outcome, t.refusal = Rejected, err.Error()
		if refusal, ok := errors.AsType[*alloc.Refusal](err); ok && refusal.Queued {
			t.outcome = Pending
		}
		return t
	}
	var starts bool
	if t.placement, starts = d.State.Place(t.job, startOptions(r)); !starts {
		t.outcome = Pending
		t.placement, _ = d.State.Empty().Place(t.job, alloc.Options{AnySwitches: true})
	}
	t.price = d.price(t)
	return t
}

// total adds up a trial's shares.
func (t trial) total() (sum alloc.Share) {
	for _, s := range t.placement {
		sum.Cores, sum.CPUs, sum.MemMiB, sum.GPUs = sum.Cores+s.Cores, sum.CPUs+s.CPUs, sum.MemMiB+s.MemMiB, sum.GPUs+s.GPUs
	}
	return sum
}

// The letters of a map of cores.
const (
	markJob      = '#'
	markOthers   = 'x'
	markFree     = '.'
	markReserved = '-'
)

func (d *Desk) node(share alloc.Share) Node {
	n := &d.State.Cluster().Nodes[share.Node]
	ids := share.CPUIDs(n)
	node := Node{
		Name: n.Name, CPUs: len(ids), CPUIDs: ids.String(), CPUSet: share.CPUSet(n).String(),
		MemMiB: share.MemMiB, GPUs: share.GPUs, GPUIDs: share.GPUIDs().String(),
	}
	marks := slices.Repeat([]byte{markReserved}, n.Cores())
	mark := func(cores cluster.IDs, letter byte) {
		for _, core := range cores {
			marks[core] = letter
		}
	}
	mark(d.State.UsableCores(share.Node), markOthers)
	mark(d.State.FreeCores(share.Node), markFree)
	mark(share.CoreIDs(), markJob)
	for socket := range slices.Chunk(marks, n.CoresPerSocket) {
		node.sockets = append(node.sockets, string(socket))
	}
	return node
}
