package ledger

import (
	"context"
	"errors"

	"corehours/ledger/internal/merge"
	"corehours/ledger/store"
)

// joinDoubles mends the array tasks that came once by JobID and once by JobIDRaw, when a record has shown the two ids to be one.
func (l *loader) joinDoubles(ctx context.Context) error {
	doubles, err := store.RunsTable.Select(ctx, l.Conn, store.Live+` and job_number < 0 and (cluster, submit, job_id) in
		(select (cluster, submit, job_id) from books.runs where since = ? and job_number >= 0 and job_text is not null) order by run`, l.batch)
	if err != nil || len(doubles) == 0 {
		return err
	}
	stored, err := l.storedLike(ctx, doubles)
	if err = errors.Join(err, l.recallLabels(ctx)); err != nil {
		return err
	}
	type name struct {
		jobName
		submit int64
	}
	kept := map[name]*store.RunRow{}
	for i := range stored.rows {
		if r := &stored.rows[i]; r.JobID != r.JobIDRaw {
			kept[name{jobName{r.Cluster, r.JobID}, int64(r.Submit)}] = r
		}
	}
	rows, before := make([]store.RunRow, len(doubles)), map[int]*store.RunRow{}
	for i, double := range doubles {
		before[i] = kept[name{jobName{double.Cluster, double.JobID}, int64(double.Submit)}]
		rows[i] = store.RunRow{ID: before[i].ID, Record: merge.Records(&double.Record, &before[i].Record, l.policy.Calendar)}
		err := l.Conn.Exec(ctx, "insert into books.refunds select * replace (?::integer as since, ?::bigint as run) from books.refunds where run = ?",
			l.batch, int64(rows[i].ID), int64(double.ID))
		if err != nil {
			return err
		}
	}
	l.unwritten = l.prepareWrite(rows, before, doubles)
	return l.drain(ctx)
}
