package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/scheduler/cluster"
)

// History is recorded runs, made ready to be submitted again.
type History struct {
	Jobs     []cluster.Submission
	Outcomes []Outcome // what really became of each
	Gaps     Gaps
}

// Gaps counts the jobs of which the records say too little.
type Gaps struct {
	NeverStarted int // left out, although they stood in the queue for a while
	CutShort     int // preempted, lost with a node or still running: they run only as long as they were seen to
	NoLimit      int // they get their partition's default time limit or, if they outlasted that, its longest
	NoRequest    int // without ReqTRES, what they were given stands in for what they asked
	Reserved     int // ran in a reservation, and now queue like any other
	Suspended    int // their suspension is left out
}

// Resubmit works out from a cluster's runs what each job asked for. The cluster is the one on which they ran.
func Resubmit(c *cluster.Cluster, runs []event.Run) *History {
	order := make([]*event.Run, len(runs))
	for i := range runs {
		order[i] = &runs[i]
	}
	slices.SortFunc(order, func(a, b *event.Run) int {
		return cmp.Or(len(a.JobIDRaw)-len(b.JobIDRaw), strings.Compare(a.JobIDRaw, b.JobIDRaw), cmp.Compare(a.Submit, b.Submit))
	})
	h, guess := &History{}, newGuesser(c)
	for len(order) > 0 {
		n := 1
		for n < len(order) && continues(order[n-1], order[n]) {
			n++
		}
		h.add(slices.DeleteFunc(order[:n], func(r *event.Run) bool { return !r.Started() }), guess)
		order = order[n:]
	}
	return h
}

// continues tells a job's next run from another job that got its id after the ids wrapped around.
func continues(before, after *event.Run) bool {
	const slack = 3600
	return before.JobIDRaw == after.JobIDRaw && after.Submit <= max(before.Submit, before.End).Add(slack)
}

// add makes one job of its runs. Its last attempt shows how long it takes.
func (h *History) add(runs []*event.Run, guess *guesser) {
	if len(runs) == 0 {
		h.Gaps.NeverStarted++
		return
	}
	attempt := len(runs) - 1
	for attempt > 0 && runs[attempt-1].State == event.Resizing {
		attempt--
	}
	first, last := runs[attempt], runs[len(runs)-1]
	// A job joins the queue once it is eligible: that is all that the records show of dependencies, holds and --begin.
	submit := min(max(runs[0].Submit, runs[0].Eligible), runs[0].Held().From)
	job := cluster.Submission{
		ID: first.JobID, Name: first.Name, User: first.User, Account: first.Account, QOS: first.QOS,
		Submit: int64(submit), LimitSeconds: int64(first.TimeLimit), MaxRSSKiB: last.MaxRSSKiB, Tasks: last.Tasks,
	}
	var givenUp int64 // node-seconds held beyond the last size
	for _, r := range runs[attempt:] {
		job.RunSeconds += int64(r.RunSeconds())
		job.CPUMillis += r.CPUMillis
		givenUp += int64(r.RunSeconds()) * (r.Allocated.Nodes - last.Allocated.Nodes)
	}
	// Several shrinks become one, at the time that leaves the job the same node-seconds.
	if fewer := first.Allocated.Nodes - last.Allocated.Nodes; fewer > 0 {
		job.ShrinkAfterSeconds, job.ShrinkToNodes = givenUp/fewer, int(last.Allocated.Nodes)
	}
	cutShort := last.Unfinished || slices.Contains([]event.State{event.Preempted, event.NodeFail, event.Requeued, event.Resizing}, last.State)
	if !cutShort {
		job.EndState = string(last.State)
	}
	job.Request = guess.request(first, last.State == event.Preempted || last.State == event.NodeFail)
	if p := guess.Partition(first.Partition); p != nil {
		job.AccountAdmitted, job.LimitAdmitted = !p.Admits(job.Account), p.MaxSeconds > 0 && job.LimitSeconds > p.MaxSeconds
		if job.LimitSeconds == 0 && p.DefaultSeconds > 0 && job.RunSeconds > p.DefaultSeconds { // so it did not have the default
			job.LimitSeconds = cmp.Or(p.MaxSeconds, cluster.Unlimited)
		}
	}
	outcome := Outcome{Submit: submit}
	for _, r := range runs {
		outcome.add(r)
	}
	h.Jobs, h.Outcomes = append(h.Jobs, job), append(h.Outcomes, outcome)
	h.Gaps.count(first, cutShort)
}

func (g *Gaps) count(run *event.Run, cutShort bool) {
	for counter, applies := range map[*int]bool{
		&g.CutShort: cutShort, &g.NoLimit: run.TimeLimit == 0, &g.NoRequest: run.Requested.CPUs == 0,
		&g.Reserved: run.Reservation != "", &g.Suspended: run.Suspended > 0,
	} {
		if applies {
			*counter++
		}
	}
}

// ReleaseFinishedNodes returns the jobs as they would be if each gave back its nodes as they finished, and how many that changes.
// sacct does not say when a node finished, so this is the most that could be gained: a job's unused CPU time
// is all put down to its other nodes having finished while the first worked on.
func (h *History) ReleaseFinishedNodes() (jobs []cluster.Submission, changed int) {
	const worthwhile = 600 // seconds
	jobs = slices.Clone(h.Jobs)
	for i := range jobs {
		job, ran := &jobs[i], &h.Outcomes[i]
		if ran.Nodes < 2 || ran.CPUs == 0 || job.CPUMillis == 0 || job.ShrinkAfterSeconds > 0 {
			continue
		}
		nodeSeconds := job.CPUMillis / 1000 * int64(ran.Nodes) / int64(ran.CPUs)
		others := max(1, (nodeSeconds-job.RunSeconds)/int64(ran.Nodes-1))
		// Even a busy job loses some time to waiting for disks and messages, which no shrinking would win back.
		if idle := job.RunSeconds - others; idle >= worthwhile && 4*idle >= job.RunSeconds {
			job.ShrinkAfterSeconds, job.ShrinkToNodes = others, 1
			changed++
		}
	}
	return jobs, changed
}
