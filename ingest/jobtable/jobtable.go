// Package jobtable reads a workload from a table with a row for each job: when it is submitted, how long it runs,
// and its sbatch options.
package jobtable

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/ingest/sbatch"
	"corehours/scheduler/cluster"
)

var jobID = regexp.MustCompile(`^\d{1,18}([_+]\d{1,9})?$`)

type reader struct {
	cluster.Workload
	header
	clock    *field.Clock
	requests map[string]*cluster.Request
	seen     map[string]bool
	count    int  // of rows
	dated    bool // the first job's submit time was a date
	rows     []row
	tasks    int // that the rows stand for
}

// row is kept as written until the whole table is known to be within its limit, since an array stands for many jobs.
type row struct {
	line  int
	job   cluster.Submission
	fault error
}

// Read returns the jobs of a table, in the order written. The zone is that of dates which name none.
func Read(lines *source.Lines, name string, zone *time.Location) (cluster.Workload, error) {
	head, err := findHeader(lines.Opening(table.MostTitleLines))
	if lines.Err() != nil {
		return cluster.Workload{}, fmt.Errorf("%s: %w", name, lines.Err())
	} else if err != nil {
		return cluster.Workload{}, fmt.Errorf("%s:%w", name, err)
	}
	r := reader{header: head, requests: map[string]*cluster.Request{}, seen: map[string]bool{}}
	r.clock = field.NewClock(zone)
	r.clock.Learn(lines.Opening)
	for _, column := range head.unknown {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: column %.40q is ignored; a job's size and time limit go in options", name, head.line, column))
	}
	lines.Skip(head.line)
	rows := head.rows(&lineReader{lines: lines})
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return cluster.Workload{}, fmt.Errorf("%s: %w", name, err)
		}
		line, _ := rows.FieldPos(0)
		line += head.line
		if err := r.row(cells, line); err != nil {
			r.rows = append(r.rows, row{line: line, fault: err})
		}
		if r.tasks > maxJobs {
			return cluster.Workload{}, fmt.Errorf("%s:%d: this row takes the table past the limit of %d jobs and array tasks", name, line, maxJobs)
		}
	}
	for _, row := range r.rows {
		if row.fault == nil {
			row.fault = r.add(row.job)
		}
		if row.fault != nil {
			r.Unreadable = append(r.Unreadable, fmt.Sprintf("%s:%d: %v", name, row.line, row.fault))
		}
	}
	if !r.dated {
		r.Origin = cluster.DefaultOrigin
		for i := range r.Jobs {
			r.Jobs[i].Submit += r.Origin
		}
	}
	return r.Workload, nil
}

// lineReader hands lines to encoding/csv.
type lineReader struct {
	lines *source.Lines
	rest  strings.Reader
}

func (r *lineReader) Read(p []byte) (int, error) {
	if r.rest.Len() == 0 {
		line := r.lines.Peek(0)
		if line == nil {
			return 0, cmp.Or(r.lines.Err(), io.EOF)
		}
		r.rest.Reset(line.Text + "\n")
		r.lines.Skip(1)
	}
	return r.rest.Read(p)
}

func (h header) rows(in io.Reader) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.Comment, rows.FieldsPerRecord, rows.LazyQuotes = h.separator, '#', -1, true
	return rows
}

func (r *reader) row(cells []string, line int) error {
	if strings.TrimSpace(strings.Join(cells, "")) == "" {
		return nil
	}
	r.count++
	cell, err := r.cells(cells)
	if err != nil {
		return err
	}
	request, err := r.request(cell[colOptions])
	if err != nil {
		return err
	}
	job := cluster.Submission{
		ID: cmp.Or(cell[colID], strconv.Itoa(r.count)), Name: strings.Join(strings.Fields(cell[colName]), " "),
		User: cell[colUser], Account: cell[colAccount], Request: request,
	}
	if n, ok := whole(job.ID); ok {
		job.ID = strconv.FormatInt(n, 10)
	}
	if !jobID.MatchString(job.ID) {
		return fmt.Errorf("job_id %.40q is not a number such as 20 or 20_1; text belongs in the name column", job.ID)
	}
	if err := r.times(&job, cell); err != nil {
		return err
	}
	r.rows = append(r.rows, row{line: line, job: job})
	r.tasks += max(1, request.ArrayTasks)
	return nil
}

// maxJobs is Slurm's own ceiling on MaxArraySize.
const maxJobs = 4_000_001

// add keeps a job, or each task of an array.
func (r *reader) add(job cluster.Submission) error {
	ids := []string{job.ID}
	if tasks := job.Request.ArrayTasks; tasks > 1 {
		if strings.ContainsAny(job.ID, "_+") {
			return fmt.Errorf("job_id %q is that of one task, but the options make an array", job.ID)
		}
		ids = make([]string, tasks)
		for i := range ids {
			ids[i] = fmt.Sprintf("%s_%d", job.ID, i)
		}
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return r.seen[id] }); i >= 0 {
		return fmt.Errorf("job_id %q is already taken by an earlier row", ids[i])
	}
	for _, job.ID = range ids {
		r.Jobs, r.seen[job.ID] = append(r.Jobs, job), true
	}
	return nil
}

func (r *reader) request(options string) (*cluster.Request, error) {
	if r.requests[options] == nil {
		words := strings.ReplaceAll(strings.TrimPrefix(options, "sbatch "), "#SBATCH", " ")
		if strings.HasPrefix(words, "#") {
			return nil, fmt.Errorf("options: %.40q holds none; if a spreadsheet took them for a formula, make the column text", options)
		}
		request, err := parseOptions(words)
		if err != nil {
			return nil, fmt.Errorf("options: %w", err)
		}
		r.requests[options] = &request
	}
	return r.requests[options], nil
}

func (r *reader) times(job *cluster.Submission, cell [columns]string) (err error) {
	submit, dated, err := instant(cell[colSubmit], r.clock)
	if err != nil {
		return fmt.Errorf("submit: %w", err)
	}
	if r.tasks == 0 {
		r.dated = dated
	} else if dated != r.dated {
		return errors.New("submit: give dates in every row or seconds in every row, not some of each")
	}
	job.Submit = submit
	if job.RunSeconds, err = length(cell[colRun]); err != nil {
		return fmt.Errorf("run_time: %w", err)
	}
	if cell[colShrinkAfter] == "" && cell[colShrinkTo] == "" {
		return nil
	}
	if job.ShrinkAfterSeconds, err = length(cell[colShrinkAfter]); err != nil {
		return fmt.Errorf("shrink_after: %w", err)
	}
	nodes, ok := whole(cell[colShrinkTo])
	if job.ShrinkToNodes = int(nodes); !ok || nodes < 1 {
		return fmt.Errorf("shrink_to: %.40q is not a number of nodes, 1 or more", cell[colShrinkTo])
	}
	return nil
}

func parseOptions(line string) (cluster.Request, error) {
	words, err := sbatch.Split(line)
	if err != nil {
		return cluster.Request{}, err
	}
	return sbatch.Parse(words)
}
