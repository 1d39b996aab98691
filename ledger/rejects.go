package ledger

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

type jobName struct{ cluster, id string }

func (t *Tx) loadRejects(ctx context.Context) error {
	open, err := records.RejectRows.Select(ctx, t.Conn, store.Live+" and job_id <> ''")
	t.waiting = map[jobName][]records.Reject{}
	for _, r := range open {
		t.waiting[jobName{r.Cluster, r.JobID}] = append(t.waiting[jobName{r.Cluster, r.JobID}], r)
	}
	return err
}

func (l *loader) storeRejects(ctx context.Context) error {
	if len(l.rejects) == 0 {
		return nil
	}
	rows := make([]records.Reject, len(l.rejects))
	for i, r := range l.rejects {
		rows[i] = records.Reject{ID: int64(i), Reject: r}
	}
	return records.RejectRows.Exec(ctx, l.Conn, rows, script("add_rejects"), l.batch)
}

var showsEnd = regexp.MustCompile(`\b(COMPLETED|CANCELLED|FAILED|TIMEOUT|NODE_FAIL|PREEMPTED|REQUEUED|RESIZING|OUT_OF_ME|DEADLINE|BOOT_FAIL)`)

// clearRejects notes the rejects that a good record answers. A view of an unfinished run answers none if it is old, nor a row that showed the end.
// A reject whose submit time could not be read may be about another run of the job, so only news of the job clears it.
func (l *loader) clearRejects(run *event.Run, unchanged bool) {
	if len(l.waiting) == 0 || unchanged && run.Unfinished {
		return
	}
	for _, name := range []jobName{{run.Cluster, run.JobID}, {run.Cluster, run.JobIDRaw}} {
		if open, ok := l.waiting[name]; ok {
			l.waiting[name] = slices.DeleteFunc(open, func(r records.Reject) bool {
				answered := (r.Submit == run.Submit || r.Submit == 0 && !unchanged) && (!run.Unfinished || !showsEnd.MatchString(r.Text))
				if answered {
					l.cleared = append(l.cleared, r.ID)
				}
				return answered
			})
		}
	}
}

var rejectIDs = duck.Table[int64]{Columns: []duck.Column[int64]{duck.Int("id", func(id *int64) *int64 { return id })}}

// endListed takes rejects or doubts off their list.
func (t *Tx) endListed(ctx context.Context, table string, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return rejectIDs.Exec(ctx, t.Conn, ids, "update "+table+" set until = ? where "+store.Live+" and id in (from staged())", t.batch)
}

// Dismiss takes rejects and doubts off their lists for good: the same text in a later export is not listed again. No id means all.
func (t *Tx) Dismiss(ctx context.Context, ids []int64) (int, error) {
	open, err := duck.Values[int64](ctx, t.Conn, "select id from rejects union all select id from doubts order by id")
	if err != nil {
		return 0, err
	}
	if len(ids) == 0 {
		ids = open
	}
	for _, id := range ids {
		if _, ok := slices.BinarySearch(open, id); !ok {
			return 0, fmt.Errorf("no row that is set aside, and no doubt, has the id %d; `corehours rejects` lists them", id)
		}
	}
	return len(ids), errors.Join(t.endListed(ctx, records.RejectRows.Name, ids), t.endListed(ctx, records.DoubtRows.Name, ids))
}
