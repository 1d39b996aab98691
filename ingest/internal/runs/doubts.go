package runs

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// doubts gathers what an export leaves in doubt, so that the books can hold it against closing.
type doubts struct {
	starts map[string]calendar.Span // of each cluster's runs
	found  []event.Doubt
}

func (d *doubts) observe(run *event.Run) {
	start := calendar.Span{From: run.Held().From, Until: run.Held().From + 1}
	if d.starts == nil {
		d.starts = map[string]calendar.Span{}
	}
	if known, ok := d.starts[run.Cluster]; !ok || !known.Holds(start.From) {
		d.starts[run.Cluster] = joined(cmp.Or(known, start), start)
	}
	if run.Allocated.MemMiB > 0 || run.Unsure&event.MemRequested == 0 {
		return
	}
	i := slices.IndexFunc(d.found, func(f event.Doubt) bool { return f.Cluster == run.Cluster })
	if i < 0 {
		d.found = append(d.found, event.Doubt{Cause: event.NoMemory, Cluster: run.Cluster, JobID: run.JobID, Span: start})
		return
	}
	d.found[i].Span = joined(d.found[i].Span, start)
}

func joined(a, b calendar.Span) calendar.Span {
	return calendar.Span{From: min(a.From, b.From), Until: max(a.Until, b.Until)}
}

// hiddenRerun puts all the export's time in doubt: where one earlier run is hidden, all are.
func (d *doubts) hiddenRerun(later sighting) {
	requeued := calendar.Span{From: later.submit, Until: later.submit + 1}
	span := joined(cmp.Or(d.starts[later.cluster], requeued), requeued)
	d.found = append(d.found, event.Doubt{Cause: event.HiddenReruns, Cluster: later.cluster, JobID: later.jobID, Span: span})
}

func (d *doubts) emit(to event.Sink) error {
	for _, doubt := range d.found {
		if err := to(doubt); err != nil {
			return err
		}
	}
	return nil
}
