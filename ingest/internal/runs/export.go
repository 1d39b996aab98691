package runs

import (
	"cmp"
	"errors"

	"corehours/ingest/internal/source"
	"corehours/internal/event"
)

// Export takes the records of one call of sacct, in order.
type Export struct {
	// HasEnd is false where the export gives only Start and Elapsed, so that a missing End says nothing.
	HasEnd bool
	// AllRuns is true for a source that cannot hide the earlier runs of a requeued job.
	AllRuns bool

	src     *source.Source
	current event.Run // waits for its steps
	waiting bool
	ended   bool // the export printed an End for the current run
	usage   Usage
	edge    edge
	reruns  reruns
	doubts  doubts
}

// NewExport begins an export.
func NewExport(src *source.Source) *Export {
	return &Export{HasEnd: true, src: src, edge: edge{src: src}}
}

// Add takes a job's record. A record that cannot be charged gives a fault, for the caller to set it aside; err is the sink's.
func (x *Export) Add(r *Record) (fault, err error) {
	if err := x.Flush(); err != nil {
		return nil, err
	}
	run := &r.Run
	if fault := x.settle(r); fault != nil {
		return fault, nil
	}
	if fault := cmp.Or(r.checkNames(), r.checkPast(x.src.Now)); fault != nil {
		return fault, nil
	}
	if run.Started() {
		if fault := r.checkAllocation(); fault != nil && !errors.Is(fault, nodesDiffer{}) {
			return fault, nil
		} else if fault != nil && run.State != event.Resizing {
			x.src.Warnings.At(r.Line, fault.Error())
		}
		x.doubts.observe(run)
		if run.Account == "" {
			x.src.Warnings.At(r.Line, "the job has no account, so no group can be told from it")
		}
		if run.Unsure&event.MemRounded != 0 {
			x.src.Warnings.At(r.Line, "memory is printed with decimals and may be rounded; export with --noconvert for exact charges")
		}
	}
	if run.State == "" {
		run.State = guessState(run)
	}
	x.edge.observe(r)
	x.reruns.observe(r)
	x.current, x.waiting, x.ended, x.usage = *run, true, r.End.Known(), Usage{changes: x.usage.changes[:0]}
	return nil, nil
}

func guessState(run *event.Run) event.State {
	switch {
	case !run.Unfinished:
		return event.Unknown
	case run.Started():
		return event.Running
	}
	return event.Pending
}

// Step adds what a step measured to the run that was added last.
func (x *Export) Step(s Step) { x.usage.Add(s) }

// Steps gives the run that was added last all its steps.
func (x *Export) Steps(u Usage) { x.usage = u }

// Flush passes on the run that was added last: it has no more steps.
func (x *Export) Flush() error {
	if !x.waiting {
		return nil
	}
	x.waiting = false
	run := &x.current
	// A job's own TotalCPU is already the sum over its steps, unless the export left them out.
	run.CPUMillis = max(run.CPUMillis, x.usage.total.CPUMillis)
	run.MaxRSSKiB, run.Tasks = max(run.MaxRSSKiB, x.usage.total.MaxRSSKiB), max(run.Tasks, x.usage.tasks())
	if run.State == event.Resizing && run.Started() {
		x.usage.mendResized(run)
	}
	run.BatchStep = x.usage.batchShare(run)
	// With --truncate, only its steps show how long a job has been suspended so far.
	if run.State == event.Suspended && x.ended {
		run.Suspended = max(run.Suspended, min(x.usage.total.Suspended, run.Held().Length()))
	}
	return x.edge.pass(run, x.ended)
}

// Close passes on all that was held back.
func (x *Export) Close() error {
	if err := x.Flush(); err != nil {
		return err
	}
	if later := x.reruns.hidden(); later.line != 0 && !x.AllRuns {
		x.src.Warnings.At(later.line, "this job seems to have run before, but the export shows no requeued job's earlier runs; "+
			"export again with -D (--duplicates), or those go uncharged")
		x.doubts.hiddenRerun(later)
	}
	if err := x.doubts.emit(x.src.Emit); err != nil {
		return err
	}
	return x.edge.release(x.edge.cut())
}
