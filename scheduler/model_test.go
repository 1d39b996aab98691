package scheduler_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// The policies on a flat pool are compared, start for start, with textbook versions that share no code with them.

type busy struct {
	job          int
	end, limitAt int64
}

// bareLoop is FCFS or EASY with nothing but a count of free processors. Jobs must be in order of submission.
func bareLoop(jobs []cluster.Submission, free int, easy bool) []int64 {
	starts := make([]int64, len(jobs))
	var queue []int
	var running []busy // by limitAt
	size := func(j int) int { return jobs[j].Request.Tasks }
	for next, nextEnd := 0, int64(1<<62); next < len(jobs) || len(queue) > 0; {
		now := nextEnd
		if next < len(jobs) {
			now = min(now, jobs[next].Submit)
		}
		if now == nextEnd {
			nextEnd = 1 << 62
			running = slices.DeleteFunc(running, func(r busy) bool {
				if r.end == now {
					free += size(r.job)
				} else {
					nextEnd = min(nextEnd, r.end)
				}
				return r.end == now
			})
		}
		for ; next < len(jobs) && jobs[next].Submit == now; next++ {
			queue = append(queue, next)
		}
		start := func(j int) {
			r := busy{j, now + min(jobs[j].RunSeconds, jobs[j].LimitSeconds), now + jobs[j].LimitSeconds}
			at, _ := slices.BinarySearchFunc(running, r, func(a, b busy) int { return int(a.limitAt - b.limitAt) })
			running, free, starts[j], nextEnd = slices.Insert(running, at, r), free-size(j), now, min(nextEnd, r.end)
		}
		for ; len(queue) > 0 && size(queue[0]) <= free; queue = queue[1:] {
			start(queue[0])
		}
		if !easy || len(queue) < 2 || free == 0 {
			continue
		}
		shadow, extra := now, free-size(queue[0])
		for i := 0; i < len(running) && (extra < 0 || running[i].limitAt == shadow); i++ {
			shadow, extra = running[i].limitAt, extra+size(running[i].job)
		}
		queue = slices.DeleteFunc(queue, func(j int) bool {
			late := now+jobs[j].LimitSeconds > shadow
			if size(j) > free || late && size(j) > extra {
				return false
			}
			if start(j); late {
				extra -= size(j)
			}
			return true
		})
	}
	return starts
}

// bareConservative books processors second by second, and returns each job's start and the start first promised to it.
func bareConservative(jobs []cluster.Submission, processors int) (starts, promised []int64) {
	origin := jobs[0].Submit
	booked := make([]int, 100*len(jobs))
	book := func(from, until int64, by int) {
		for t := from; t < until; t++ {
			booked[t-origin] += by
		}
	}
	starts, promised = make([]int64, len(jobs)), make([]int64, len(jobs))
	started := make([]bool, len(jobs))
	for now := origin; slices.Contains(started, false); now++ {
		moveUp := false
		for j, job := range jobs {
			if started[j] && starts[j]+min(job.RunSeconds, job.LimitSeconds) == now {
				book(now, starts[j]+job.LimitSeconds, -job.Request.Tasks)
				moveUp = true
			}
			moveUp = moveUp || !started[j] && starts[j] == now
		}
		for j, job := range jobs {
			if started[j] || job.Submit > now || job.Submit < now && !moveUp {
				continue
			}
			if job.Submit < now {
				book(starts[j], starts[j]+job.LimitSeconds, -job.Request.Tasks)
			}
			at := now
			for slices.Max(booked[at-origin:][:job.LimitSeconds])+job.Request.Tasks > processors {
				at++
			}
			book(at, at+job.LimitSeconds, job.Request.Tasks)
			if starts[j], started[j] = at, at == now; job.Submit == now {
				promised[j] = at
			}
		}
	}
	return starts, promised
}

func randomTrace(seed uint64, count, processors int) []cluster.Submission {
	random := rand.New(rand.NewPCG(seed, 0))
	jobs, at := make([]cluster.Submission, count), int64(cluster.DefaultOrigin)
	for i := range jobs {
		at += random.Int64N(8)
		jobs[i] = cluster.Submission{
			ID: strconv.Itoa(i + 1), Submit: at, RunSeconds: 1 + random.Int64N(40), LimitSeconds: 1 + random.Int64N(80),
			Request: &cluster.Request{Tasks: 1 + random.IntN(1+random.IntN(processors))},
		}
	}
	return jobs
}

func onPool(t testing.TB, policy scheduler.Policy, processors int, jobs []cluster.Submission) (starts []int64) {
	t.Helper()
	result, err := scheduler.Simulation{Cluster: scheduler.Pool(processors), Flat: true, Policy: policy}.Run(t.Context(), jobs)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range result.Outcomes {
		starts = append(starts, int64(o.Start))
	}
	return starts
}

func TestPoliciesMatchTheTextbook(t *testing.T) {
	const processors = 16
	for seed := range uint64(60) {
		jobs := randomTrace(seed, 80, processors)
		conservative, promised := bareConservative(jobs, processors)
		for policy, want := range map[scheduler.Policy][]int64{
			scheduler.FCFS: bareLoop(jobs, processors, false), scheduler.EASY: bareLoop(jobs, processors, true), scheduler.Conservative: conservative,
		} {
			for j, start := range onPool(t, policy, processors, jobs) {
				if start != want[j] {
					t.Fatalf("seed %d, %s: job %d starts %+d s from the model's time", seed, policy, j+1, start-want[j])
				}
				if policy == scheduler.Conservative && start > promised[j] {
					t.Fatalf("seed %d: job %d starts after its promise", seed, j+1)
				}
			}
		}
	}
}

// Until a job ends, nothing that the scheduler does may depend on how long it will run.
func TestRunTimesAreNotSeen(t *testing.T) {
	for _, policy := range policies {
		for seed := range uint64(40) {
			jobs := randomTrace(seed, 60, 16)
			jobs[20].RunSeconds, jobs[20].LimitSeconds = 30, 80
			before := onPool(t, policy, 16, jobs)
			jobs[20].RunSeconds = 80
			for j, start := range onPool(t, policy, 16, jobs) {
				if min(start, before[j]) < before[20]+30 && start != before[j] {
					t.Fatalf("seed %d, %s: job %d moved before the run time of job 21 could be known", seed, policy, j+1)
				}
			}
		}
	}
}

var policies = []scheduler.Policy{scheduler.FCFS, scheduler.EASY, scheduler.Conservative, scheduler.Slurm}
