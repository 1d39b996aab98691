// Package bitset holds sets of small numbers: the nodes of a cluster, or the cores of one node.
//
// A set is a bare slice, so that the allocator can keep the cores of all nodes in one array and test 64 nodes at once.
package bitset

import (
	"iter"
	"math/bits"
)

// Set has one bit for each number. A nil set is empty and cannot be added to.
type Set []uint64

// New returns an empty set for the numbers below size.
func New(size int) Set { return make(Set, (size+63)/64) }

// Add puts a number in the set.
func (s Set) Add(i int) { s[i>>6] |= 1 << (i & 63) }

// Remove takes a number out of the set.
func (s Set) Remove(i int) { s[i>>6] &^= 1 << (i & 63) }

// Put adds or removes a number.
func (s Set) Put(i int, member bool) {
	if member {
		s.Add(i)
	} else {
		s.Remove(i)
	}
}

// Has reports whether a number is in the set.
func (s Set) Has(i int) bool { return s.Word(i>>6)&(1<<(i&63)) != 0 }

// Word returns the w-th 64 bits, which are zero past the end of the set.
func (s Set) Word(w int) uint64 {
	if w < len(s) {
		return s[w]
	}
	return 0
}

// Join adds the members of other.
func (s Set) Join(other Set) {
	for w, word := range other {
		s[w] |= word
	}
}

// Covers reports whether every member of other is in the set.
func (s Set) Covers(other Set) bool {
	for w, word := range other {
		if word&^s[w] != 0 {
			return false
		}
	}
	return true
}

// Count counts the members.
func (s Set) Count() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// CountIn counts the members from first up to, but not including, end.
func (s Set) CountIn(first, end int) int {
	n := 0
	for first < end {
		width := min(end-first, 64-first&63)
		n += bits.OnesCount64(s[first>>6] >> (first & 63) << (64 - width))
		first += width
	}
	return n
}

// Next returns the lowest member from first up to end, or end if there is none.
func (s Set) Next(first, end int) int {
	for ; first < end; first = (first | 63) + 1 {
		word := s[first>>6] >> (first & 63)
		if word != 0 {
			return min(end, first+bits.TrailingZeros64(word))
		}
	}
	return end
}

// All yields the members in order.
func (s Set) All() iter.Seq[int] { return s.Shared(s) }

// Shared yields, in order, the members that other has too.
func (s Set) Shared(other Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for word &= other[w]; word != 0; word &= word - 1 {
				if !yield(w<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Lowest keeps the lowest n bits that are set in a word.
func Lowest(word uint64, n int) uint64 {
	rest := word
	for ; n > 0; n-- {
		rest &= rest - 1
	}
	return word &^ rest
}
