// Package jobcomp reads the log of jobcomp/filetxt, which is all the accounting that a site without slurmdbd has.
package jobcomp

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/keyvalue"
	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/internal/calendar"
	"corehours/internal/event"
)

var (
	opening = regexp.MustCompile(`(?m)^JobId=\d+ UserId=\S+ GroupId=.* JobState=`)

	// A job's name and its working directory are the user's text and may imitate any key, so a line is matched as a whole.
	layout = regexp.MustCompile(`^JobId=(\d+) UserId=(.*?)\(\d+\) GroupId=(.*?)\(\d+\) Name=(?s:(.*)) JobState=(\w+) Partition=(\S*) ` +
		`TimeLimit=(\S+) StartTime=(\S+) EndTime=(\S+) NodeList=(\S*) NodeCnt=\d+ ProcCnt=(\d+) WorkDir=(?s:.*) (ReservationName=.* ExitCode=\S+) ?$`)
)

// Recognise reports whether a file opens as the log does.
func Recognise(head []byte) bool { return opening.Match(head) }

// Read emits a run for each line. A last line without its end is still being written, and is left for the next reading.
func Read(src *source.Source, lines *source.Lines) error {
	export := runs.NewExport(src)
	export.AllRuns = true
	clock := field.NewClock(src.Zone)
	for lines.Peek(0) != nil {
		line := take(lines)
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		record, fault := decode(line, clock)
		if fault != nil && line.Open {
			src.Warnings.At(line.Number, "the last line is not finished yet; load the log again later")
			continue
		}
		var err error
		if fault == nil {
			fault, err = export.Add(record)
		}
		if fault != nil {
			err = src.Reject(line.Number, line.Text, fault.Error(), source.About{Cluster: record.Run.Cluster, JobID: record.Run.JobID})
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(lines.Err(), export.Close())
}

// take joins the lines of a job whose name holds line ends.
func take(lines *source.Lines) source.Line {
	const mostLines = 100
	line := *lines.Peek(0)
	lines.Skip(1)
	for range mostLines {
		next := lines.Peek(0)
		if next == nil || strings.HasPrefix(next.Text, "JobId=") || strings.Contains(line.Text, " ExitCode=") {
			break
		}
		line.Text += "\n" + next.Text
		line.Open = next.Open
		lines.Skip(1)
	}
	return line
}

func decode(line source.Line, clock *field.Clock) (*runs.Record, error) {
	r := &runs.Record{Line: line.Number, Elapsed: runs.Absent, Suspended: runs.Absent}
	m := layout.FindStringSubmatch(source.Clean(line.Text))
	if m == nil {
		return r, errors.New("the line is cut short, or is not one that jobcomp/filetxt writes since Slurm 17.11")
	}
	id, user, group, name, state, partition, limit, start, end, nodes, cpus := m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11]
	rest := keyvalue.Split(m[12])
	r.Run = event.Run{
		JobID: displayID(id, rest), JobIDRaw: id, State: event.State(state), Name: name,
		User: user, Account: cmp.Or(rest.Get("Account"), group), Partition: partition, NodeList: nodes,
		QOS: rest.Get("QOS"), Reservation: rest.Get("ReservationName"), WCKey: strings.TrimPrefix(rest.Get("WcKey"), "*"),
	}
	if cluster := rest.Get("Cluster"); cluster != "unknown" {
		r.Run.Cluster = cluster
	}
	// Only what has ended is logged. A run that was requeued has the state that its job went back to.
	if r.Run.State == event.Pending {
		r.Run.State = event.Requeued
	}
	if minutes, ok := field.Digits(limit); ok && minutes < 1<<31/60 {
		r.Run.TimeLimit = calendar.Seconds(minutes * 60)
	}
	var held field.Tally
	var errs [4]error
	r.Submit, errs[0] = clock.Read(rest.Get("SubmitTime"))
	r.Start, errs[1] = clock.Read(start)
	r.End, errs[2] = clock.Read(end)
	errs[3] = held.Add(rest.Get("Tres"))
	r.Eligible, _ = clock.Read(rest.Get("EligibleTime"))
	if !r.Started() {
		r.Run.Requested = held.Total()
		return r, errors.Join(errs[:]...)
	}
	held.Allot(&r.Run)
	if r.Run.Allocated.CPUs == 0 {
		r.Run.Allocated.CPUs, _ = field.Digits(cpus)
	}
	return r, errors.Join(errs[:]...)
}

func displayID(id string, rest keyvalue.Record) string {
	switch {
	case rest.Get("ArrayJobId") != "":
		return rest.Get("ArrayJobId") + "_" + rest.Get("ArrayTaskId")
	case rest.Get("HetJobId") != "":
		return rest.Get("HetJobId") + "+" + rest.Get("HetJobOffset")
	}
	return id
}
