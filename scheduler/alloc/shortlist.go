package alloc

import (
	"math"
	"math/bits"
	"slices"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// Most jobs end up within one run of neighbours or under one leaf switch. This file finds that run or leaf from sets of
// nodes alone, so that only its few nodes need to make offers. It changes no result: a test compares it with the full search.

// band is the candidates that must have the same least room.
type band struct {
	nodes  bitset.Set
	cores  int
	memMiB int64
}

// addToBand files a kind of node under its thresholds.
func (j *Job) addToBand(k *kind, f *fit) {
	i := slices.IndexFunc(j.bands, func(b band) bool { return b.cores == f.minCores && b.memMiB == f.minMiB })
	if i < 0 {
		j.bands = append(j.bands, band{k.nodes, f.minCores, f.minMiB})
		return
	}
	union := slices.Clone(j.bands[i].nodes)
	for w, word := range k.nodes {
		union[w] |= word
	}
	j.bands[i].nodes = union
}

// canShortlist reports whether every node that reaches its band's thresholds makes an offer, and is ranked by weight alone.
func (j *Job) canShortlist() bool {
	return (j.strategy == BestFit || j.strategy == Tree && j.tree.rooted) && j.weights != nil &&
		!j.wantsGPUs() && !j.contiguous && j.required.Count() == 0 && j.Partition.MaxCPUsPerNode == 0 &&
		j.cluster.Selection.Unit != cluster.BySocket && !slices.ContainsFunc(j.fits, func(f fit) bool { return f.coresPerTask > 0 })
}

// eligible returns, in working memory, those of some nodes that reach their band's thresholds.
func (h *search) eligible(nodes, avoid bitset.Set) bitset.Set {
	usable, set := h.State.open, h.eligibles[:0]
	if h.job.whole {
		usable = h.idle
	}
	for w, word := range nodes {
		var reach uint64
		word &= usable[w] &^ avoid.Word(w)
		for i := 0; i < len(h.job.bands) && word != 0; i++ {
			b := &h.job.bands[i]
			if members := word & b.nodes[w]; members != 0 {
				if members &= h.coreGauge.atLeast(w, int64(b.cores)); members != 0 && b.memMiB > 0 {
					members &= h.memGauge.atLeast(w, b.memMiB)
				}
				reach |= members
			}
		}
		set = append(set, reach)
	}
	h.eligibles = set
	return set
}

// shortlist returns, in working memory, the nodes that the strategy would try first, or nil if it would need more than those.
func (h *search) shortlist(eligible bitset.Set) bitset.Set {
	set := append(h.short[:0], eligible...)
	h.short = set
	for _, weight := range h.weights {
		var some uint64
		for w, word := range weight {
			set[w] = eligible[w] & word
			some |= set[w]
		}
		if some != 0 {
			break
		}
	}
	if h.begin(); h.job.strategy == Tree {
		return h.smallestLeaf(set)
	}
	return h.smallestRun(set)
}

// smallestRun cuts a set down to its run of neighbours with the fewest CPUs that suffice.
func (h *search) smallestRun(set bitset.Set) bitset.Set {
	j := h.job
	bestFirst, bestEnd, fewest := 0, 0, math.MaxInt
	// The runs' edges are where a bit differs from the one below it.
	first, below := -1, uint64(0)
	for w := 0; w <= len(set) && (fewest > j.need.CPUs || !h.enoughNodes(1)); w++ {
		word := set.Word(w)
		edges := word ^ (word<<1 | below)
		for below = word >> 63; edges != 0; edges &= edges - 1 {
			edge := w<<6 + bits.TrailingZeros64(edges)
			if first < 0 {
				first = edge
				continue
			}
			if !h.enoughNodes(edge - first) {
				// As in bestRun, a run with too few nodes but more CPUs displaces the best so far.
				if bestEnd > 0 && h.offeredCPUs(first, edge, fewest+1) > fewest {
					bestEnd, fewest = 0, math.MaxInt
				}
			} else if (edge-first)*j.cpusPerTask < fewest {
				if cpus := h.offeredCPUs(first, edge, fewest); cpus >= j.need.CPUs && cpus < fewest {
					bestFirst, bestEnd, fewest = first, edge, cpus
				}
			}
			first = -1
		}
	}
	if bestEnd == 0 {
		return nil
	}
	clear(set)
	for node := bestFirst; node < bestEnd; node++ {
		set.Add(node)
	}
	return set
}

// offeredCPUs adds up the offers of the nodes from first up to end, until they reach a bound.
func (h *search) offeredCPUs(first, end, bound int) (total int) {
	for node := first; node < end && total < bound; node++ {
		f, r := &h.job.fits[h.sites[node].kind], &h.rooms[node]
		cpus := r.cores * f.usable
		if f.memPerOffer > 0 {
			cpus = h.job.affordable(f, cpus, r.memMiB)
		}
		total += cpus
	}
	return total
}

// smallestLeaf cuts a set down to the leaf with the fewest of its nodes that is not short of nodes.
func (h *search) smallestLeaf(set bitset.Set) bitset.Set {
	var best *treeSwitch
	fewest := math.MaxInt
	for i := range h.tree.switches {
		leaf, nodes := &h.tree.switches[i], 0
		for w, word := range leaf.words {
			nodes += bits.OnesCount64(word & set[leaf.first>>6+w])
		}
		if nodes >= h.missing.nodes && nodes < fewest {
			best, fewest = leaf, nodes
		}
	}
	if best == nil {
		return nil
	}
	clear(set[:best.first>>6])
	for w := range set[best.first>>6:] {
		set[best.first>>6+w] &= best.words.Word(w)
	}
	return set
}
