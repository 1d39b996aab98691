package figures

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// StoredRun is a run with the ledger's number for it.
type StoredRun struct {
	ID store.RunID
	event.Run
}

// FindRuns returns the runs that a job id can mean, as shown or raw, in order of submission.
// The id of an array or a heterogeneous job means all its parts.
func FindRuns(ctx context.Context, b *store.DB, id string) ([]StoredRun, error) {
	var stored store.StoredID
	stored.SetJob(id, id)
	// Two narrow scans are quicker than one that reads every column, and the range lets DuckDB skip most of the second.
	ids, err := duck.Values[store.RunID](ctx, b.Conn, script("find_runs"), id, stored.JobNumber)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	defer b.Conn.Stage(store.RunIDs.Batch(ids))()
	where := fmt.Sprintf("%s and run between %d and %d and run in (from staged()) order by cluster, submit, run",
		store.Live, ids[0], ids[len(ids)-1])
	rows, err := store.RunsTable.Select(ctx, b.Conn, where)
	found := make([]StoredRun, len(rows))
	for i, row := range rows {
		found[i] = StoredRun{row.ID, row.Run}
	}
	return found, err
}

// EachRun visits the runs that were queued or running at some time in a span, in the order in which they were
// first loaded. The run is reused.
func EachRun(ctx context.Context, b *store.DB, span calendar.Span, visit func(*event.Run) error) error {
	where := fmt.Sprintf("submit < %d and (finish >= %d or unfinished)", span.Until, span.From)
	return b.EachPage(ctx, where, pageRows, func(page []store.RunRow) error {
		for i := range page {
			if err := visit(&page[i].Run); err != nil {
				return err
			}
		}
		return nil
	})
}

// Entry is one posting.
type Entry struct {
	Kind            event.Kind
	Quarter, Posted calendar.Quarter // of use, and posted to
	Group           string
	Pool            event.Pool
	Amount          event.Amount // in the group's favour

	Time                 calendar.Time
	Who, Command, Reason string
}

func (e *Entry) fields() []any {
	return []any{
		&e.Kind, duck.ScanQuarter(&e.Quarter), duck.ScanQuarter(&e.Posted), &e.Group, &e.Pool, &e.Amount,
		&e.Time, &e.Who, &e.Command, &e.Reason,
	}
}

// Entries returns what has been posted for a run, in order.
func Entries(ctx context.Context, b *store.DB, run store.RunID) ([]Entry, error) {
	return duck.All(ctx, b.Conn, (*Entry).fields, `
		select kind, quarter, posted, group_name, pool, amount, time, who, command, reason
		from books.entries join books.batches using (since)
		where run = ? and since <= books.as_of() order by since, kind, quarter, group_name, pool`, int64(run))
}

// RunTotal is what some runs were charged to one group in one pool.
type RunTotal struct {
	Group             string
	Pool              event.Pool
	Unit              string
	Charged, Refunded event.Amount
}

// TotalOfRuns sums what has been posted for some runs, such as the tasks of an array.
func TotalOfRuns(ctx context.Context, b *store.DB, runs []StoredRun) ([]RunTotal, error) {
	ids := make([]store.RunID, len(runs))
	for i := range runs {
		ids[i] = runs[i].ID
	}
	defer b.Conn.Stage(store.RunIDs.Batch(ids))()
	fields := func(t *RunTotal) []any { return []any{&t.Group, &t.Pool, &t.Unit, &t.Charged, &t.Refunded} }
	return duck.All(ctx, b.Conn, fields, script("total_of_runs"), int64(slices.Min(ids)), int64(slices.Max(ids)))
}

// Unfinished returns a cluster's pending runs, and those running that were last seen before a time,
// in order of submission.
func Unfinished(ctx context.Context, b *store.DB, cluster string, seenBefore calendar.Time) ([]event.Run, error) {
	return selectRuns(ctx, b, "unfinished and cluster = ? and finish < ?", cluster, int64(seenBefore))
}

func selectRuns(ctx context.Context, b *store.DB, where string, args ...any) ([]event.Run, error) {
	rows, err := store.RunsTable.Select(ctx, b.Conn, store.Live+" and "+where+" order by submit, run", args...)
	found := make([]event.Run, len(rows))
	for i, row := range rows {
		found[i] = row.Run
	}
	return found, err
}
