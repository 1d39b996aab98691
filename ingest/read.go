package ingest

import (
	"fmt"
	"io"
	"time"

	"corehours/ingest/internal/sacct"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/ledger/event"
)

// Options say what a file cannot say for itself.
type Options struct {
	Columns []string       // of a sacct table without a header, as given to sacct's -o
	Zone    *time.Location // of times printed without an offset; UTC if nil
}

// Summary tells what a file was, and what became of the rows that gave no event.
type Summary struct {
	Format   string // such as "sacct table"
	Steps    int64  // rows of job steps, which are folded into their runs
	Warnings []string
	Notes    []string
}

// Read sends the events of one file to a sink.
func Read(name string, r io.Reader, opts Options, to event.Sink) (Summary, error) {
	src := &source.Source{Name: name, Zone: opts.Zone, Emit: to}
	if src.Zone == nil {
		src.Zone = time.UTC
	}
	plain, err := source.Unpack(r)
	if err == nil {
		lines := source.Split(source.Decode(plain))
		if layout, above := sacct.Schema.Find(lines.Opening(table.MostTitleLines)); layout != nil {
			err = sacct.Read(src, lines, layout, above)
		} else if opts.Columns != nil {
			err = sacct.ReadNamed(src, lines, opts.Columns)
		} else {
			err = fmt.Errorf("it is of no known kind")
		}
	}
	if err != nil {
		return Summary{}, fmt.Errorf("%s: %w", name, err)
	}
	return Summary{"sacct table", src.Steps, src.Warnings.Lines(), src.Notes.Lines()}, nil
}
