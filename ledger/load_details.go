package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

func (l *loader) storeDetails(ctx context.Context) error {
	if len(l.details) == 0 {
		return nil
	}
	first := slices.MinFunc(l.details, func(a, b event.JobDetails) int { return cmp.Compare(a.Submit, b.Submit) })
	stored, err := store.DetailsTable.Select(ctx, l.Conn, store.Live+" and submit >= ?", int64(first.Submit))
	if err != nil {
		return err
	}
	key := func(d event.JobDetails) event.JobDetails {
		return event.JobDetails{Cluster: d.Cluster, JobIDRaw: d.JobIDRaw, Submit: d.Submit}
	}
	rows := mergeRows(&l.counts, stored, l.details, key, func(_, d event.JobDetails) event.JobDetails { return d })
	return store.DetailsTable.Upsert(ctx, l.Conn, l.batch, 3, rows)
}

// attachDetails gives runs their details, whichever of the two this load has brought.
func (l *loader) attachDetails(ctx context.Context) error {
	var from calendar.Time
	err := l.Conn.QueryRowContext(ctx, `select if((select count(*) from books.job_details) = 0, 0, coalesce(least(
		(select min(submit) from books.job_details where since = $1),
		(select min(submit) from books.run_rows where since = $1 and nodes > 1)), 0))`, l.batch).Scan(&from)
	if err != nil || from == 0 {
		return err
	}
	type attached struct {
		store.RunRow
		shares event.Shares
	}
	fields := func(a *attached) []any { return append(store.RunsTable.Fields(&a.RunRow), &a.shares) }
	for {
		found, err := duck.All(ctx, l.Conn, fields, fmt.Sprintf(script("details_due"), store.RunsTable.Names(), from, chunkRuns))
		if err != nil || len(found) == 0 {
			return err
		}
		if err := l.recallLabels(ctx); err != nil {
			return err
		}
		rows, before := make([]store.RunRow, len(found)), map[int]*store.RunRow{}
		for i := range found {
			before[i] = &found[i].RunRow
			rows[i] = found[i].RunRow
			rows[i].Details = found[i].shares
		}
		l.unwritten = l.prepareWrite(rows, before, nil)
		if err := l.drain(ctx); err != nil {
			return err
		}
	}
}
