// Package jobtable reads a workload from a table with a row for each job: when it is submitted, how long it runs,
// and its sbatch options.
package jobtable

import (
	"bufio"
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

	"corehours/scheduler/cluster"
)

// Options says how to read the cells.
type Options struct {
	Zone         *time.Location // of dates that name none
	ParseRequest func(options string) (cluster.Request, error)
}

var jobID = regexp.MustCompile(`^\d{1,18}([_+]\d{1,9})?$`)

type reader struct {
	Options
	cluster.Workload
	header
	requests map[string]*cluster.Request
	seen     map[string]bool
	dated    bool // the first job's submit time was a date
}

// Read returns the jobs of a table, in the order written.
func Read(in io.Reader, source string, options Options) (cluster.Workload, error) {
	text := bufio.NewReaderSize(in, maxHeaderBytes)
	head, err := findHeader(text)
	if err != nil {
		return cluster.Workload{}, fmt.Errorf("%s:%w", source, err)
	}
	r := reader{Options: options, header: head, requests: map[string]*cluster.Request{}, seen: map[string]bool{}}
	rows := head.rows(text)
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return cluster.Workload{}, fmt.Errorf("%s: %w", source, err)
		}
		if err := r.row(cells); err != nil {
			line, _ := rows.FieldPos(0)
			r.Unreadable = append(r.Unreadable, fmt.Sprintf("%s:%d: %v", source, head.line+line, err))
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

func (h header) rows(in io.Reader) *csv.Reader {
	rows := csv.NewReader(in)
	rows.Comma, rows.Comment, rows.FieldsPerRecord, rows.LazyQuotes = h.separator, '#', -1, true
	return rows
}

func (r *reader) row(cells []string) error {
	if strings.TrimSpace(strings.Join(cells, "")) == "" {
		return nil
	}
	cell, err := r.cells(cells)
	if err != nil {
		return err
	}
	request, err := r.request(cell[colOptions])
	if err != nil {
		return err
	}
	job := cluster.Submission{
		ID: cmp.Or(cell[colID], strconv.Itoa(len(r.Jobs)+len(r.Unreadable)+1)), Name: cell[colName],
		User: cell[colUser], Account: cell[colAccount], Request: request,
	}
	if !jobID.MatchString(job.ID) {
		return fmt.Errorf("job_id %.40q is not a number such as 20 or 20_1; text belongs in the name column", job.ID)
	} else if r.seen[job.ID] {
		return fmt.Errorf("job_id %.40q is already taken by an earlier row", job.ID)
	}
	if err := r.times(&job, cell); err != nil {
		return err
	}
	r.seen[job.ID] = true
	return r.add(job)
}

// maxArray is Slurm's own ceiling on MaxArraySize.
const maxArray = 4_000_001

// add keeps a job, or each task of an array.
func (r *reader) add(job cluster.Submission) error {
	tasks := job.Request.ArrayTasks
	if tasks <= 1 {
		r.Jobs = append(r.Jobs, job)
		return nil
	}
	if len(r.Jobs)+tasks > maxArray {
		return fmt.Errorf("an array may not take a table past %d jobs", maxArray)
	}
	r.Jobs = slices.Grow(r.Jobs, tasks)
	for i := range tasks {
		task := job
		task.ID = fmt.Sprintf("%s_%d", job.ID, i)
		r.Jobs = append(r.Jobs, task)
	}
	return nil
}

func (r *reader) request(options string) (*cluster.Request, error) {
	if r.requests[options] == nil {
		request, err := r.ParseRequest(strings.TrimPrefix(options, "sbatch "))
		if err != nil {
			return nil, fmt.Errorf("options: %w", err)
		}
		r.requests[options] = &request
	}
	return r.requests[options], nil
}

func (r *reader) times(job *cluster.Submission, cell [columns]string) (err error) {
	submit, dated, err := instant(cell[colSubmit], r.Zone)
	if err != nil {
		return fmt.Errorf("submit: %w", err)
	}
	if len(r.Jobs) == 0 {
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
