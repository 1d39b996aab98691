package alloc

import (
	"iter"
	"math/bits"
)

// NodeSet is a set of nodes, with one bit for each. A nil set is empty and cannot be added to.
type NodeSet []uint64

// newNodeSet returns an empty set for a cluster of so many nodes.
func newNodeSet(nodes int) NodeSet { return NodeSet(newBitset(nodes)) }

// Add puts a node in the set.
func (s NodeSet) Add(node int) { bitset(s).add(node) }

// Remove takes a node out of the set.
func (s NodeSet) Remove(node int) { bitset(s).remove(node) }

// Has reports whether a node is in the set.
func (s NodeSet) Has(node int) bool { return bitset(s).has(node) }

// Count counts the nodes.
func (s NodeSet) Count() int { return bitset(s).count() }

// All yields the nodes in order.
func (s NodeSet) All() iter.Seq[int] { return bitset(s).all() }

// bitset is a set of small numbers: nodes, or the cores of one node.
type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) add(i int)      { b[i>>6] |= 1 << (i & 63) }
func (b bitset) remove(i int)   { b[i>>6] &^= 1 << (i & 63) }
func (b bitset) has(i int) bool { return i>>6 < len(b) && b[i>>6]&(1<<(i&63)) != 0 }

func (b bitset) put(i int, member bool) {
	if member {
		b.add(i)
	} else {
		b.remove(i)
	}
}

func (b bitset) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// countIn counts the members from first up to, but not including, end.
func (b bitset) countIn(first, end int) (n int) {
	for first < end {
		width := min(end-first, 64-first&63)
		n += bits.OnesCount64(b[first>>6] >> (first & 63) << (64 - width))
		first += width
	}
	return n
}

// next returns the lowest member from first up to end, or end if there is none.
func (b bitset) next(first, end int) int {
	for ; first < end; first = (first | 63) + 1 {
		if word := b[first>>6] >> (first & 63); word != 0 {
			return min(end, first+bits.TrailingZeros64(word))
		}
	}
	return end
}

func (b bitset) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(w<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// lowest keeps the lowest n bits that are set in a word.
func lowest(word uint64, n int) uint64 {
	rest := word
	for ; n > 0; n-- {
		rest &= rest - 1
	}
	return word &^ rest
}

func ceilDiv[N int | int64](a, b N) N { return (a + b - 1) / b }
