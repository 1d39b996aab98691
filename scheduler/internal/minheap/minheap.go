// Package minheap is a priority queue that keeps equal keys in the order of arrival, so that simulations repeat exactly.
// Unlike container/heap, it does not allocate for each item.
package minheap

// Heap yields the value with the least key first. Its zero value is empty.
type Heap[V any] struct {
	items  []item[V]
	pushed int64
}

type item[V any] struct {
	key, arrival int64
	value        V
}

// Len counts the values.
func (h *Heap[V]) Len() int { return len(h.items) }

// Clear removes all values.
func (h *Heap[V]) Clear() { h.items = h.items[:0] }

// First is the value that Pop would return.
func (h *Heap[V]) First() V { return h.items[0].value }

// Push adds a value.
func (h *Heap[V]) Push(key int64, value V) {
	h.pushed++
	h.items = append(h.items, item[V]{key, h.pushed, value})
	for i := len(h.items) - 1; i > 0 && h.swapIfLess(i, (i-1)/2); {
		i = (i - 1) / 2
	}
}

// Pop removes and returns the first value.
func (h *Heap[V]) Pop() V {
	first, last := h.First(), len(h.items)-1
	h.items[0], h.items[last] = h.items[last], item[V]{}
	h.items = h.items[:last]
	for child := 1; child < last; child = 2*child + 1 {
		if child+1 < last && h.less(child+1, child) {
			child++
		}
		if !h.swapIfLess(child, (child-1)/2) {
			break
		}
	}
	return first
}

func (h *Heap[V]) less(i, j int) bool {
	a, b := &h.items[i], &h.items[j]
	return a.key < b.key || a.key == b.key && a.arrival < b.arrival
}

func (h *Heap[V]) swapIfLess(child, parent int) bool {
	if !h.less(child, parent) {
		return false
	}
	h.items[child], h.items[parent] = h.items[parent], h.items[child]
	return true
}
