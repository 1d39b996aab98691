package ledger

import (
	"context"
	"fmt"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/internal/duck"
)

// StoredRun is a run with the ledger's number for it.
type StoredRun struct {
	ID RunID
	event.Run
}

// FindRuns returns the runs that a job id can mean, as shown or raw, in order of submission.
// The id of an array or a heterogeneous job means all its parts.
func (b *Books) FindRuns(ctx context.Context, id string) ([]StoredRun, error) {
	var stored storedID
	stored.setJob(id, id)
	// Two narrow scans are quicker than one that reads every column, and the range lets DuckDB skip most of the second.
	ids, err := duck.Values[RunID](ctx, b.db, `select run from books.run_rows where `+live+` and job_number = $2 and $2 >= 0
		union select run from books.run_rows where `+live+` and job_text between $1 and $1 || '~'
			and (job_text = $1 or job_text[len($1) + 1] in ('_', '+'))
		order by 1`, id, stored.jobNumber)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	defer b.db.Stage(runIDs.Batch(ids))()
	rows, err := runs.Select(ctx, b.db, fmt.Sprintf("%s and run between %d and %d and run in (from staged()) order by cluster, submit, run", live, ids[0], ids[len(ids)-1]))
	found := make([]StoredRun, len(rows))
	for i, row := range rows {
		found[i] = StoredRun{row.id, row.Run}
	}
	return found, err
}

var runIDs = duck.Table[RunID]{Columns: []duck.Column[RunID]{duck.Int("run", func(id *RunID) *RunID { return id })}}

// EachRun visits the runs that were queued or running at some time in a span, in the order in which they were first loaded.
// The run is reused.
func (b *Books) EachRun(ctx context.Context, span calendar.Span, visit func(*event.Run) error) error {
	where := fmt.Sprintf("submit < %d and (finish >= %d or unfinished)", span.Until, span.From)
	return b.eachPage(ctx, where, func(page []runRow) error {
		for i := range page {
			if err := visit(&page[i].Run); err != nil {
				return err
			}
		}
		return nil
	})
}

// eachPage reads runs a page at a time, since the driver holds a whole result in memory.
func (b *Books) eachPage(ctx context.Context, where string, visit func([]runRow) error) error {
	where = live + " and " + where
	pages, err := duck.Values[int](ctx, b.db, fmt.Sprintf("select distinct run // %d from books.run_rows where %s order by 1", chunkRuns, where))
	if err != nil {
		return err
	}
	for i, n := range pages {
		page, err := runs.Select(ctx, b.db, fmt.Sprintf("%s and run >= %d and run < %d order by run", where, n*chunkRuns, (n+1)*chunkRuns))
		if err == nil {
			err = visit(page)
		}
		if err != nil {
			return err
		}
		if b.progress != nil {
			b.progress(i+1, len(pages))
		}
	}
	return nil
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

// Entries returns what has been posted for a run, in order.
func (b *Books) Entries(ctx context.Context, run RunID) ([]Entry, error) {
	return duck.All(ctx, b.db, func(e *Entry) []any {
		return []any{&e.Kind, duck.ScanQuarter(&e.Quarter), duck.ScanQuarter(&e.Posted), &e.Group, &e.Pool, &e.Amount, &e.Time, &e.Who, &e.Command, &e.Reason}
	}, `select kind, quarter, posted, group_name, pool, amount, time, who, command, reason from books.entries join books.batches using (since)
		where run = ? and since <= books.as_of() order by since, kind, quarter, group_name, pool`, int64(run))
}

// Unfinished returns a cluster's pending runs, and those running that were last seen before a time, in order of submission.
func (b *Books) Unfinished(ctx context.Context, cluster string, seenBefore calendar.Time) ([]event.Run, error) {
	return b.selectRuns(ctx, "unfinished and cluster = ? and finish < ?", cluster, int64(seenBefore))
}

func (b *Books) selectRuns(ctx context.Context, where string, args ...any) ([]event.Run, error) {
	rows, err := runs.Select(ctx, b.db, live+" and "+where+" order by submit, run", args...)
	found := make([]event.Run, len(rows))
	for i, row := range rows {
		found[i] = row.Run
	}
	return found, err
}
