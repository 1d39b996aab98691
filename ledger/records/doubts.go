package records

import (
	"context"
	"fmt"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Doubt is one that has been neither cleared nor dismissed.
type Doubt struct {
	ID     int64
	Source string // empty where no one file raised it
	event.Doubt
}

// DoubtRows is the table of them.
var DoubtRows = duck.Table[Doubt]{Name: "books.doubts", Columns: []duck.Column[Doubt]{
	duck.Int("id", func(d *Doubt) *int64 { return &d.ID }),
	duck.Text("source", func(d *Doubt) *string { return &d.Source }),
	duck.Text("cause", func(d *Doubt) *event.DoubtCause { return &d.Cause }),
	duck.Text("cluster", func(d *Doubt) *string { return &d.Cluster }),
	duck.Text("job_id", func(d *Doubt) *string { return &d.JobID }),
	duck.Int("from_time", func(d *Doubt) *calendar.Time { return &d.Span.From }),
	duck.Int("until_time", func(d *Doubt) *calendar.Time { return &d.Span.Until }),
}}

// Doubts returns those that stand, oldest first.
func Doubts(ctx context.Context, b *store.DB) ([]Doubt, error) {
	return DoubtRows.Select(ctx, b.Conn, store.Live+" order by id")
}

// Describe says what is in doubt, and what clears it.
func (d Doubt) Describe(zone *time.Location) string {
	switch d.Cause {
	case event.HiddenReruns:
		return fmt.Sprintf("%s has later runs of requeued jobs, such as %s, but no earlier one, and those go uncharged; "+
			"export that time again with -D (--duplicates)", d.Source, d.JobID)
	case event.NoMemory:
		return fmt.Sprintf("%s does not say what memory jobs such as %s held, so they are charged by their cores alone; "+
			"export that time again with AllocTRES", d.Source, d.JobID)
	case event.Runaway:
		return fmt.Sprintf("job %s on %s is still running long past its time limit, and is charged only to that; "+
			"see `sacctmgr show runawayjobs`, and load a newer export", d.JobID, d.Cluster)
	case event.InboxGap:
		return fmt.Sprintf("the files in the inbox of %s leave a gap from %s to %s; load an export of that time",
			d.Cluster, d.Span.From.In(zone).Format(time.DateTime), d.Span.Until.In(zone).Format(time.DateTime))
	}
	return string(d.Cause)
}
