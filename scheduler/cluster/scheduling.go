package cluster

import (
	"strconv"
	"strings"
)

// Scheduling holds the settings that decide when jobs start. Reading slurm.conf fills in Slurm's defaults.
type Scheduling struct {
	Backfill   bool       // SchedulerType=sched/backfill
	Parameters Parameters // SchedulerParameters
	Priority   Priority

	PreemptType          PreemptType
	PreemptMode          PreemptMode
	PreemptExemptSeconds int64
	JobRequeue           bool  // batch jobs may be requeued unless they say otherwise
	OverTimeSeconds      int64 // OverTimeLimit
}

// DefaultScheduling returns what Slurm does when slurm.conf is silent.
func DefaultScheduling() Scheduling {
	const week = 7 * 86400
	return Scheduling{
		Backfill:   true,
		JobRequeue: true,
		Priority:   Priority{MaxAgeSeconds: week, HalfLifeSeconds: week, CalcPeriodSeconds: 300},
	}
}

// Parameters is a list of options such as bf_continue or bf_window=2880, as written.
type Parameters []string

// Lookup returns an option's value, which is empty for a bare word. Letter case does not matter.
func (p Parameters) Lookup(name string) (value string, found bool) {
	for _, option := range p {
		key, value, _ := strings.Cut(option, "=")
		if strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Has reports whether an option is given.
func (p Parameters) Has(name string) bool {
	_, found := p.Lookup(name)
	return found
}

// Int returns an option's number, or the fallback if it has none, as Slurm does.
func (p Parameters) Int(name string, fallback int64) int64 {
	value, _ := p.Lookup(name)
	n, err := strconv.ParseInt(value, 10, 64)
	if err == nil {
		return n
	}
	return fallback
}

// Priority holds the Priority settings of slurm.conf.
type Priority struct {
	Multifactor bool // otherwise jobs go in the order of submission
	Flags       Parameters
	FavorSmall  bool

	WeightAge, WeightAssoc, WeightFairshare, WeightJobSize, WeightPartition, WeightQOS int64
	WeightTRES                                                                         Parameters

	MaxAgeSeconds, HalfLifeSeconds, CalcPeriodSeconds int64
}

// PreemptType says what decides who may preempt whom.
type PreemptType uint8

// The values of PreemptType.
const (
	PreemptNone PreemptType = iota
	PreemptByPartition
	PreemptByQOS
)

// PreemptMode says what happens to a preempted job.
type PreemptMode uint8

// The values of PreemptMode.
const (
	PreemptOff PreemptMode = iota
	PreemptCancel
	PreemptRequeue
	PreemptSuspend
)
