package plan

import (
	"iter"
	"math/bits"
)

// Set holds nodes by their index, one bit each.
type Set []uint64

// NewSet returns an empty set for a machine of so many nodes.
func NewSet(nodes int) Set { return make(Set, (nodes+63)/64) }

// Has reports whether the node is in the set.
func (s Set) Has(node int) bool { return s[node/64]>>(node%64)&1 != 0 }

// Put adds or removes a node.
func (s Set) Put(node int, in bool) {
	if s[node/64] &^= 1 << (node % 64); in {
		s[node/64] |= 1 << (node % 64)
	}
}

// Join adds the nodes of other.
func (s Set) Join(other Set) {
	for i, word := range other {
		s[i] |= word
	}
}

// Covers reports whether every node of other is in the set.
func (s Set) Covers(other Set) bool {
	for i, word := range other {
		if word&^s[i] != 0 {
			return false
		}
	}
	return true
}

// All yields the nodes in order.
func (s Set) All() iter.Seq[int] { return s.shared(s) }

func (s Set) shared(other Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for word &= other[i]; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
