// Package swf reads the Standard Workload Format of the Parallel Workloads Archive: a header of comments,
// then a line of 18 numbers for each job, with -1 for what is unknown.
package swf

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"corehours/ingest/internal/source"
	"corehours/scheduler/cluster"
)

// The columns that matter, counted from zero.
const (
	colID = iota
	colSubmit
	_ // wait
	colRun
	colAllocated
	colCPUTime
	_ // memory used
	colRequested
	colEstimate
	colMemory
	colStatus
	colUser
	colGroup
	columns = 18
)

type row [columns]int64

type reader struct {
	cluster.Workload
	name     string
	header   map[string]int64
	requests map[[2]int64]*cluster.Request
	seen     map[int64]bool
}

// Recognises reports whether a file that begins so is a trace: whether it has a line of 18 numbers or the header's MaxProcs.
func Recognises(opening []string) bool {
	for _, line := range opening {
		key, _, _ := headerLine(line)
		if _, err := parseRow(line); err == nil || key == "maxprocs" {
			return true
		}
	}
	return false
}

// Read returns the jobs of a trace in order of submission.
func Read(lines *source.Lines, name string) (cluster.Workload, error) {
	r := reader{name: name, header: map[string]int64{}, requests: map[[2]int64]*cluster.Request{}, seen: map[int64]bool{}}
	r.Unusable = map[string]int{}
	for ; lines.Peek(0) != nil; lines.Skip(1) {
		r.line(strings.TrimSpace(lines.Peek(0).Text), lines.Peek(0).Number)
	}
	if err := lines.Err(); err != nil {
		return cluster.Workload{}, fmt.Errorf("%s: %w", name, err)
	}
	r.Processors = int(cmp.Or(r.header["maxprocs"], r.header["maxnodes"]))
	r.Origin = cmp.Or(r.header["unixstarttime"], cluster.DefaultOrigin)
	for i := range r.Jobs {
		job := &r.Jobs[i]
		job.Submit += r.Origin
		job.LimitSeconds = cmp.Or(job.LimitSeconds, r.header["maxruntime"])
	}
	// Jobs of the same second go in the order of their numbers, wherever they stand in the file.
	slices.SortFunc(r.Jobs, func(a, b cluster.Submission) int {
		return cmp.Or(cmp.Compare(a.Submit, b.Submit), len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID))
	})
	return r.Workload, nil
}

func (r *reader) line(text string, number int64) {
	if key, value, ok := headerLine(text); ok {
		r.header[key] = value
	}
	if text, _, _ = strings.Cut(text, ";"); text == "" {
		return
	}
	fields, err := parseRow(text)
	if err != nil {
		r.Unreadable = append(r.Unreadable, fmt.Sprintf("%s:%d: %v", r.name, number, err))
	} else if cause := r.add(fields); cause != "" {
		r.Unusable[cause]++
	}
}

// headerLine reads a comment such as "; MaxProcs: 128".
func headerLine(text string) (key string, value int64, ok bool) {
	text, isComment := strings.CutPrefix(strings.TrimSpace(text), ";")
	key, text, _ = strings.Cut(text, ":")
	text, _, _ = strings.Cut(strings.TrimSpace(text), " ")
	value, err := strconv.ParseInt(text, 10, 64)
	if !isComment || err != nil || value <= 0 || value > cluster.MaxSeconds {
		return "", 0, false
	}
	return strings.ToLower(strings.TrimSpace(key)), value, true
}

func parseRow(text string) (fields row, err error) {
	words := strings.Fields(text)
	if len(words) != columns {
		return fields, fmt.Errorf("a job has %d numbers with spaces between them, and this line has %d", columns, len(words))
	}
	for i, word := range words {
		// Some traces give times with decimals.
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || !(math.Abs(n) <= cluster.MaxSeconds) {
			return fields, fmt.Errorf("column %d is %.40q, which is not a number of at most %d", i+1, word, cluster.MaxSeconds)
		}
		fields[i] = int64(math.Round(n))
	}
	return fields, nil
}

// add keeps a job, or returns why it is of no use.
func (r *reader) add(f row) (cause string) {
	size := f[colRequested]
	if size <= 0 {
		size = f[colAllocated]
	}
	switch {
	case f[colStatus] >= 2 && f[colStatus] <= 4:
		return "a status of 2 to 4, which marks a part of a job listed elsewhere"
	case f[colSubmit] < 0:
		return "no submit time"
	case f[colRun] < 0:
		return "no run time"
	case size <= 0:
		return "no size"
	case r.seen[f[colID]]:
		return "the number of an earlier job"
	}
	r.seen[f[colID]] = true
	r.Jobs = append(r.Jobs, cluster.Submission{
		ID:           strconv.FormatInt(f[colID], 10),
		User:         named("user", f[colUser]),
		Account:      named("group", f[colGroup]),
		Submit:       f[colSubmit],
		LimitSeconds: max(0, f[colEstimate]),
		Request:      r.request(size, max(0, f[colMemory])),
		RunSeconds:   f[colRun],
		CPUMillis:    int64(min(float64(max(0, f[colCPUTime]))*float64(size)*1000, 1<<62)),
	})
	return ""
}

func named(kind string, number int64) string {
	if number < 0 {
		return "unknown"
	}
	return kind + strconv.FormatInt(number, 10)
}

func (r *reader) request(size, kibPerProcessor int64) *cluster.Request {
	key := [2]int64{size, (kibPerProcessor + 1023) / 1024}
	if r.requests[key] == nil {
		r.requests[key] = &cluster.Request{Tasks: int(size), MemPerCPUMiB: key[1]}
	}
	return r.requests[key]
}
