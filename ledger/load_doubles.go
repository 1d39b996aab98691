package ledger

import (
	"context"
	"errors"

	"corehours/ledger/internal/merge"
)

// joinDoubles mends the array tasks that came once by JobID and once by JobIDRaw, when a record has shown the two ids to be one.
func (l *loader) joinDoubles(ctx context.Context) error {
	doubles, err := runs.Select(ctx, l.db, live+` and job_number < 0 and (cluster, submit, job_id) in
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
	kept := map[name]*runRow{}
	for i := range stored.rows {
		if r := &stored.rows[i]; r.JobID != r.JobIDRaw {
			kept[name{jobName{r.Cluster, r.JobID}, int64(r.Submit)}] = r
		}
	}
	rows, before := make([]runRow, len(doubles)), map[int]*runRow{}
	for i, double := range doubles {
		before[i] = kept[name{jobName{double.Cluster, double.JobID}, int64(double.Submit)}]
		rows[i] = runRow{id: before[i].id, Record: merge.Records(&double.Record, &before[i].Record, l.policy.Calendar)}
		err := l.db.Exec(ctx, "insert into books.refunds select * replace (?::integer as since, ?::bigint as run) from books.refunds where run = ?",
			l.batch, int64(rows[i].id), int64(double.id))
		if err != nil {
			return err
		}
	}
	l.unwritten = l.prepareWrite(rows, before, doubles)
	return l.drain(ctx)
}
