package alloc

import (
	"cmp"
	"slices"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// Strategy is a way of choosing among the nodes that have room.
type Strategy uint8

// The strategies. In all of them, lighter nodes come first.
const (
	BestFit     Strategy = iota // the smallest run of neighbours that suffices
	Tree                        // few and near leaf switches
	LeastLoaded                 // the nodes with the greatest part of their CPUs free
	SerialAtEnd                 // one-CPU jobs, from the last node backwards
	Spread                      // nodes in order
)

// Options narrow or widen one search.
type Options struct {
	Avoid       bitset.Set // nodes that are set aside
	AnySwitches bool       // the wait for --switches is over
}

// Place finds where a job would start now. It changes nothing; Take commits the result.
func (s *State) Place(j *Job, o Options) (Placement, bool) {
	if !s.Fits(j, o) {
		return nil, false
	}
	p, cores := slices.Clone(s.search.shares), slices.Clone(s.search.cores)
	for i := range p {
		words := len(p[i].cores)
		p[i].cores, cores = cores[:words:words], cores[words:]
	}
	return p, true
}

// Fits reports whether Place would succeed, and allocates nothing.
func (s *State) Fits(j *Job, o Options) bool {
	h := s.searchFor(j)
	for _, h.nodes = range j.choices {
		if h.choose(h.nodes, o) && h.deal() && (j.switches == 0 || o.AnySwitches || h.trial(h.nodes, o)) {
			return true
		}
	}
	return false
}

func (s *State) searchFor(j *Job) *search {
	s.search.State, s.search.job = s, j
	return &s.search
}

// search is the working memory of a placement.
type search struct {
	*State
	job    *Job
	nodes  bitset.Set // the choice being tried
	offers []offer    // in the order of their nodes
	taken  []int      // indexes into offers

	missing    tally // what the job still lacks; of a range of nodes, up to as many as it wants
	leastNodes int   // that it still must have
	mostNodes  int   // that it still may have
	overshot   bool  // the attempt took too many nodes, which ends the search
	budget     int   // CPUs that it still may have

	thorough     bool // every node makes an offer, even where a shortlist would do
	allCoresFree bool // in a trial

	eligibles, short bitset.Set
	hands            []hand
	runs             []run
	walk             treeWalk
	order            []int
	shares           Placement
	cores            bitset.Set // behind the shares
	spare            bitset.Set
}

// tally adds up offers.
type tally struct{ nodes, cpus, gpus int }

func (t *tally) add(o *offer) {
	t.nodes++
	t.cpus += int(o.counted)
	t.gpus += int(o.gpus)
}

// choose selects the job's nodes from a set, and leaves them in h.taken.
func (h *search) choose(nodes bitset.Set, o Options) bool {
	j := h.job
	eligible := h.eligible(nodes, o.Avoid)
	if count := eligible.Count(); count < j.need.MinNodes || count < j.need.CPUs && h.coreGauge.sum(eligible)*j.mostPerCore < j.need.CPUs {
		return false
	}
	if j.shortlisted && !h.thorough {
		if short := h.shortlist(eligible); short != nil && h.covers(h.gather(short)) && h.attempt() && h.done() {
			return h.withinSwitches(o)
		}
	}
	return h.chooseAmong(eligible, o)
}

func (h *search) chooseAmong(nodes bitset.Set, o Options) bool {
	return h.covers(h.gather(nodes)) && (h.attempt() || h.retry()) && h.withinSwitches(o)
}

// trial chooses as if every core were free, but for those of whole-node partitions. Slurm holds such a trial to --switches too.
func (h *search) trial(nodes bitset.Set, o Options) bool {
	h.short = append(h.short[:0], nodes...)
	for node := range nodes.All() {
		if h.health[node] != cluster.Idle || o.Avoid.Has(node) || h.sealed.Has(node) || h.job.Partition.WholeNodes && !h.idle.Has(node) {
			h.short.Remove(node)
		}
	}
	h.allCoresFree = true
	ok := h.chooseAmong(h.short, o)
	h.allCoresFree = false
	return ok
}

func (h *search) covers(total tally) bool {
	need := &h.job.need
	return total.nodes >= need.MinNodes && total.cpus >= need.CPUs && total.gpus >= need.GPUs
}

func (h *search) withinSwitches(o Options) bool {
	return h.job.switches == 0 || o.AnySwitches || len(h.leavesTaken()) <= h.job.switches
}

// begin starts an attempt, with nothing taken.
func (h *search) begin() {
	j := h.job
	h.taken, h.overshot = h.taken[:0], false
	h.missing = tally{nodes: max(j.need.MinNodes, j.wantNodes), cpus: j.need.CPUs, gpus: j.need.GPUs}
	if j.need.GPUs > 0 {
		h.missing.nodes = min(j.need.MinNodes, j.wantNodes)
	}
	h.leastNodes, h.mostNodes = j.need.MinNodes, j.need.MaxNodes
	h.budget = max(j.need.CPUs, j.gpuCPUsPerNode()*h.missing.nodes, j.cpusPerGPU*j.need.GPUs)
}

// attempt runs the job's strategy once.
func (h *search) attempt() bool {
	j := h.job
	h.begin()
	for node := range j.required.All() {
		i, found := h.find(node)
		if !found || h.offers[i].counted == 0 || h.mostNodes == 0 {
			return false
		}
		h.take(i)
	}
	if !h.done() {
		if h.mostNodes <= 0 {
			return false
		}
		switch j.strategy {
		case BestFit:
			h.bestFit()
		case Tree:
			if !h.byTree() {
				return false
			}
		case LeastLoaded:
			h.leastLoaded()
		case SerialAtEnd, Spread:
			h.inOrder(j.strategy == SerialAtEnd)
		}
	}
	return h.leastNodes <= 0 && h.missing.cpus <= 0 && h.missing.gpus <= 0
}

func (h *search) find(node int) (index int, found bool) {
	return slices.BinarySearchFunc(h.offers, int32(node), func(o offer, node int32) int { return cmp.Compare(o.node, node) })
}

func (h *search) fitOf(o *offer) *fit { return &h.job.fits[h.sites[o.node].kind] }

func (o *offer) available() bool { return o.counted > 0 && !o.taken }

func (h *search) done() bool {
	return h.missing.nodes <= 0 && h.missing.cpus <= 0 && h.missing.gpus <= 0
}

// open reports whether the job wants and may have another node.
func (h *search) open() bool { return h.mostNodes > 0 && !h.done() }

// suffices reports whether some offers would complete the job.
func (h *search) suffices(t tally) bool {
	return t.cpus >= h.missing.cpus && t.gpus >= h.missing.gpus && h.enoughNodes(t.nodes)
}

func (h *search) enoughNodes(nodes int) bool {
	return nodes >= h.missing.nodes-max(0, h.job.wantNodes-h.job.need.MinNodes)
}

func (h *search) take(i int) {
	o := &h.offers[i]
	h.trim(o)
	cpus, gpus := int(o.counted), int(o.gpus)
	if perGPU := h.job.cpusPerGPU; h.job.cpusFollowGPUs && h.job.need.GPUs > 0 {
		gpus = min(gpus, cpus/perGPU)
		cpus = cmp.Or(gpus*perGPU, cpus)
	}
	o.taken, h.taken = true, append(h.taken, i)
	h.missing = tally{h.missing.nodes - 1, h.missing.cpus - cpus, h.missing.gpus - gpus}
	h.leastNodes, h.mostNodes, h.budget = h.leastNodes-1, h.mostNodes-1, h.budget-cpus
}

// trim cuts an offer down to what the job still lacks, less a core for each node that it must yet have.
func (h *search) trim(o *offer) {
	j := h.job
	if j.whole {
		return
	}
	kept := max(0, h.leastNodes-1) * h.fitOf(o).usable
	if j.cluster.Selection.Unit == cluster.BySocket {
		kept *= h.kindOf(int(o.node)).perSocket
	}
	if int(o.counted) > h.budget-kept {
		o.cpus = int32(max(h.budget-kept, j.cpusPerNode, j.gpuCPUsPerNode()))
		o.counted = o.cpus
	}
}

// gpuCPUsPerNode is the least CPUs that --cpus-per-gpu asks of each node.
func (j *Job) gpuCPUsPerNode() int {
	return j.cpusPerGPU * max(1, j.gpusPerNode, j.gpusPerTask*j.tasksPerNode)
}
