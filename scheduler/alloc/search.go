package alloc

import (
	"cmp"
	"slices"

	"corehours/scheduler/cluster"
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
	Avoid       NodeSet // nodes that are set aside
	AnySwitches bool    // the wait for --switches is over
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
	for _, nodes := range j.choices {
		// Slurm first tries the job as if every core were free, and holds that trial to --switches too.
		if j.switches > 0 && !o.AnySwitches && !s.choose(j, nodes, o, true) {
			continue
		}
		if s.choose(j, nodes, o, false) && s.deal(j) {
			return true
		}
	}
	return false
}

// search is the working memory of a placement.
type search struct {
	*State
	job    *Job
	offers []offer // in the order of their nodes
	taken  []int   // indexes into offers

	missing    tally // what the job still lacks; of a range of nodes, up to as many as it wants
	leastNodes int   // that it still must have
	mostNodes  int   // that it still may have
	budget     int   // CPUs that it still may have

	runs   []run
	walk   treeWalk
	order  []int
	shares Placement
	cores  bitset // behind the shares
	spare  bitset
}

// tally adds up offers.
type tally struct{ nodes, cpus, gpus int }

func (t *tally) add(o *offer) {
	t.nodes++
	t.cpus += int(o.counted)
	t.gpus += int(o.gpus)
}

// choose selects the job's nodes from a set, and leaves them in s.search.
func (s *State) choose(j *Job, nodes NodeSet, o Options, ignoreCores bool) bool {
	h := &s.search
	h.State, h.job = s, j
	total := s.gather(j, nodes, o.Avoid, ignoreCores)
	if total.nodes < j.need.MinNodes || total.cpus < j.need.CPUs || total.gpus < j.need.GPUs {
		return false
	}
	return (h.attempt() || h.retry(ignoreCores)) && (j.switches == 0 || o.AnySwitches || h.leavesTaken() <= j.switches)
}

// attempt runs the job's strategy once.
func (h *search) attempt() bool {
	j := h.job
	h.taken = h.taken[:0]
	h.missing = tally{nodes: max(j.need.MinNodes, j.wantNodes), cpus: j.need.CPUs, gpus: j.need.GPUs}
	if j.need.GPUs > 0 {
		h.missing.nodes = min(j.need.MinNodes, j.wantNodes)
	}
	h.leastNodes, h.mostNodes = j.need.MinNodes, j.need.MaxNodes
	h.budget = max(j.need.CPUs, j.gpuCPUsPerNode()*h.missing.nodes, j.cpusPerGPU*j.need.GPUs)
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

// retry drops the smallest offers, then the next smallest, and so on, since they may have used up the job's count of nodes.
func (h *search) retry(ignoreCores bool) bool {
	size := func(o *offer) int { return int(o.cpus) + int(o.gpus) }
	if h.hopeless() {
		return false
	}
	largest := 0
	for i := range h.offers {
		largest = max(largest, size(&h.offers[i]))
	}
	left, least := len(h.offers), h.job.need.MinNodes
	for limit := 1; limit < max(2, largest); {
		before := left
		for i := range h.offers {
			o := &h.offers[i]
			if !o.dropped && size(o) <= limit && left > least && !h.job.required.Has(int(o.node)) {
				o.dropped, left = true, left-1
			}
		}
		if (left < before || limit == 1) && h.again(ignoreCores) {
			return true
		} else if left <= least {
			return false
		}
		next := largest
		for i := range h.offers {
			if o := &h.offers[i]; !o.dropped {
				next = min(next, size(o))
			}
		}
		limit = max(limit+1, next)
	}
	return false
}

func (h *search) again(ignoreCores bool) bool {
	for i := range h.offers {
		o := &h.offers[i]
		if o.taken, o.cores = false, int32(h.rooms[o.node].cores); ignoreCores {
			o.cores = int32(h.kindOf(int(o.node)).idle.cores)
		}
		h.job.assess(h.fitOf(o), o)
	}
	return h.attempt()
}

// hopeless reports whether even the largest offers fall short, which spares most failing jobs the retries.
func (h *search) hopeless() bool {
	need := h.job.need
	if need.MaxNodes >= len(h.offers) {
		return false
	}
	counts := h.order[:0] // of the offers of each size
	for i := range h.offers {
		cpus := int(h.offers[i].cpus)
		for len(counts) <= cpus {
			counts = append(counts, 0)
		}
		counts[cpus]++
	}
	h.order = counts
	for cpus, count := range slices.Backward(counts) {
		count = min(count, need.MaxNodes)
		need.CPUs, need.MaxNodes = need.CPUs-count*cpus, need.MaxNodes-count
	}
	return need.CPUs > 0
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
	if perGPU := h.job.cpusPerGPU; perGPU > 0 && h.job.need.GPUs > 0 {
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

// lightest returns the lowest rank, from a floor upwards, that an available offer has.
func (h *search) lightest(floor uint64) (rank uint64, found bool) {
	for i := range h.offers {
		if o := &h.offers[i]; o.rank >= floor && (!found || o.rank < rank) && o.available() {
			rank, found = o.rank, true
		}
	}
	return rank, found
}

// inOrder takes nodes weight by weight, from the first or from the last.
func (h *search) inOrder(backwards bool) {
	for rank, found := h.lightest(0); found && h.open(); rank, found = h.lightest(rank + 1) {
		for i := range h.offers {
			if backwards {
				i = len(h.offers) - 1 - i
			}
			if o := &h.offers[i]; o.rank == rank && o.available() && h.open() {
				h.take(i)
			}
		}
	}
}

// leastLoaded takes, weight by weight, the node with the greatest part of its CPUs free.
func (h *search) leastLoaded() {
	for rank, found := h.lightest(0); found && h.open(); rank, found = h.lightest(rank + 1) {
		for last := -1; h.open(); {
			best, bestFree, bestAll := -1, 0, 1
			for i := range h.offers {
				o := &h.offers[i]
				if o.rank != rank || o.taken {
					continue
				}
				if h.job.assess(h.fitOf(o), o); o.counted == 0 {
					continue
				}
				h.trim(o)
				free, all := h.rooms[o.node].cores*h.fitOf(o).threads, h.kindOf(int(o.node)).CPUs
				if free*bestAll > bestFree*all {
					// Slurm looks no further than a node with as many CPUs free as the one before.
					if best, bestFree, bestAll = i, free, all; free == last {
						break
					}
				}
			}
			if best < 0 {
				break
			}
			h.take(best)
			last = bestFree
		}
	}
}
