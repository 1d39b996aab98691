package alloc

import (
	"cmp"
	"fmt"
	"slices"

	"corehours/internal/hostlist"
	"corehours/internal/slurmvalue"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// Job is a request resolved against one partition. It never changes, so jobs of the same shape can share one.
type Job struct {
	Partition *cluster.Partition

	*layout
	demand
	partition          int
	need               Need
	wantNodes          int // between the least and the most
	strategy           Strategy
	blockCores         bool
	contiguous         bool
	switches           int
	gpuType            string
	constraint         cluster.Constraint
	required, excluded bitset.Set
	candidates         bitset.Set
	choices            []bitset.Set // the candidates for each member of a matching-or, or else for the one choice
	fits               []fit        // by kind of node
	bands              []band
	mostPerCore        int // the most CPUs that any core offers
	shortlisted        bool
	adjustments        []string
}

// Need is what the offers of a job's nodes must add up to.
type Need struct {
	MinNodes, MaxNodes int
	CPUs               int
	GPUs               int // for the job as a whole; a node that lacks the GPUs asked for on each node offers nothing
	WholeNodes         bool
}

// Refusal is why a request can never run.
type Refusal struct {
	Reason string
	Queued bool // Slurm accepts the job all the same, and leaves it pending
}

func (r *Refusal) Error() string { return r.Reason }

func rejected(format string, args ...any) error {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// Prepare resolves a request for the one partition that it names, or the default one. If the request could not run
// even on the empty cluster, the error is a *Refusal. The time limit and the account are checked, if given, and not kept.
func (s *State) Prepare(r cluster.Request) (*Job, error) {
	j := &Job{
		layout: s.layout, partition: s.partitionIndex(r.Partition),
		contiguous: r.Contiguous, gpuType: r.GPUType, constraint: r.Constraint,
	}
	if err := j.admit(&r); err != nil {
		return nil, err
	}
	if err := j.resolve(&r); err != nil {
		return nil, err
	}
	if err := j.checkLimits(&r); err != nil {
		return nil, err
	}
	j.settleNeed()
	j.settleStrategy(&r)
	j.findCandidates()
	j.shortlisted = j.canShortlist()
	if s.empty == nil {
		s.empty = s.Empty()
	}
	if !s.empty.Fits(j, Options{AnySwitches: true}) {
		return nil, s.empty.whyNever(j)
	}
	return j, nil
}

// Need returns what the job needs in all.
func (j *Job) Need() Need { return j.need }

// MemPerCPUMiB returns the memory that the job gets for each CPU, or zero if its memory does not go by CPUs.
func (j *Job) MemPerCPUMiB() int64 { return j.memPerCPU }

// Candidates returns the nodes that could ever be part of the job. The caller must not change the set.
func (j *Job) Candidates() bitset.Set { return j.candidates }

// Required returns the nodes that --nodelist names. The caller must not change the set.
func (j *Job) Required() bitset.Set { return j.required }

// admit checks the names in a request.
func (j *Job) admit(r *cluster.Request) error {
	if j.partition < 0 && r.Partition == "" {
		return rejected("the cluster has no default partition; name one with --partition")
	} else if j.partition < 0 {
		return rejected("there is no partition %.60q", r.Partition)
	}
	p := &j.cluster.Partitions[j.partition]
	j.Partition = p
	switch {
	case p.State == cluster.PartitionDrain || p.State == cluster.PartitionInactive:
		return rejected("partition %s is %s, and accepts no jobs", p.Name, p.State)
	case r.Account != "" && !p.Admits(r.Account):
		return rejected("account %.60q may not use partition %s", r.Account, p.Name)
	case j.partitions[j.partition].Count() == 0:
		return j.beyondLimits("partition %s has no nodes", p.Name)
	}
	for _, feature := range r.Constraint.Features() {
		if !slices.ContainsFunc(j.kinds, func(k kind) bool { return slices.Contains(k.Features, feature) }) {
			return rejected("no node has the feature %.60q", feature)
		}
	}
	if len(r.NodeList)+len(r.Exclude) > 0 {
		var unknown, alsoUnknown []string
		j.required, unknown = j.nodeSet(r.NodeList)
		j.excluded, alsoUnknown = j.nodeSet(r.Exclude)
		if unknown = append(unknown, alsoUnknown...); len(unknown) > 0 {
			return rejected("the cluster has no node %.200q", hostlist.Compress(unknown))
		}
	}
	return nil
}

func (j *Job) beyondLimits(format string, args ...any) error {
	return &Refusal{Reason: fmt.Sprintf(format, args...), Queued: !j.cluster.Selection.EnforceLimits}
}

func (j *Job) checkLimits(r *cluster.Request) error {
	p, members := j.Partition, j.partitions[j.partition]
	cpus := 0
	for node := range members.All() {
		cpus += min(j.kindOf(node).CPUs, j.capOn(0))
	}
	switch {
	case j.cpus > cpus:
		return j.beyondLimits("the job needs %d CPUs, and partition %s has %d", j.cpus, p.Name, cpus)
	case j.nodesMin > members.Count():
		return j.beyondLimits("the job needs %d nodes, and partition %s has %d", j.nodesMin, p.Name, members.Count())
	case p.MaxNodes > 0 && max(j.nodesMin, j.nodesMax) > p.MaxNodes:
		return j.beyondLimits("the job asks for %d nodes, and partition %s allows %d (MaxNodes)", max(j.nodesMin, j.nodesMax), p.Name, p.MaxNodes)
	case j.nodesMax > 0 && j.nodesMax < p.MinNodes:
		return j.beyondLimits("partition %s is for jobs of at least %d nodes (MinNodes)", p.Name, p.MinNodes)
	case p.MaxSeconds > 0 && r.Seconds > p.MaxSeconds:
		return j.beyondLimits("the time limit is longer than the %s that partition %s allows (MaxTime)", slurmvalue.Clock(p.MaxSeconds), p.Name)
	case p.State == cluster.PartitionDown:
		return &Refusal{Reason: fmt.Sprintf("partition %s is down", p.Name), Queued: true}
	}
	for node := range j.required.All() {
		if !members.Has(node) {
			return rejected("%s is not in partition %s", j.cluster.Nodes[node].Name, p.Name)
		}
	}
	return nil
}

func (j *Job) settleNeed() {
	p, all := j.Partition, len(j.sites)
	least, most := max(j.nodesMin, p.MinNodes), min(cmp.Or(j.nodesMax, all), cmp.Or(p.MaxNodes, all))
	if j.wantNodes = least; j.nodesMax > 0 {
		j.wantNodes = most // of a range, Slurm gives as many as it can
	}
	if j.tasks > 0 && j.tasksPerNode > 0 {
		least = max(least, ceilDiv(j.tasks, j.tasksPerNode))
	}
	if j.tasks > 0 && most > j.tasks {
		most = max(j.tasks, least)
	}
	j.need = Need{MinNodes: least, MaxNodes: most, CPUs: j.cpus, GPUs: j.gpus, WholeNodes: j.whole}
}

func (j *Job) settleStrategy(r *cluster.Request) {
	selection := j.cluster.Selection
	switch {
	case r.Spread:
		j.strategy = Spread
	case selection.LeastLoaded || j.Partition.LeastLoaded:
		j.strategy = LeastLoaded
	case selection.PackSerialAtEnd && j.cpus == 1 && j.wantNodes == 1:
		j.strategy = SerialAtEnd
	case j.tree != nil && !r.Contiguous && (!selection.TopoOptional || r.Switches > 0):
		j.strategy, j.switches = Tree, r.Switches
	}
	j.blockCores = selection.Unit == cluster.ByCPU || r.SocketDistribution == cluster.Block ||
		selection.BlockCores && r.SocketDistribution == cluster.DefaultDistribution
}

func (j *Job) findCandidates() {
	j.fits = make([]fit, len(j.kinds))
	j.candidates = bitset.New(len(j.sites))
	for range j.constraint.Choices() {
		j.choices = append(j.choices, bitset.New(len(j.sites)))
	}
	for i := range j.kinds {
		k := &j.kinds[i]
		j.fits[i] = j.fitTo(k)
		if cpus, _ := j.offer(&j.fits[i], k.idle, j.capOn(0)); cpus == 0 {
			continue
		}
		j.addToBand(k, &j.fits[i])
		j.mostPerCore = max(j.mostPerCore, j.fits[i].usable)
		for choice, set := range j.choices {
			if !j.constraint.Accepts(k.Features, choice) {
				continue
			}
			for w, word := range k.nodes {
				set[w] |= word & j.partitions[j.partition][w] &^ j.excluded.Word(w)
				j.candidates[w] |= set[w]
			}
		}
	}
}
