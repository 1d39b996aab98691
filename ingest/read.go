// Package ingest reads what Slurm sites have (sacct, scontrol and sacctmgr output, slurm.conf, batch scripts)
// into events, clusters and requests. It knows a file by its content, and judges each on its own:
// whatever takes more than one record to decide is the ledger's job.
package ingest

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"time"

	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/ingest/internal/workbook"
	"corehours/ingest/jobcomp"
	"corehours/ingest/sacct"
	"corehours/ingest/sacctjson"
	"corehours/ingest/sacctmgr"
	"corehours/ingest/sacctwrite"
	"corehours/ingest/scontrol"
	"corehours/ingest/showjob"
	"corehours/ingest/slurmconf"
	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Options say what a file cannot say for itself.
type Options struct {
	Columns []string       // of a sacct table without a header, as given to sacct's -o
	Zone    *time.Location // of times printed without an offset; UTC if nil
	Now     calendar.Time  // a job that ends later is set aside; zero for no such check
}

// Summary tells what a file was, and what there is to say beside its events. Its messages do not name the file.
type Summary struct {
	Format    string // such as "sacct table"
	Steps     int64  // rows of job steps, which are folded into their runs
	Simulated bool   // it is what the simulator prints
	Warnings  []string
	Notes     []string
}

// Read sends the events of one file to a sink. The file may be compressed with gzip, zstd, bzip2 or xz.
// A row that cannot be read becomes an event.Reject. An error names the file and refuses all of it, with any events already sent.
func Read(name string, r io.Reader, opts Options, to event.Sink) (Summary, error) {
	f := file{Source: source.Source{Name: name, Zone: opts.Zone, Now: opts.Now, Emit: to}, columns: opts.Columns}
	if f.Zone == nil {
		f.Zone = time.UTC
	}
	if err := f.read(r); err != nil {
		if !strings.HasPrefix(err.Error(), name+":") {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return Summary{}, err
	}
	return Summary{Format: f.format, Steps: f.Steps, Simulated: f.simulated, Warnings: f.Warnings.Lines(), Notes: f.Notes.Lines()}, nil
}

type file struct {
	source.Source
	columns   []string
	format    string
	simulated bool
}

func (f *file) read(r io.Reader) error {
	plain, err := source.Unpack(r)
	if err != nil {
		return err
	}
	if workbook.Recognise(source.Head(plain)) {
		return f.readWorkbook(plain)
	}
	if err := checkContainer(source.Head(plain)); err != nil {
		return err
	}
	return f.readText(source.Decode(plain))
}

func (f *file) readText(text *bufio.Reader) error {
	// A job's name or submit line may quote any other format, so what opens with a header of sacct's is a table.
	if head := source.Head(text); !opensWithJobs(head) {
		switch kind := slurmconf.Recognise(head); {
		case sacctjson.Recognise(head):
			f.format = "sacct JSON"
			return sacctjson.Read(&f.Source, head, text)
		case jobcomp.Recognise(head):
			f.format = "job completion log"
			return jobcomp.Read(&f.Source, source.Split(text))
		case showjob.Recognise(head):
			f.format = "scontrol jobs"
			return showjob.ReadDetails(&f.Source, text)
		case scontrol.RecogniseConfig(head):
			f.format = "scontrol config"
			return scontrol.ReadConfig(&f.Source, source.Split(text))
		case scontrol.Recognise(head):
			f.format = "scontrol nodes"
			return scontrol.Read(&f.Source, text)
		case kind != slurmconf.Unknown:
			if err := checkOtherTool(head); err != nil {
				return err
			}
			return f.readConfiguration(kind, text)
		}
	}
	lines := source.Unwrap(source.Split(text))
	if found, err := f.readTable(lines); found || err != nil {
		return err
	}
	return unknown(lines.Opening(table.MostTitleLines))
}

func opensWithJobs(head []byte) bool {
	first, _, _ := strings.Cut(string(head[:min(len(head), 16<<10)]), "\n")
	layout := sacct.Schema.Header(strings.TrimSpace(first), "")
	return layout != nil && layout.Index("jobid", "jobidraw") >= 0
}

// readTable reads any of the formats that come line by line, and reports whether it found one.
func (f *file) readTable(lines *source.Lines) (bool, error) {
	opening := lines.Opening(table.MostTitleLines)
	if err := lines.Err(); err != nil {
		return false, err
	}
	if err := checkOtherTool([]byte(strings.Join(opening[:min(len(opening), 3)], "\n"))); err != nil {
		return false, err
	}
	if sacctmgr.IsDump(opening) {
		f.format = "sacctmgr dump"
		return true, sacctmgr.ReadDump(&f.Source, lines)
	}
	if found, ok := sacctmgr.Find(opening); ok {
		f.format = found.Format
		return true, found.Read(&f.Source, lines)
	}
	layout, above := sacct.Schema.Find(opening)
	switch {
	case layout != nil && (len(f.columns) == 0 || !table.HasRows(opening[:above])):
		f.format, f.simulated = "sacct table", opening[above]+"\n" == sacctwrite.Header
		if f.simulated {
			f.Now = 0
		}
		return true, sacct.Read(&f.Source, lines, layout, above)
	case len(f.columns) > 0 && strings.TrimSpace(strings.Join(opening, "")) != "":
		f.format = "sacct table"
		return true, sacct.ReadNamed(&f.Source, lines, f.columns)
	}
	return false, nil
}

func (f *file) readWorkbook(r io.Reader) error {
	name := f.Name
	err := workbook.Sheets(r, len(f.columns), func(sheet string, lines *source.Lines) error {
		if f.format != "" {
			f.Name = fmt.Sprintf("%s (%s)", name, sheet) // row numbers begin again
		}
		found, err := f.readTable(lines)
		if err != nil {
			return fmt.Errorf("sheet %q: %w", sheet, err)
		}
		if !found && lines.Peek(0) != nil {
			f.Warnings.Add(fmt.Sprintf("sheet %q has no header of sacct's or sacctmgr's, and is not read", sheet))
		}
		return nil
	})
	if err == nil && f.format == "" {
		return runs.Refusal("no sheet of the workbook has a header of sacct's, such as JobID, Account, Start; name the columns with --columns")
	}
	f.format += " in a workbook"
	return err
}
