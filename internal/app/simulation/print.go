package simulation

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/words"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// Report is what simulate prints.
type Report struct {
	Policy  scheduler.Policy `json:"policy"`
	Machine string           `json:"machine"`

	Jobs        int `json:"jobs"`
	Rejected    int `json:"rejected"`
	Unusable    int `json:"unusable"`
	Unreadable  int `json:"unreadable"`
	Backfilled  int `json:"backfilled"`
	TimedOut    int `json:"timed_out"`
	Preemptions int `json:"preemptions"`

	MeanWait    float64          `json:"mean_wait_seconds"`
	MedianWait  calendar.Seconds `json:"median_wait_seconds"`
	P95Wait     calendar.Seconds `json:"p95_wait_seconds"`
	LongestWait calendar.Seconds `json:"max_wait_seconds"`
	Slowdown    float64          `json:"bounded_slowdown"`
	Utilisation float64          `json:"utilisation"`
	Stranded    float64          `json:"stranded"`

	flat bool
}

// NewReport sums up a simulation.
func NewReport(s scheduler.Simulation, w cluster.Workload, r *scheduler.Result) Report {
	sum, cores, unusable := scheduler.Summarise(r.Outcomes), 0, 0
	for i := range s.Cluster.Nodes {
		cores += s.Cluster.Nodes[i].UsableCores()
	}
	machine := fmt.Sprintf("%s with %s", words.Count(len(s.Cluster.Nodes), "node"), words.Count(cores, "core"))
	if s.Flat {
		machine = "a pool of " + words.Count(cores, "processor")
	}
	for _, n := range w.Unusable {
		unusable += n
	}
	return Report{
		Policy: s.Policy, Machine: machine, flat: s.Flat,
		Jobs: sum.Jobs, Rejected: sum.Refused, Unusable: unusable, Unreadable: len(w.Unreadable),
		Backfilled: sum.Backfilled, TimedOut: sum.TimedOut, Preemptions: sum.Preemptions,
		MeanWait: sum.MeanWait(), MedianWait: sum.WaitPercentile(50), P95Wait: sum.WaitPercentile(95), LongestWait: sum.WaitPercentile(100),
		Slowdown: sum.Slowdown(), Utilisation: r.Load.Share(r.Load.Busy), Stranded: r.Load.Share(r.Load.Stranded),
	}
}

// JSON writes a result for a program.
func JSON[R any](w io.Writer, result R) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// Text writes the report for a person.
func (r Report) Text(w io.Writer) error {
	text := fmt.Appendf(nil, "%s ran under %s on %s.\n\n", words.Count(r.Jobs, "job"), r.Policy, r.Machine)
	line := func(label, value string) { text = fmt.Appendf(text, "%-20s %s\n", label, value) }
	line("Mean wait", fmt.Sprintf("%s (%s s)", Length(r.MeanWait), words.Number(r.MeanWait, 2)))
	line("Median wait", Length(float64(r.MedianWait)))
	line("95% started within", Length(float64(r.P95Wait)))
	line("Longest wait", Length(float64(r.LongestWait)))
	line("Bounded slowdown", words.Number(r.Slowdown, 2))
	line("Utilisation", Percent(r.Utilisation))
	if !r.flat {
		line("Stranded by memory", Percent(r.Stranded))
	}
	for _, count := range []struct {
		label string
		n     int
	}{
		{"Backfilled", r.Backfilled}, {"Timed out", r.TimedOut}, {"Preemptions", r.Preemptions},
		{"Rejected", r.Rejected}, {"Unusable", r.Unusable}, {"Unreadable rows", r.Unreadable},
	} {
		if count.n > 0 {
			line(count.label, words.Number(float64(count.n), 0))
		}
	}
	_, err := w.Write(text)
	return err
}

// Length writes seconds in the unit that a person would use.
func Length(seconds float64) string {
	switch size := math.Abs(seconds); {
	case size < 120:
		return words.Number(seconds, 0) + " s"
	case size < 2*3600:
		return words.Number(seconds/60, 1) + " min"
	case size < 3*86400:
		return words.Number(seconds/3600, 1) + " h"
	default:
		return words.Number(seconds/86400, 1) + " days"
	}
}

// Percent writes a fraction.
func Percent(fraction float64) string { return words.Number(100*fraction, 1) + "%" }

// Refusals gives each reason for which jobs could not run, the commonest first, with a count and the first such job.
func Refusals(jobs []cluster.Submission, outcomes []scheduler.Outcome) (lines []string) {
	count, first := map[string]int{}, map[string]int{}
	for i := range outcomes {
		if why := outcomes[i].Refused; why != nil {
			if count[why.Error()]++; count[why.Error()] == 1 {
				first[why.Error()] = i
			}
		}
	}
	for _, why := range slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], first[a]-first[b]) }) {
		who := "job " + jobs[first[why]].ID
		if count[why] > 1 {
			who += " and " + words.Count(count[why]-1, "other")
		}
		lines = append(lines, fmt.Sprintf("%s can never run: %s", who, why))
	}
	return lines
}

// WriteSchedule writes a row for each job that ran. Its times are on the workload's own clock: seconds from its start, or dates.
func WriteSchedule(to io.Writer, w cluster.Workload, outcomes []scheduler.Outcome, zone *time.Location) error {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	instant := func(t calendar.Time) string {
		if w.Origin != 0 {
			return number(int64(t) - w.Origin)
		}
		return t.In(zone).Format(time.RFC3339)
	}
	rows := csv.NewWriter(to)
	// The writer keeps its first error for Error to return.
	_ = rows.Write([]string{"job_id", "submit", "start", "end", "wait_seconds", "run_seconds", "state", "nodes", "cpus", "node_list", "backfilled", "preemptions"})
	for i := range outcomes {
		if o := &outcomes[i]; o.Refused == nil {
			_ = rows.Write([]string{
				w.Jobs[i].ID, instant(o.Submit), instant(o.Start), instant(o.End), number(int64(o.Wait)), number(int64(o.End - o.Start)),
				string(o.State), number(int64(o.Nodes)), number(int64(o.CPUs)), o.NodeList, strconv.FormatBool(o.Backfilled), number(int64(o.Preemptions)),
			})
		}
	}
	rows.Flush()
	return rows.Error()
}
