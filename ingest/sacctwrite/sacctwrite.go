// Package sacctwrite prints runs as `sacct --parsable2 --duplicates --noconvert` would.
package sacctwrite

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/slurmvalue"
)

// Header is the first line. Its column "Simulated", which no sacct has, tells this text from a real export.
const Header = "JobID|JobIDRaw|Cluster|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|Elapsed|Suspended|Timelimit|" +
	"NNodes|NodeList|AllocCPUS|ReqTRES|AllocTRES|TotalCPU|MaxRSS|NTasks|Constraints|Simulated|JobName\n"

// NewSink prints the header, and returns a sink that prints runs under it in a form that ingest.Read takes back.
// Other events have no place in sacct's output, and are passed over.
func NewSink(w io.Writer, zone *time.Location) (event.Sink, error) {
	_, err := io.WriteString(w, Header)
	return func(e event.Event) error {
		if run, ok := e.(*event.Run); ok {
			return write(w, run, zone)
		}
		return nil
	}, err
}

// write prints a run and, if its memory was measured, the step that carries the measurement.
func write(w io.Writer, r *event.Run, zone *time.Location) error {
	end, limit, nodes := r.End, "UNLIMITED", r.NodeList
	if r.Unfinished {
		end = 0
	}
	if r.TimeLimit > 0 {
		limit = slurmvalue.Clock(int64(r.TimeLimit))
	}
	if !r.Started() {
		nodes = "None assigned"
	}
	times := fmt.Sprintf("%s|%s|%s|%s|%s|%s", instant(r.Submit, zone), instant(r.Eligible, zone), instant(r.Start, zone),
		instant(end, zone), slurmvalue.Clock(int64(r.RunSeconds())), slurmvalue.Clock(int64(r.Suspended)))
	held := fmt.Sprintf("%d|%s|%d", r.Allocated.Nodes, nodes, r.Allocated.CPUs)
	used := fmt.Sprintf("%s|%s.%03d", tres(r.Allocated), slurmvalue.Clock(r.CPUMillis/1000), r.CPUMillis%1000)
	_, err := fmt.Fprintf(w, "%s|%s|%s|%s|%s|%s|%s|%s|%s|%s|%s|%s|%s|||%s|yes|%s\n",
		r.JobID, r.JobIDRaw, text(r.Cluster), text(r.User), text(r.Account), text(r.Partition), text(r.QOS), r.State,
		times, limit, held, tres(r.Requested), used, r.Constraints, text(r.Name))
	if err != nil || r.MaxRSSKiB == 0 {
		return err
	}
	_, err = fmt.Fprintf(w, "%s.0|%s.0|%s||%s|||%s|%s||%s||%s|%dK|%d||yes|step\n",
		r.JobID, r.JobIDRaw, text(r.Cluster), text(r.Account), r.State, times, held, used, r.MaxRSSKiB, r.Tasks)
	return err
}

// instant gives local time as sacct does, but adds the offset in the repeated autumn hour, where it would be ambiguous.
func instant(t calendar.Time, zone *time.Location) string {
	if t == 0 {
		return "Unknown"
	}
	layout := "2006-01-02T15:04:05"
	if _, repeated := (calendar.Calendar{Zone: zone}).Twin(t); repeated {
		layout += "-0700"
	}
	return t.In(zone).Format(layout)
}

func tres(r event.Resources) string {
	if r.CPUs == 0 {
		return ""
	}
	list := fmt.Sprintf("billing=%d,cpu=%d", r.CPUs, r.CPUs)
	if r.GPUs > 0 {
		list += fmt.Sprintf(",gres/gpu=%d", r.GPUs)
	}
	if r.MemMiB > 0 {
		list += fmt.Sprintf(",mem=%dM", r.MemMiB)
	}
	return list + fmt.Sprintf(",node=%d", r.Nodes)
}

// text keeps a name in its own field, since the format has no escapes.
func text(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '|' || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
}
