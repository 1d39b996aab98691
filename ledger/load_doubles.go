package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"corehours/internal/words"
	"corehours/ledger/internal/merge"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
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
		err := l.Conn.Exec(ctx, "insert into books.refunds select * replace (?::integer as since, ?::bigint as run) from books.refunds where run = ? and "+store.Live,
			l.batch, int64(rows[i].ID), int64(double.ID))
		if err != nil {
			return err
		}
	}
	l.unwritten = l.prepareWrite(rows, before, doubles)
	return l.drain(ctx)
}

// refuseShifted keeps out an export whose jobs are stored already with other times. first is the first run that it added.
func (l *loader) refuseShifted(ctx context.Context, first store.RunID) error {
	if first == 1 || first == l.nextRun || l.ledger.opts.Simulated {
		return nil
	}
	// Only as constants do the bounds keep DuckDB from reading every stored run.
	var from, until int64
	err := l.Conn.QueryRowContext(ctx, "select min(submit), max(submit) from books.run_rows where run >= ?", int64(first)).Scan(&from, &until)
	if err != nil {
		return err
	}
	type shift struct {
		job     string
		seconds int64
	}
	found, err := duck.All(ctx, l.Conn, func(s *shift) []any { return []any{&s.job, &s.seconds} },
		fmt.Sprintf(script("shifted_runs"), first, from, until))
	if err != nil || len(found) == 0 {
		return err
	}
	cause := fmt.Sprintf("One of the two exports was made in another time zone than %s", l.policy.Calendar.Zone)
	by := (time.Duration(found[0].seconds) * time.Second).Abs()
	if by < time.Minute {
		cause = "One of the two files has lost the seconds of its times, as in a spreadsheet"
	}
	return fmt.Errorf("%s: the books hold %s of it already, such as %s, with times that differ by %s; they would be charged twice, so nothing is loaded. "+
		"%s. Export again with SLURM_TIME_FORMAT=%%s; if the earlier file was the wrong one, first run `corehours undo --import FILE`",
		l.source.Name, words.Count(len(found), "job"), found[0].job, by, cause)
}
