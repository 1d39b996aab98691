package alloc

import (
	"math/bits"

	"corehours/scheduler/internal/bitset"
)

// gauge holds a number for each node, stored bit by bit, so that 64 nodes are compared with a threshold at once.
type gauge struct {
	width int      // bits in a number
	words []uint64 // for each 64 nodes, their lowest bits, then their next bits, and so on
}

func newGauge(nodes int, largest int64) gauge {
	width := bits.Len64(uint64(largest))
	return gauge{width, make([]uint64, len(bitset.New(nodes))*width)}
}

func (g gauge) change(node int, from, to int64) {
	for differ := uint64(from ^ to); differ != 0; differ &= differ - 1 {
		g.words[node>>6*g.width+bits.TrailingZeros64(differ)] ^= 1 << (node & 63)
	}
}

// atLeast returns those of the w-th 64 nodes whose number reaches a threshold.
func (g gauge) atLeast(w int, threshold int64) uint64 {
	if threshold>>g.width != 0 {
		return 0
	}
	reach := ^uint64(0)
	for _, word := range g.words[w*g.width:][:g.width] {
		// From the lowest bit up: a one in the threshold must be matched, and a one against a zero in it wins.
		reach = reach&word | (reach|word)&uint64(threshold&1-1)
		threshold >>= 1
	}
	return reach
}

// sum adds up the numbers of some nodes.
func (g gauge) sum(nodes bitset.Set) (total int) {
	for w, members := range nodes {
		for bit, word := range g.words[w*g.width:][:g.width] {
			total += bits.OnesCount64(word&members) << bit
		}
	}
	return total
}
