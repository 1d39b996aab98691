package alloc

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
