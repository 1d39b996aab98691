package pricing

import (
	"math"
	"slices"

	"corehours/internal/event"
	"corehours/internal/hostlist"
)

// resource is one of the things that a run's totals count.
type resource int

const (
	cpus resource = iota
	memory
	gpus
	shards
	mps
	resources
)

// amounts has a number for each resource.
type amounts [resources]int64

// unknown stands for an amount that no evidence gives.
const unknown = -1

var nothingKnown = amounts{unknown, unknown, unknown, unknown, unknown}

func totalsOf(run *event.Run) amounts {
	return amounts{run.Allocated.CPUs, run.Allocated.MemMiB, run.Allocated.GPUs, run.Shards, run.MPS}
}

func roomOf(h event.Hardware) amounts { return amounts{h.CPUs, h.MemMiB, h.GPUs, h.Shards, h.MPS} }

// findShares takes the best evidence of what a run held on each of its nodes. p.shares stays empty where there is none.
func (p *Pricer) findShares(run *event.Run) {
	p.shares = p.shares[:0]
	switch {
	case len(p.held) == 1:
		p.evidence = event.OneNode
	case run.Details != "" && p.takeDetails(run):
		p.evidence = event.FromDetails
	case p.holdsWholeNodes(run):
		p.evidence = event.WholeNodes
	case run.BatchStep == "" || !p.takeBatchStep(run):
		p.evidence = event.EvenShare
	case len(p.held) == 2:
		p.evidence = event.FromBatchStep
	default:
		p.evidence = event.BatchThenEven
	}
}

// hardware is that of a run's node as it started. It is zero while unknown.
func (p *Pricer) hardware(run *event.Run, i int) event.Hardware {
	if version := p.held[i].at(run.Held().From).version; version != nil {
		return version.Hardware
	}
	return event.Hardware{}
}

// holdsWholeNodes needs no further evidence, unless GPUs may be spread unevenly.
func (p *Pricer) holdsWholeNodes(run *event.Run) bool {
	var all event.Hardware
	for i := range p.held {
		h := p.hardware(run, i)
		if h.CPUs == 0 {
			return false
		}
		all.CPUs += h.CPUs
		all.GPUs += h.GPUs
	}
	return run.Allocated.CPUs == all.CPUs && (run.Allocated.GPUs == 0 || run.Allocated.GPUs == all.GPUs)
}

func (p *Pricer) takeDetails(run *event.Run) bool {
	byNode := map[string]event.Share{}
	for share := range run.Details.All() {
		names, _ := hostlist.Expand(share.NodeList)
		for _, name := range names {
			byNode[name] = share
		}
	}
	if len(byNode) != len(p.held) {
		return false
	}
	var sum amounts
	for i, n := range p.held {
		share, ok := byNode[n.name]
		if !ok {
			break
		}
		threads := max(1, p.hardware(run, i).ThreadsPerCPU)
		held := amounts{(share.CPUs + threads - 1) / threads, share.MemMiB, share.GPUs, unknown, unknown}
		for r := range shards {
			sum[r] += held[r]
		}
		p.shares = append(p.shares, held)
	}
	totals := totalsOf(run)
	addsUp := len(p.shares) == len(p.held) && sum[cpus] == totals[cpus]
	for _, r := range []resource{memory, gpus} {
		switch {
		case sum[r] == totals[r]:
		case r == memory && run.Unsure&event.MemRounded != 0 && max(sum[r]-totals[r], totals[r]-sum[r]) <= totals[r]/100:
		case totals[r] == 0, r == gpus && sum[r] == 0: // not accounted; or the job had ended, which blanks its GPUs
			p.forget(r)
		default:
			addsUp = false
		}
	}
	if !addsUp {
		p.shares = p.shares[:0]
	}
	return addsUp
}

func (p *Pricer) forget(r resource) {
	for i := range p.shares {
		p.shares[i][r] = unknown
	}
}

func (p *Pricer) takeBatchStep(run *event.Run) bool {
	var step event.Share
	for step = range run.BatchStep.All() {
		break
	}
	host := slices.IndexFunc(p.held, func(n *node) bool { return n.name == step.NodeList })
	if host < 0 {
		return false
	}
	others, totals := int64(len(p.held)-1), totalsOf(run)
	held := amounts{step.CPUs, step.MemMiB, step.GPUs, unknown, unknown}
	if held[cpus] < 1 || held[cpus]+others > totals[cpus] || held[gpus] > totals[gpus] {
		return false
	}
	if held[memory] == 0 || totals[memory] == 0 {
		held[memory] = unknown
	} else if held[memory]+others > totals[memory] {
		return false
	}
	for r := range shards {
		fits := held[r] == unknown || totals[r]-held[r] <= p.roomBeside(run, host, r)
		switch {
		case !fits && r == cpus:
			return false
		case !fits, held[r]*(others+1) == totals[r]: // an even share says the same, and keeps like nodes together
			held[r] = unknown
		}
	}
	for range p.held {
		p.shares = append(p.shares, nothingKnown)
	}
	p.shares[host] = held
	return true
}

// roomBeside is how much of a resource a run's nodes have, without one of them.
func (p *Pricer) roomBeside(run *event.Run, without int, r resource) (room int64) {
	for i := range p.held {
		h := p.hardware(run, i)
		switch {
		case i == without:
		case h.CPUs == 0, r == memory && !h.TracksMemory():
			return math.MaxInt64
		default:
			room += roomOf(h)[r]
		}
	}
	return room
}
