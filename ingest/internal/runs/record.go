// Package runs turns sacct's records, from a table or JSON, into runs: it settles what their times mean, folds their steps
// into them, and watches for signs of how the export was made.
package runs

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"corehours/ingest/internal/field"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

// Command is the export that gives every charge exactly.
const Command = "SLURM_TIME_FORMAT=%s sacct --allusers --duplicates --parsable2 --noconvert -S START -E END -o " +
	"JobID,JobIDRaw,Cluster,User,Account,Partition,QOS,State,Submit,Eligible,Start,End,ElapsedRaw,Constraints,Suspended,Timelimit," +
	"NodeList,ReqTRES,AllocTRES,TotalCPU,MaxRSS,NTasks,Reservation,JobName"

// NoJobs warns of an export that is sound but empty.
const NoJobs = "the export holds no jobs; check its -S and -E, and that it was made with --allusers"

// Refusal gives the cause for which a file is refused, and the command that would export it properly.
func Refusal(format string, args ...any) error {
	return fmt.Errorf("%w. Export with:\n  %s", fmt.Errorf(format, args...), Command)
}

// Absent marks a length of time that the export does not give.
const Absent calendar.Seconds = -1

// Record is a job's record as sacct gave it. Its Run lacks the times, which Export.Add works out from those beside it.
type Record struct {
	Run  event.Run
	Line int64

	Submit, Eligible, Start, End field.Stamp
	Elapsed, Suspended           calendar.Seconds // or Absent
	Restarted, LimitUnknown      bool

	resized bool // it goes on from the record before it
}

// HasNodes is false for the node list of a job that was never given any.
func HasNodes(list string) bool {
	return list != "" && list != "None assigned" && list != "(null)" && list != "(unknown)"
}

// Started reports whether the record is of a run that held nodes. With --truncate, and before Slurm 22.05, one that did not has a Start too.
func (r *Record) Started() bool {
	return r.Start.Known() && HasNodes(r.Run.NodeList) && r.Run.State != event.Pending
}

func (r *Record) waiting() bool {
	return r.Run.State == event.Pending || r.Run.State == event.Running || r.Run.State == event.Suspended
}

// checkNeverStarted refuses a record that shows use, but not when or where.
func (r *Record) checkNeverStarted() error {
	run := &r.Run
	used := r.Elapsed > 0 || r.Elapsed == Absent && r.Start.Known() && r.End.Early > r.Start.Early
	switch {
	case run.State == event.Pending:
	case HasNodes(run.NodeList) && (used || run.State == event.Completed || run.State == event.Running):
		return errors.New("the job ran on nodes, but has no Start")
	case used && r.Start.Known() && (run.Allocated.CPUs > 0 || run.NodeList == "" || run.NodeList == "(unknown)"):
		return errors.New("the job ran, but has no NodeList")
	}
	return nil
}

// checkNames refuses a name that has lost letters, since it could not be told from others that have.
func (r *Record) checkNames() error {
	if strings.ContainsRune(r.Run.Account, utf8.RuneError) || strings.ContainsRune(r.Run.User, utf8.RuneError) {
		return errors.New("the name of its account or user is not UTF-8; save the file as UTF-8, or convert it with iconv")
	}
	return nil
}

// checkPast refuses a run that has not happened yet. Clocks may differ a little.
func (r *Record) checkPast(now calendar.Time) error {
	const clockError = 15 * 60
	last := max(r.Run.Submit, r.Run.Start)
	if !r.Run.Unfinished {
		last = max(last, r.Run.End)
	}
	if now != 0 && last > now.Add(clockError) {
		return errors.New("the job ends in the future; check the record, this machine's clock and the site's timezone")
	}
	return nil
}

// checkAllocation refuses what no cluster could have allocated, and counts the nodes where the record does not.
func (r *Record) checkAllocation() error {
	const mostCPUs, mostMiB = 100_000_000, 1 << 36
	got := &r.Run.Allocated
	nodes, err := hostlist.Count(r.Run.NodeList)
	switch {
	case err != nil:
		return fmt.Errorf("NodeList: %w", err)
	case got.CPUs <= 0:
		return errors.New("the job ran, but its record gives no allocated CPUs")
	case got.CPUs > mostCPUs || got.GPUs > mostCPUs || got.Nodes > mostCPUs || got.MemMiB > mostMiB:
		return fmt.Errorf("the allocation is past the limit of %d CPUs, GPUs or nodes, or %d PiB", mostCPUs, mostMiB>>30)
	case got.Nodes == 0:
		got.Nodes = int64(nodes)
	}
	if got.Nodes != int64(nodes) {
		return nodesDiffer{}
	}
	return nil
}

type nodesDiffer struct{}

func (nodesDiffer) Error() string {
	return "NodeList and AllocTRES give different numbers of nodes; the charge is shared over the nodes listed"
}
