package sacct

import (
	"errors"
	"fmt"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/internal/event"
)

type reader struct {
	src    *source.Source
	clock  *field.Clock
	layout *table.Layout
	at     columns
	export *runs.Export
	record runs.Record
	job    string // the id of the last job's row, to which steps belong

	jobs, steps, rejects int64
	headless             bool
	firstFault, failure  string
}

// Read reads a table whose header has so many lines above it.
func Read(src *source.Source, lines *source.Lines, layout *table.Layout, above int) error {
	return (&reader{src: src}).read(lines, layout, above)
}

// ReadNamed reads a table without a header, whose columns are named as they were to sacct's -o.
func ReadNamed(src *source.Source, lines *source.Lines, names []string) error {
	var bare []string
	for _, name := range names {
		name, _, _ = strings.Cut(name, "%")
		bare = append(bare, fullName(name))
	}
	return (&reader{src: src, headless: true}).read(lines, Schema.Named(bare, lines.Opening(20)), 0)
}

func (r *reader) read(lines *source.Lines, layout *table.Layout, above int) error {
	r.clock = field.NewClock(r.src.Zone)
	r.clock.Learn(lines.Opening)
	if err := table.Read(r.src, lines, Schema, layout, above, r); err != nil {
		return err
	}
	if err := r.export.Close(); err != nil {
		return err
	}
	r.src.Steps += r.steps
	return r.verdict()
}

// verdict refuses a file that would otherwise pass as a period without use.
func (r *reader) verdict() error {
	switch {
	case r.jobs > 0:
	case r.failure != "":
		return runs.Refusal("the export failed: %.200q", r.failure)
	case r.headless && r.rejects > 0:
		return runs.Refusal("no row fits the %d columns given with --columns (%s)", len(r.layout.Columns), r.firstFault)
	case r.steps > 0 && r.rejects == 0:
		return runs.Refusal("it holds only job steps (ids with a dot, such as 7.batch or 7.0), and only a job's own row can be charged")
	case r.rejects == 0:
		r.src.Warnings.Add(runs.NoJobs)
	}
	return nil
}

// Begin starts an export.
func (r *reader) Begin(layout *table.Layout) error {
	if r.export != nil {
		if err := r.export.Close(); err != nil {
			return err
		}
	}
	r.layout, r.at, r.job = layout, locate(layout), ""
	r.export = runs.NewExport(r.src)
	r.export.HasEnd = r.at.end >= 0
	r.at.warn(r.src)
	return r.at.check()
}

// Row takes a job's row or a step's.
func (r *reader) Row(row *table.Row) error {
	if row.Fault != "" {
		return r.reject(row, row.Fault)
	}
	id := row.Cell(r.at.id)
	if job, _, dotted := strings.Cut(id, "."); dotted && isJobID(id) && !strings.Contains(id, "[") || r.lostItsDot(row, id) {
		if job != r.job && r.gainedADot(row, id) {
			return r.reject(row, "it has a step's id, but a job's user and partition; if a spreadsheet made the id a decimal number, save that column as text")
		}
		r.step(row, job)
		return nil
	}
	if err := r.checkWidths(row); err != nil {
		return err
	}
	fault := r.decode(row)
	if fault == nil && row.Open {
		fault = r.checkWhole(row)
	}
	if fault == nil {
		var err error
		if fault, err = r.export.Add(&r.record); err != nil {
			return err
		}
	}
	if fault == nil {
		r.jobs, r.job = r.jobs+1, id
		return nil
	}
	if _, ambiguous := errors.AsType[*field.AmbiguousDate](fault); ambiguous {
		return fmt.Errorf("line %d: %w", row.Line, fault)
	}
	return r.reject(row, fault.Error())
}

// lostItsDot knows step 7.0 after a spreadsheet has made the number 7 of it: a step has neither user nor partition.
func (r *reader) lostItsDot(row *table.Row, id string) bool {
	if id == r.job && r.beginsWithinJob(row) {
		return true
	}
	if max(r.at.user, r.at.partition) < 0 || row.Cell(r.at.user) != "" || row.Cell(r.at.partition) != "" {
		return false
	}
	_, number := field.Digits(id)
	return number && (id == r.job || min(r.at.user, r.at.partition) >= 0 && row.Cell(r.at.submit) == row.Cell(r.at.start))
}

