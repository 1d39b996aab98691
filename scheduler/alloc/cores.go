package alloc

import (
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

// picker moves cores of one node from the free ones to a share, until they cover its CPUs.
type picker struct {
	*kind
	fit         *fit
	free, taken bitset.Set
	cpusPerTask int
	cpus        int // still to cover
	inTask      int // CPUs of the current task that are covered
}

// pickCores chooses the cores for a share's CPUs, and settles the CPUs that are accounted.
func (h *search) pickCores(share *Share, o *offer) bool {
	j, unit := h.job, h.cluster.Selection.Unit
	h.spare = append(h.spare[:0], h.freeCores(share.Node)...)
	p := picker{kind: h.kindOf(share.Node), fit: h.fitOf(o), free: h.spare, taken: share.cores, cpusPerTask: j.cpusPerTask, cpus: share.CPUs}
	if j.whole {
		copy(p.taken, p.free)
		p.cpus = 0
	} else if p.narrow(h.rooms[share.Node].cores - int(o.cores)); j.blockCores {
		p.block()
	} else {
		p.cyclic()
	}
	if unit == cluster.BySocket {
		p.completeSockets(h.freeCores(share.Node))
	}
	if share.Cores = p.taken.Count(); unit != cluster.ByCPU || j.whole {
		share.CPUs = share.Cores * p.fit.threads
	}
	return p.cpus <= 0
}

func (p *picker) freeOn(socket int) int {
	return p.free.CountIn(socket*p.perSocket, (socket+1)*p.perSocket)
}

// narrow sets aside so many cores, each time the last one of the socket with the most. It leaves a job with GPUs on all sockets.
func (p *picker) narrow(cores int) {
	for range cores {
		fullest := 0
		for socket := range p.Sockets {
			if p.freeOn(socket) > p.freeOn(fullest) {
				fullest = socket
			}
		}
		core := (fullest+1)*p.perSocket - 1
		for !p.free.Has(core) {
			core--
		}
		p.free.Remove(core)
	}
}

// pick takes a socket's lowest free core, and returns how many CPUs that covers: none if the socket is full.
// With byTask, a core that a task keeps to itself covers no CPUs of the next task.
func (p *picker) pick(socket int, byTask bool) int {
	end := (socket + 1) * p.perSocket
	core := p.free.Next(socket*p.perSocket, end)
	if core == end {
		return 0
	}
	p.free.Remove(core)
	p.taken.Add(core)
	covered := p.fit.usable
	if byTask && p.fit.coresPerTask > 0 && p.cpus >= covered {
		covered = min(covered, p.cpusPerTask-p.inTask)
		p.inTask = (p.inTask + covered) % p.cpusPerTask
	}
	p.cpus -= covered
	return covered
}

// cyclic fills the sockets in order with whole tasks of several CPUs, and deals what is left round the sockets.
func (p *picker) cyclic() {
	for socket := 0; socket < p.Sockets && p.cpusPerTask > 1; socket++ {
		room := p.freeOn(socket) * p.fit.usable / p.cpusPerTask * p.cpusPerTask
		for room > 0 && p.cpus > 0 && p.freeOn(socket) > 0 {
			if covered := p.pick(socket, true); room < p.fit.usable {
				room = 0
			} else {
				room -= covered
			}
		}
	}
	for before := 0; p.cpus > 0 && p.cpus != before; {
		before = p.cpus
		for socket := 0; socket < p.Sockets && p.cpus > 0; socket++ {
			p.pick(socket, false)
		}
	}
}

// block takes the socket with the fewest free cores that holds the whole share or, while there is none, the one with the most.
func (p *picker) block() {
	needed := ceilDiv(p.cpus, p.fit.usable)
	if p.fit.coresPerTask > 0 {
		needed = p.cpus / p.cpusPerTask * p.fit.coresPerTask
	}
	for p.cpus > 0 {
		best, bestFree := 0, 0
		for socket := range p.Sockets {
			free := p.freeOn(socket)
			if free > bestFree && (bestFree < needed || bestFree == 0) || free >= max(1, needed) && free < bestFree {
				best, bestFree = socket, free
			}
		}
		if bestFree == 0 {
			return
		}
		for ; bestFree > 0 && p.cpus > 0; bestFree-- {
			p.pick(best, true)
		}
	}
}

// completeSockets adds the other free cores of every socket that the share touches.
func (p *picker) completeSockets(free bitset.Set) {
	for core := range free.All() {
		if first := core - core%p.perSocket; p.taken.CountIn(first, first+p.perSocket) > 0 {
			p.taken.Add(core)
		}
	}
}
