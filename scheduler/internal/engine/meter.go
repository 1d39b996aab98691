package engine

import (
	"corehours/internal/calendar"
	"corehours/scheduler/internal/plan"
)

// Load says what the cores did, in core-seconds. Busy + Stranded + Idle + Down is the machine's capacity.
type Load struct {
	Busy     float64
	Stranded float64 // idle beyond what the node's free memory could serve, at its own memory per core
	Idle     float64
	Down     float64 // free on a node that is down or drained
}

// meter adds up the load, from the present state in thousandths of a core.
type meter struct {
	window                     calendar.Span
	at                         calendar.Time
	busy, stranded, idle, down int64

	sum      Load
	lastBusy Load // the sum when a job last ran
}

// count adds a node's state to the meter, or with a sign of -1 takes it out.
func (m *meter) count(p *plan.Plan, node int, up bool, sign int64) {
	all, free := p.Capacity(node), p.Free(node)
	m.busy += sign * 1000 * (all.Cores - free.Cores)
	if !up {
		m.down += sign * 1000 * free.Cores
		return
	}
	served := 1000 * free.Cores
	if all.MemMiB > 1 {
		served = min(served, 1000*all.Cores*free.MemMiB/all.MemMiB)
	}
	m.idle += sign * served
	m.stranded += sign * (1000*free.Cores - served)
}

func (m *meter) advance(now calendar.Time) {
	seconds := float64(calendar.Span{From: m.at, Until: now}.Clip(m.window).Length()) / 1000
	m.at = now
	m.sum.Busy += seconds * float64(m.busy)
	m.sum.Stranded += seconds * float64(m.stranded)
	m.sum.Idle += seconds * float64(m.idle)
	m.sum.Down += seconds * float64(m.down)
	if m.busy > 0 {
		m.lastBusy = m.sum
	}
}

// total covers the window or, if that is open-ended, the time up to the end of the last job.
func (m *meter) total() Load {
	if m.window.Until == calendar.Forever {
		return m.lastBusy
	}
	m.advance(m.window.Until)
	return m.sum
}