// beginsWithinJob reports whether a row was submitted and started while the last job ran. Two runs of one job never overlap.
func (r *reader) beginsWithinJob(row *table.Row) bool {
	submit, err := r.clock.Read(row.Cell(r.at.submit))
	run := &r.record.Run
	return err == nil && row.Cell(r.at.submit) == row.Cell(r.at.start) && submit.Early == submit.Late &&
		submit.Early != run.Submit && run.Started() && !run.Unfinished && run.Held().Holds(submit.Early)
}

// gainedADot knows job 7 written as 7.0, and job 1234 as 1.234.
func (r *reader) gainedADot(row *table.Row, id string) bool {
	_, after, _ := strings.Cut(id, ".")
	_, number := field.Digits(after)
	return number && (after == "0" || len(after) >= 3) && row.Cell(r.at.user) != "" && row.Cell(r.at.partition) != ""
}

func (r *reader) step(row *table.Row, job string) {
	if r.steps++; row.Open {
		r.src.Warnings.At(row.Line, noLineEnd)
	}
	if job != r.job {
		r.src.Warnings.At(row.Line, "this step does not follow its job's row, so what it measured is not used; steps are never charged")
		return
	}
	used := r.measured(row)
	_, used.Name, _ = strings.Cut(row.Cell(r.at.id), ".")
	if used.Tasks == 0 && used.Name == runs.BatchStep {
		used.Tasks = 1 // the script is one task, whatever it starts
	}
	resized := r.record.Run.State == event.Resizing
	if resized || used.Name == runs.BatchStep && r.record.Run.Allocated.Nodes > 1 {
		var held field.Tally
		if held.Add(row.Cell(r.at.allocTRES)) == nil {
			used.NodeList, used.Held = row.Cell(r.at.nodeList), held.Total()
		}
	}
	// A step's times only sharpen its run's, so those that cannot be read count as unknown.
	if used.MaxRSSKiB > 0 || resized {
		start, _ := r.clock.Read(row.Cell(r.at.start))
		end, _ := r.clock.Read(row.Cell(r.at.end))
		used.Start, used.End = start.Early, end.Late
	}
	if r.record.Run.State == event.Suspended {
		used.Suspended, _ = length(row, -1, 1, r.at.suspended)
	}
	r.export.Step(used)
}

func (r *reader) reject(row *table.Row, reason string) error {
	if reason == source.FailureReason {
		r.failure = row.Text
	}
	if r.rejects++; r.rejects == 1 {
		r.firstFault = fmt.Sprintf("line %d: %s", row.Line, reason)
	}
	const hopeless = 1000
	if r.headless && r.jobs == 0 && r.rejects == hopeless {
		return r.verdict()
	}
	var about source.About
	// The last piece of a faulty row may be cut short.
	if id := row.Cell(r.at.id); isJobID(id) && (row.Fault == "" || r.at.id < len(row.Cells)-1) {
		about.JobID, _, _ = strings.Cut(id, ".")
		if submit, err := r.clock.Read(row.Cell(r.at.submit)); err == nil && !submit.Coarse && r.inPlace(row, r.at.submit) {
			about.Submit = submit.Early
		}
		if r.inPlace(row, r.at.cluster) {
			about.Cluster = row.Cell(r.at.cluster)
		}
	}
	if about.JobID != "" && about.JobID != r.job || about.JobID == row.Cell(r.at.id) {
		// The steps below are this row's, not those of the run before it.
		r.job = about.JobID
		if err := r.export.Flush(); err != nil {
			return err
		}
	}
	return r.src.Reject(row.Line, row.Text, reason, about)
}

// inPlace reports whether a cell of a row that is set aside can be trusted to be whole and in its column.
func (r *reader) inPlace(row *table.Row, column int) bool {
	if row.Fault == "" {
		return true
	}
	if column < 0 || column >= len(row.Cells)-1 {
		return false
	}
	for i, c := range r.layout.Columns[:column] {
		if cell := row.Cell(i); c.Kind == table.Text && row.Fault != table.CutShort || c.Kind != table.Text && cell != "" && !c.Kind.Fits(cell) {
			return false
		}
	}
	return true
}
