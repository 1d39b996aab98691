package alloc

import "slices"

// retry drops the smallest offers, then the next smallest, and so on, since they may have used up the job's count of nodes.
func (h *search) retry() bool {
	size := func(o *offer) int { return int(o.cpus) + int(o.gpus) }
	if h.overshot || h.hopeless() {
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
		if (left < before || limit == 1) && h.again() {
			return true
		} else if h.overshot || left <= least {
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

func (h *search) again() bool {
	for i := range h.offers {
		o := &h.offers[i]
		o.taken, o.cores = false, int32(h.roomOn(int(o.node)).cores)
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
