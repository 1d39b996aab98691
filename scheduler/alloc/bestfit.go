package alloc

// run is a stretch of neighbouring nodes of one rank that all have room.
type run struct {
	tally
	rank        uint64
	first, last int // indexes into the offers
	anchor      int // the first required node in it, or -1
}

// bestFit takes nodes from the smallest run that completes the job or, while there is none, from the largest.
func (h *search) bestFit() {
	h.findRuns()
	for h.open() {
		best := h.bestRun()
		switch {
		case best == nil || h.job.contiguous && !h.suffices(best.tally):
			return
		case best.anchor >= 0:
			h.takeAround(best)
		default:
			h.takeFrom(best)
		}
		best.nodes = 0
	}
}

func (h *search) findRuns() {
	runs := h.runs[:0]
	current, next := run{anchor: -1}, int32(-1)
	for i := range h.offers {
		o := &h.offers[i]
		if o.counted == 0 {
			continue
		}
		gap := o.node != next
		if next = o.node + 1; gap || current.nodes > 0 && o.rank != current.rank && !h.job.contiguous {
			if current.nodes > 0 {
				runs = append(runs, current)
			}
			if current = (run{first: i, anchor: -1}); !gap && o.taken {
				continue // Slurm forgets a required node at which the weight changes
			}
		}
		if current.last = i; !o.taken {
			current.add(o)
			current.rank = o.rank
		} else if current.anchor < 0 {
			current.anchor = i
		}
	}
	if current.nodes > 0 {
		runs = append(runs, current)
	}
	h.runs = runs
}

func (h *search) bestRun() (best *run) {
	contiguous, bestSuffices := h.job.contiguous, false
	for i := range h.runs {
		r := &h.runs[i]
		if r.nodes == 0 {
			continue
		}
		if contiguous && len(h.taken) > 0 {
			if r.anchor < 0 {
				continue
			} else if best != nil {
				return nil // the required nodes lie in different runs
			}
		}
		suffices := h.suffices(r.tally)
		better := best == nil || r.rank < best.rank || r.anchor >= 0 && best.anchor < 0 || contiguous && suffices && !bestSuffices
		if !better && r.rank == best.rank {
			better = suffices && (!bestSuffices || r.cpus < best.cpus) || !suffices && r.cpus > best.cpus
		}
		if better {
			best, bestSuffices = r, suffices
		}
	}
	return best
}

// takeAround works upwards from the required nodes, then downwards.
func (h *search) takeAround(r *run) {
	for step := range r.last - r.first + 1 {
		i := r.anchor + step
		if i > r.last {
			i = r.last - step
		}
		if h.offers[i].available() && h.open() {
			h.take(i)
		}
	}
}

// takeFrom takes the tightest node that completes the job, or else the run's nodes in order.
func (h *search) takeFrom(r *run) {
	if h.missing.nodes <= 1 {
		tightest := -1
		for i := r.first; i <= r.last; i++ {
			o := &h.offers[i]
			if o.available() && int(o.counted) >= h.missing.cpus && int(o.gpus) >= h.missing.gpus &&
				(tightest < 0 || o.counted < h.offers[tightest].counted) {
				tightest = i
			}
		}
		if tightest >= 0 {
			h.take(tightest)
			return
		}
	}
	for i := r.first; i <= r.last && h.open(); i++ {
		if o := &h.offers[i]; o.available() && (h.mostNodes > 1 || int(o.counted) >= h.missing.cpus) {
			h.take(i)
		}
	}
}
