// Package scheduler runs workloads through a model of Slurm's scheduler, and replays recorded history.
// A simulation is deterministic, and emits the same events as an import.
package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/engine"
	"corehours/scheduler/internal/machine"
)

// Policy decides which waiting jobs start.
type Policy string

// The policies.
const (
	FCFS         Policy = "fcfs"         // strictly in order
	EASY         Policy = "easy"         // a job may go early unless that delays the first in the queue
	Conservative Policy = "conservative" // a job may go early unless that delays any other
	Slurm        Policy = "slurm"        // as slurm.conf says
)

var policies = map[Policy]engine.Policy{FCFS: engine.FCFS, EASY: engine.EASY, Conservative: engine.Conservative, Slurm: engine.Slurm}

// Simulation is a cluster, its policy and what befalls its nodes.
type Simulation struct {
	Cluster *cluster.Cluster
	// Flat only counts processors: they are all alike, and memory, GPUs and nodes mean nothing. Cluster must come from Pool.
	Flat   bool
	Policy Policy

	Outages      []event.Outage
	Associations []event.Association // the account tree, for fair share

	// Window is the time over which load is measured. If it is empty, that is from the first submission to the last end.
	Window calendar.Span

	Events   event.Sink     // optional: receives outages, then each run as it ends
	Progress func(done int) // optional: told now and then how many jobs are over
}

// MaxProcessors is the size of the largest flat pool.
const MaxProcessors = 1 << 30

// Pool describes a flat machine as one node.
func Pool(processors int) *cluster.Cluster {
	const name = "pool"
	return &cluster.Cluster{
		Name:       name,
		Nodes:      []cluster.Node{{Name: name, Sockets: 1, CoresPerSocket: processors, ThreadsPerCore: 1, CPUs: processors, MemoryMiB: 1}},
		Partitions: []cluster.Partition{{Name: name, Nodes: []string{name}, Default: true}},
		Scheduling: cluster.DefaultScheduling(),
	}
}

// Result is what came of a simulation.
type Result struct {
	Outcomes []Outcome // one for each job, in the workload's order
	Load     Load
	Warnings []string // what the simulation could not follow
}

// Run schedules the jobs, which need not be in order.
func (s Simulation) Run(ctx context.Context, jobs []cluster.Submission) (*Result, error) {
	policy, known := policies[s.Policy]
	if !known {
		return nil, fmt.Errorf("there is no policy %q", s.Policy)
	}
	m, err := s.machine()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := newRecorder(s, jobs, stop)
	order := bySubmitTime(jobs)
	if s.Window.Length() == 0 && len(jobs) > 0 {
		s.Window = calendar.Span{From: calendar.Time(jobs[order[0]].Submit), Until: calendar.Forever}
	}
	load, err := engine.Simulate(ctx, engine.Config{
		Machine: m, Policy: policy, Scheduling: s.Cluster.Scheduling, Associations: s.Associations,
		Outages: r.outages(), Window: s.Window, Jobs: jobs, Order: order, Ran: r.ran, Refused: r.refused,
	})
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return &Result{Outcomes: r.outcomes, Load: Load(load), Warnings: append(r.warnings, s.unmodelled(jobs)...)}, nil
}

func (s Simulation) machine() (engine.Machine, error) {
	if s.Flat && s.Cluster.Nodes[0].CPUs > MaxProcessors {
		return nil, fmt.Errorf("a pool may have at most %d processors", MaxProcessors)
	} else if s.Flat {
		return machine.NewPool(s.Cluster), nil
	}
	return machine.NewNodes(s.Cluster)
}

func bySubmitTime(jobs []cluster.Submission) []int32 {
	order := make([]int32, len(jobs))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(jobs[a].Submit, jobs[b].Submit), int(a-b)) })
	return order
}
