package runs

import (
	"cmp"
	"time"

	"corehours/ingest/internal/source"
	"corehours/internal/calendar"
	"corehours/internal/event"
)

// mostHeld bounds memory. Past it, runs are judged by what the export has shown so far.
const mostHeld = 100_000

// edge finds the runs whose End may be the edge of a --truncate window. Only the latest End of an export can be,
// so the runs that have the latest so far are held back.
type edge struct {
	src    *source.Source
	latest calendar.Time
	held   []event.Run
	keys   map[key]struct{} // of held, once there are too many to search

	proven bool // an unfinished run has an End, which only --truncate gives it

	// The runs that have the earliest Start: with --truncate, all that were running as the window opened.
	earliest, firstSubmit calendar.Time
	opening               int
	submitsDiffer         bool

	firstStart calendar.Time // of any run so far
}

type key struct {
	cluster, id string
	submit      calendar.Time
}

func keyOf(run *event.Run) key { return key{run.Cluster, run.JobIDRaw, run.Submit} }

func (e *edge) observe(r *Record) {
	e.proven = e.proven || r.waiting() && r.End.Known()
	run := &r.Run
	if !run.Started() {
		return
	}
	// --truncate lifts every earlier Start to the window's edge, so one that is later than another was not cut.
	e.firstStart = min(cmp.Or(e.firstStart, run.Start), run.Start)
	if run.Submit >= run.Start {
		return
	}
	if run.Start%60 == 0 && e.firstStart%60 != 0 && e.firstStart < run.Start {
		run.Unsure |= event.StartUncut
	}
	if e.earliest == 0 || run.Start < e.earliest {
		e.earliest, e.firstSubmit, e.opening, e.submitsDiffer = run.Start, run.Submit, 0, false
	}
	if run.Start == e.earliest {
		e.opening++
		e.submitsDiffer = e.submitsDiffer || run.Submit != e.firstSubmit
	}
}

// cut reports whether the latest End looks like the end of a window.
func (e *edge) cut() bool {
	const day, several = 24 * 60 * 60, 5
	end := e.latest
	if end%60 == 59 { // as in -E 2026-01-31T23:59:59
		end++
	}
	midnight := end%day == 0 || end.In(e.src.Zone).Format(time.TimeOnly) == "00:00:00"
	opened := e.opening >= several && e.submitsDiffer && e.earliest%60 == 0 && end%60 == 0
	return e.proven || midnight || opened
}

// pass emits a run or holds it back. Ended says that its End is one that the export printed.
func (e *edge) pass(run *event.Run, ended bool) error {
	if ended && run.End > e.latest {
		if err := e.release(false); err != nil {
			return err
		}
		e.latest = run.End
	}
	hold := ended && run.End == e.latest && run.Started() && !run.Unfinished
	if hold && len(e.held) == mostHeld || !hold && e.holds(run) {
		// Two records of one run must keep their order.
		if err := e.release(e.cut()); err != nil {
			return err
		}
	}
	if !hold {
		return e.src.Emit(run)
	}
	if e.held = append(e.held, *run); e.keys != nil {
		e.keys[keyOf(run)] = struct{}{}
	}
	return nil
}

func (e *edge) holds(run *event.Run) bool {
	const few = 16
	if len(e.held) <= few {
		for i := range e.held {
			if e.held[i].Submit == run.Submit && keyOf(&e.held[i]) == keyOf(run) {
				return true
			}
		}
		return false
	}
	if e.keys == nil {
		e.keys = make(map[key]struct{})
		for i := range e.held {
			e.keys[keyOf(&e.held[i])] = struct{}{}
		}
	}
	_, held := e.keys[keyOf(run)]
	return held
}

func (e *edge) release(cut bool) error {
	for i := range e.held {
		if cut {
			e.held[i].Unsure |= event.EndCut
		}
		if err := e.src.Emit(&e.held[i]); err != nil {
			return err
		}
	}
	e.held, e.keys = e.held[:0], nil
	return nil
}
