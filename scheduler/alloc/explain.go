package alloc

import (
	"math/bits"
	"slices"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// Explanation is a placement, or the lack of one, with the reasons.
type Explanation struct {
	Placement   Placement // nil if the job must wait
	Strategy    Strategy
	Adjustments []string  // what Slurm's defaults and limits made of the request
	Verdicts    []Verdict // one for each node
	Leaves      []string  // the leaf switches over the chosen nodes

	// WaitsForSwitches is set where the job would start now but for --switches.
	WaitsForSwitches bool
}

// Verdict says what became of one node.
type Verdict struct {
	Cause Cause
	CPUs  int // that it offered
	GPUs  int
}

// Cause is why a node was chosen or passed over.
type Cause uint8

// The causes, in the order in which they are tested.
const (
	// The node could never be part of the job.
	OutsidePartition Cause = iota
	Excluded
	LacksFeatures
	TooFewGPUs
	TooFewCPUs
	TooLittleMemory

	// The node has no room now.
	OutOfService
	SetAside
	NotIdle
	CoresInUse
	GPUsInUse
	MemoryInUse
	PartitionAtLimit

	// The node has room.
	NotEnough   // but the job cannot start
	OtherChoice // but not the member of the matching-or that the job got
	Heavier     // than every chosen node
	FewerGPUs   // free than the chosen nodes
	OtherRun    // it lies in a run of neighbours that fits less well
	LooserFit   // it has more room than the chosen node of its run
	OtherSwitch // its leaf fits less well or is farther away
	MoreLoaded  // than the chosen nodes
	NotReached  // the job was complete without it
	Chosen
)

// Explain places a job as Place does, and gives a verdict on every node.
func (s *State) Explain(j *Job, o Options) Explanation {
	e := Explanation{Strategy: j.strategy, Adjustments: slices.Clone(j.adjustments), Verdicts: make([]Verdict, len(s.sites))}
	for node := range e.Verdicts {
		e.Verdicts[node] = s.judge(j, node, o.Avoid)
	}
	s.search.thorough = true
	defer func() { s.search.thorough = false }()
	e.Placement, _ = s.Place(j, o)
	// A trial leaves its own offers behind, so search once more without one.
	if o.AnySwitches = true; e.Placement == nil {
		e.WaitsForSwitches = s.Fits(j, o)
	} else if s.search.choose(s.search.nodes, o) {
		s.search.explainChoice(&e)
	}
	return e
}

// judge says why a node has no room for a job, or else what it offers.
func (s *State) judge(j *Job, node int, avoid bitset.Set) Verdict {
	k, f, r := s.kindOf(node), &j.fits[s.sites[node].kind], s.rooms[node]
	cpus, gpus := j.offer(f, r, j.capOn(0))
	switch {
	case !j.candidates.Has(node):
		return Verdict{Cause: j.whyNoCandidate(node)}
	case s.health[node] != cluster.Idle:
		return Verdict{Cause: OutOfService}
	case avoid.Has(node):
		return Verdict{Cause: SetAside}
	case j.whole && r.cores < k.idle.cores:
		return Verdict{Cause: NotIdle}
	case r.cores < f.minCores:
		return Verdict{Cause: CoresInUse}
	case cpus == 0 && j.lacksGPUs(f, r):
		return Verdict{Cause: GPUsInUse}
	case cpus == 0:
		r.memMiB = k.idle.memMiB
		if cpus, _ = j.offer(f, r, j.capOn(0)); cpus == 0 {
			return Verdict{Cause: CoresInUse}
		}
		return Verdict{Cause: MemoryInUse}
	}
	if used := s.capped[j.partition]; used != nil {
		if cpus, gpus = j.offer(f, r, j.capOn(used[node])); cpus == 0 {
			return Verdict{Cause: PartitionAtLimit}
		}
	}
	return Verdict{NotEnough, cpus, gpus}
}

func (j *Job) lacksGPUs(f *fit, r room) bool {
	return j.wantsGPUs() && bits.OnesCount64(r.gpus&f.gpuMask) < j.leastGPUs()
}

func (j *Job) whyNoCandidate(node int) Cause {
	k, f := j.kindOf(node), j.fits[j.sites[node].kind]
	accepted := false
	for choice := range j.choices {
		accepted = accepted || j.constraint.Accepts(k.Features, choice)
	}
	switch {
	case !j.partitions[j.partition].Has(node):
		return OutsidePartition
	case j.excluded.Has(node):
		return Excluded
	case !accepted:
		return LacksFeatures
	case j.lacksGPUs(&f, k.idle):
		return TooFewGPUs
	case max(j.memPerNode, j.memPerCPU) > k.UsableMiB():
		return TooLittleMemory
	}
	f.minMiB, f.memPerOffer = 0, 0
	if cpus, _ := j.offer(&f, k.idle, j.capOn(0)); cpus == 0 {
		return TooFewCPUs
	}
	return TooLittleMemory
}

// explainChoice gives the verdicts on the nodes that had room, after a search has succeeded.
func (h *search) explainChoice(e *Explanation) {
	heaviest, usedRuns, usedLeaves := uint64(0), map[int]bool{}, h.leavesTaken()
	for _, leaf := range usedLeaves {
		e.Leaves = append(e.Leaves, h.cluster.Switches[leaf].Name)
	}
	runOf, tightest := make([]int, len(h.offers)), 0
	for i, o := range h.offers {
		if runOf[i] = i; i > 0 && h.offers[i-1].node == o.node-1 && h.offers[i-1].rank == o.rank {
			runOf[i] = runOf[i-1]
		}
		if o.taken {
			heaviest, usedRuns[runOf[i]], tightest = max(heaviest, o.rank), true, e.Verdicts[o.node].CPUs
		}
	}
	for node, v := range e.Verdicts {
		if v.Cause == NotEnough {
			e.Verdicts[node].Cause = OtherChoice // unless it is among the offers
		}
	}
	for i, o := range h.offers {
		v := &e.Verdicts[o.node]
		onUsedLeaf := func(leaf int) bool { return slices.Contains(h.tree.over(o.node), leaf) }
		switch strategy := h.job.strategy; {
		case o.taken:
			v.Cause = Chosen
		case len(h.taken) == h.job.required.Count():
			v.Cause = NotReached
		case o.rank>>gpuRankBits > heaviest>>gpuRankBits:
			v.Cause = Heavier
		case o.rank > heaviest:
			v.Cause = FewerGPUs
		case strategy == BestFit && !usedRuns[runOf[i]]:
			v.Cause = OtherRun
		case strategy == BestFit && len(h.taken) == 1 && v.CPUs > tightest:
			v.Cause = LooserFit
		case strategy == Tree && !slices.ContainsFunc(usedLeaves, onUsedLeaf):
			v.Cause = OtherSwitch
		case strategy == LeastLoaded:
			v.Cause = MoreLoaded
		default:
			v.Cause = NotReached
		}
	}
}
