package ledger

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

var doubts = duck.Table[event.Doubt]{Columns: []duck.Column[event.Doubt]{
	duck.Text("cause", func(d *event.Doubt) *event.DoubtCause { return &d.Cause }),
	duck.Text("cluster", func(d *event.Doubt) *string { return &d.Cluster }),
	duck.Text("job_id", func(d *event.Doubt) *string { return &d.JobID }),
	duck.Int("from_time", func(d *event.Doubt) *calendar.Time { return &d.Span.From }),
	duck.Int("until_time", func(d *event.Doubt) *calendar.Time { return &d.Span.Until }),
}}

func (t *Tx) raise(ctx context.Context, source string, all []event.Doubt) error {
	if len(all) == 0 {
		return nil
	}
	return doubts.Exec(ctx, t.Conn, all, script("add_doubts"), t.batch, store.Storable(source))
}

// reviewDoubts raises those that only the books as a whole can show, and ends those that better records have answered.
func (t *Tx) reviewDoubts(ctx context.Context) error {
	runaways, err := duck.All(ctx, t.Conn, doubts.Fields, `select 'runaway', cluster, job_id, start, finish from books.runs
		where since = ? and unfinished and books.overdue(start, finish, suspended, time_limit) and `+store.Live, t.batch)
	if err != nil {
		return err
	}
	gaps, err := t.inboxGaps(ctx)
	if err != nil {
		return err
	}
	if err := t.raise(ctx, "", slices.Concat(runaways, gaps)); err != nil {
		return err
	}
	open, err := records.Doubts(ctx, t.DB)
	if err != nil || len(open) == 0 {
		return err
	}
	answered, err := duck.Values[int64](ctx, t.Conn, script("doubts_answered"), int64(event.MemRequested))
	if err != nil {
		return err
	}
	for _, d := range open {
		same := func(gap event.Doubt) bool { return gap.Cluster == d.Cluster && gap.Span.From == d.Span.From }
		if d.Cause == event.InboxGap && !slices.ContainsFunc(gaps, same) {
			answered = append(answered, d.ID)
		}
	}
	return t.endListed(ctx, records.DoubtRows.Name, answered)
}

func (t *Tx) inboxGaps(ctx context.Context) ([]event.Doubt, error) {
	some, err := duck.Value[bool](ctx, t.Conn, "select count(*) > 0 from books.load_spans where inbox")
	if err != nil || !some {
		return nil, err
	}
	return duck.All(ctx, t.Conn, doubts.Fields, script("inbox_gaps"))
}

func (t *Tx) doubtsOf(ctx context.Context, span calendar.Span) (found []Obstacle, err error) {
	open, err := records.Doubts(ctx, t.DB)
	for _, d := range open {
		if d.Span.From < span.Until && d.Span.Until >= span.From {
			text := fmt.Sprintf("%s, or accept it with `corehours dismiss %d`", d.Describe(t.policy.Calendar.Zone), d.ID)
			found = append(found, Obstacle{Kind: Doubtful, Cluster: d.Cluster, Example: text})
		}
	}
	return found, err
}
