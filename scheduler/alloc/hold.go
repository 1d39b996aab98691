package alloc

import (
	"fmt"
	"math/bits"

	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// Hold takes what a job is known to have had on a node, in service or not, and returns it as a share to release later.
// Where the record gives only counts, it takes the lowest free cores and GPUs. If the node lacks the room,
// Hold says what is short and changes nothing.
func (s *State) Hold(h cluster.Holding) (Share, error) {
	node, found := s.index[h.Node]
	if !found {
		return Share{}, fmt.Errorf("the cluster has no node %.60q", h.Node)
	}
	k, r := s.kindOf(node), s.rooms[node]
	share := Share{Node: node, CPUs: h.CPUs, partition: -1, cores: make(bitset.Set, len(k.cores))}
	if h.Partition != "" {
		share.partition = s.partitionIndex(h.Partition)
	}
	if s.cluster.Selection.TrackMemory {
		share.MemMiB = h.MemMiB
	}
	if share.MemMiB < 0 || share.MemMiB > r.memMiB {
		return Share{}, fmt.Errorf("%s has %d of %d MiB free, not %d", h.Node, r.memMiB, k.idle.memMiB, h.MemMiB)
	}
	if err := s.holdCores(&share, h); err != nil {
		return Share{}, err
	}
	if err := s.holdGPUs(&share, h); err != nil {
		return Share{}, err
	}
	s.Take(Placement{share})
	return share, nil
}

func (s *State) holdCores(share *Share, h cluster.Holding) error {
	k, free := s.kindOf(share.Node), s.freeCores(share.Node)
	if len(h.CPUIDs) > 0 {
		for _, id := range h.CPUIDs {
			core := id / k.ThreadsPerCore
			if id < 0 || !k.cores.Has(core) {
				return fmt.Errorf("%s has no CPU %d for jobs", h.Node, id)
			} else if !free.Has(core) {
				return fmt.Errorf("CPU %d of %s is held by another job", id, h.Node)
			}
			share.cores.Add(core)
		}
		share.Cores = share.cores.Count()
		share.CPUs = share.Cores * k.CPUsPerCore()
		return nil
	}
	share.Cores = ceilDiv(max(0, h.CPUs), k.CPUsPerCore())
	if have := s.rooms[share.Node].cores; share.Cores > have {
		return fmt.Errorf("%s has %d of %d CPUs free, not %d", h.Node, have*k.CPUsPerCore(), k.UsableCPUs(), h.CPUs)
	}
	for w, missing := 0, share.Cores; missing > 0; w++ {
		share.cores[w] = bitset.Lowest(free[w], min(64, missing))
		missing -= bits.OnesCount64(share.cores[w])
	}
	return nil
}

func (s *State) holdGPUs(share *Share, h cluster.Holding) error {
	free := s.rooms[share.Node].gpus
	for _, id := range h.GPUIDs {
		if id < 0 || free&(1<<id) == 0 {
			return fmt.Errorf("GPU %d of %s is not there, or is held by another job", id, h.Node)
		}
		share.gpus |= 1 << id
	}
	if len(h.GPUIDs) == 0 {
		if have := bits.OnesCount64(free); h.GPUs > have {
			return fmt.Errorf("%s has %d of %d GPUs free, not %d", h.Node, have, s.kindOf(share.Node).GPUCount(), h.GPUs)
		}
		share.gpus = bitset.Lowest(free, h.GPUs)
	}
	share.GPUs = bits.OnesCount64(share.gpus)
	return nil
}
