package alloc

import (
	"fmt"
	"math/bits"
	"slices"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// State is what is free on a cluster at one moment. One goroutine may use it at a time; clones are independent.
type State struct {
	*layout
	rooms  []room
	cores  bitset.Set          // the free cores of all nodes
	health []cluster.NodeState // Idle for a node in service, whatever it runs
	open   bitset.Set          // in service, with a free core
	idle   bitset.Set          // in service, with all cores free
	sealed bitset.Set          // held by a job of a whole-node partition
	capped [][]int             // CPUs in use by partition and node, for partitions with MaxCPUsPerNode

	coreGauge, memGauge gauge // the free cores and memory once more, for testing many nodes at once

	search search // working memory, kept so that a placement allocates only its result
	empty  *State // for asking whether a request could ever run
}

// room is what is free on one node.
type room struct {
	cores  int
	memMiB int64
	gpus   uint64
}

// Resources counts cores, memory and GPUs on one node.
type Resources struct {
	Cores  int
	MemMiB int64
	GPUs   int
}

// Placement is a job's shares, in the order of their nodes. Any part of it can be released on its own.
type Placement []Share

// Share is what a job has of one node.
type Share struct {
	Node int
	Resources
	CPUs  int // as Slurm accounts them; under CR_CPU, this can be less than the threads of the cores
	Tasks int

	cores     bitset.Set
	gpus      uint64
	partition int
}

// New returns the cluster with nothing running, and its nodes in their configured states. The cluster must not change afterwards.
func New(c *cluster.Cluster) (*State, error) {
	l, err := newLayout(c)
	if err != nil {
		return nil, err
	}
	s := l.emptyState()
	for node := range c.Nodes {
		s.SetState(node, c.Nodes[node].State)
	}
	return s, nil
}

// Empty returns the same cluster with nothing running and every node in service. Jobs hold for both.
func (s *State) Empty() *State { return s.emptyState() }

func (l *layout) emptyState() *State {
	n := len(l.sites)
	s := &State{
		layout: l, rooms: make([]room, n), cores: make(bitset.Set, l.coreWords), health: make([]cluster.NodeState, n),
		open: bitset.New(n), idle: bitset.New(n), sealed: bitset.New(n), capped: make([][]int, len(l.partitions)),
	}
	var largest room
	for _, k := range l.kinds {
		largest.cores, largest.memMiB = max(largest.cores, k.idle.cores), max(largest.memMiB, k.idle.memMiB)
	}
	s.coreGauge, s.memGauge = newGauge(n, int64(largest.cores)), newGauge(n, largest.memMiB)
	for node := range n {
		s.setRoom(node, l.kindOf(node).idle)
		copy(s.freeCores(node), l.kindOf(node).cores)
	}
	for i, p := range l.cluster.Partitions {
		if p.MaxCPUsPerNode > 0 {
			s.capped[i] = make([]int, n)
		}
	}
	return s
}

// Clone returns an independent copy. Jobs and placements hold for both.
func (s *State) Clone() *State {
	clone := s.emptyState()
	clone.copyFrom(s)
	return clone
}

// copyFrom makes s equal to a state of which it is a clone, without allocating.
func (s *State) copyFrom(other *State) {
	copy(s.rooms, other.rooms)
	copy(s.cores, other.cores)
	copy(s.health, other.health)
	copy(s.open, other.open)
	copy(s.idle, other.idle)
	copy(s.sealed, other.sealed)
	copy(s.coreGauge.words, other.coreGauge.words)
	copy(s.memGauge.words, other.memGauge.words)
	for i := range s.capped {
		copy(s.capped[i], other.capped[i])
	}
}

// Cluster returns the cluster's description.
func (s *State) Cluster() *cluster.Cluster { return s.cluster }

// Node finds a node by name.
func (s *State) Node(name string) (node int, found bool) {
	node, found = s.index[name]
	return node, found
}

// Free returns what no job holds on a node, in service or not.
func (s *State) Free(node int) Resources { return s.rooms[node].counts() }

// Capacity returns what jobs can have of a node.
func (s *State) Capacity(node int) Resources { return s.kindOf(node).idle.counts() }

func (r room) counts() Resources { return Resources{r.cores, r.memMiB, bits.OnesCount64(r.gpus)} }

// SetState takes a node out of service, for Down or Drain, or else returns it. Its jobs keep their shares until released.
func (s *State) SetState(node int, state cluster.NodeState) {
	if state != cluster.Down && state != cluster.Drain {
		state = cluster.Idle
	}
	s.health[node] = state
	s.refresh(node)
}

// NodeState returns a node's state as sinfo shows it.
func (s *State) NodeState(node int) cluster.NodeState {
	switch {
	case s.health[node] != cluster.Idle || s.idle.Has(node):
		return s.health[node]
	case s.open.Has(node):
		return cluster.Mixed
	}
	return cluster.Allocated
}

// Take commits a placement. It panics if any of it is not free, since the caller has then lost track of the state.
func (s *State) Take(p Placement) { s.move(p, -1) }

// Release frees a placement, or some of its shares. It panics if any of it is not held.
func (s *State) Release(p Placement) { s.move(p, +1) }

// move adds shares to what is free, or with a negative sign removes them.
func (s *State) move(p Placement, sign int) {
	for i := range p {
		share := &p[i]
		r, free := s.rooms[share.Node], s.freeCores(share.Node)
		flip := uint64(sign >> 1) // all ones when taking, so that a clash is always a set bit
		clash := (r.gpus ^ flip) & share.gpus
		for w, word := range share.cores {
			clash |= (free[w] ^ flip) & word
			free[w] ^= word
		}
		r.gpus ^= share.gpus
		r.cores += sign * share.Cores
		r.memMiB += int64(sign) * share.MemMiB
		if clash != 0 || r.memMiB < 0 || r.memMiB > s.kindOf(share.Node).idle.memMiB {
			panic(fmt.Sprintf("alloc: a share of %s is taken or released twice", s.cluster.Nodes[share.Node].Name))
		}
		if share.partition >= 0 && s.capped[share.partition] != nil {
			s.capped[share.partition][share.Node] -= sign * share.Cores * s.kindOf(share.Node).CPUsPerCore()
		}
		if share.partition >= 0 && s.cluster.Partitions[share.partition].WholeNodes {
			s.sealed.Put(share.Node, sign < 0)
		}
		s.setRoom(share.Node, r)
	}
}

func (s *State) setRoom(node int, r room) {
	s.coreGauge.change(node, int64(s.rooms[node].cores), int64(r.cores))
	s.memGauge.change(node, s.rooms[node].memMiB, r.memMiB)
	s.rooms[node] = r
	s.refresh(node)
}

func (s *State) refresh(node int) {
	inService, free := s.health[node] == cluster.Idle, s.rooms[node].cores
	s.open.Put(node, inService && free > 0)
	s.idle.Put(node, inService && free == s.kindOf(node).idle.cores)
}

func (s *State) freeCores(node int) bitset.Set {
	return s.cores[s.sites[node].firstWord:][:len(s.kindOf(node).cores)]
}

// FreeCores lists the cores of a node that no job holds and that are not reserved.
func (s *State) FreeCores(node int) cluster.IDs { return slices.Collect(s.freeCores(node).All()) }

// UsableCores lists the cores of a node that are not reserved for the system.
func (s *State) UsableCores(node int) cluster.IDs { return slices.Collect(s.kindOf(node).cores.All()) }

// CoreIDs lists the share's cores, which are numbered socket by socket.
func (s Share) CoreIDs() cluster.IDs { return slices.Collect(s.cores.All()) }

// GPUIDs lists the share's GPUs.
func (s Share) GPUIDs() cluster.IDs { return slices.Collect(bitset.Set{s.gpus}.All()) }

// CPUIDs lists the threads of the share's cores as Slurm numbers them: core by core.
func (s Share) CPUIDs(n *cluster.Node) cluster.IDs {
	return s.threads(n, func(core, thread int) int { return core*n.ThreadsPerCore + thread })
}

// CPUSet lists the same threads as Linux usually numbers them: the first thread of every core, then the second.
func (s Share) CPUSet(n *cluster.Node) cluster.IDs {
	return s.threads(n, func(core, thread int) int { return thread*n.Cores() + core })
}

func (s Share) threads(n *cluster.Node, number func(core, thread int) int) (ids cluster.IDs) {
	for core := range s.cores.All() {
		for thread := range n.ThreadsPerCore {
			ids = append(ids, number(core, thread))
		}
	}
	slices.Sort(ids)
	return ids
}
