package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Settle posts what is due minus what is posted. Commit calls it; a dry run calls it and rolls back.
func (t *Tx) Settle(ctx context.Context) (Outcome, error) {
	if t.settled {
		return t.outcome, nil
	}
	err := t.each(ctx,
		t.preparePricer, t.reprice, t.expandHostLists, t.storeReach, t.postCharges, t.postRefunds,
		t.chargeIdleReservations, t.postOtherUse, t.postAllotments, t.storeMemberships, t.reviewDoubts, t.review)
	if err != nil {
		return Outcome{}, err
	}
	t.settled = true
	return t.outcome, nil
}

func (t *Tx) expandHostLists(ctx context.Context) error {
	return t.ExpandHostLists(ctx, t.batch)
}

// post appends entries, and their totals. The query gives run, kind, quarter, group_name, pool, amount and cause.
// It is asked twice, so it must not sum the totals. What belongs to a closed quarter goes to the next open one.
func (t *Tx) post(ctx context.Context, query string) error {
	last, err := duck.Value[int64](ctx, t.Conn, "select coalesce(max(total), 0) from books.total_rows")
	if err != nil {
		return err
	}
	posted, err := t.postedQuarter(ctx)
	if err != nil {
		return err
	}
	result, err := t.Conn.ExecContext(ctx, fmt.Sprintf(script("add_totals"), t.batch, last, posted, query))
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n == 0 {
		return err
	}
	return t.Conn.Exec(ctx, fmt.Sprintf(script("add_entries"), t.batch, query, last))
}

// postedQuarter is the SQL for the quarter to post to, given a column of quarters of use.
func (t *Tx) postedQuarter(ctx context.Context) (string, error) {
	closed, err := t.ClosedQuarters(ctx)
	if len(closed) == 0 {
		return "quarter", err
	}
	posted := "case quarter"
	for _, q := range closed {
		open := q
		for slices.Contains(closed, open) {
			open++
		}
		posted += fmt.Sprintf(" when '%s' then '%s'", q, open)
	}
	return posted + " else quarter end", err
}

// summedRuns is the size of a stretch: as many runs as DuckDB can sum the entries of in little memory.
func summedRuns() store.RunID { return 8 * store.RunID(chunkRuns) }

// postCharges posts for the runs that this batch touched. Those that it added have nothing posted, and need no sums.
func (t *Tx) postCharges(ctx context.Context) error {
	first, touched := t.firstUnposted, slices.Sorted(maps.Keys(t.touched))
	t.firstUnposted = t.nextRun
	clear(t.touched)
	for _, n := range touched {
		if err := t.post(ctx, fmt.Sprintf(script("charges_due"), t.batch, n*summedRuns(), min((n+1)*summedRuns(), first)-1)); err != nil {
			return err
		}
	}
	if first == t.nextRun {
		return nil
	}
	return t.post(ctx, fmt.Sprintf("select run, 'charge' as kind, quarter, group_name, pool, -amount as amount, '' as cause from books.charges where run >= %d and %s", first, store.Live))
}

func (t *Tx) postRefunds(ctx context.Context) error {
	some, err := duck.Value[bool](ctx, t.Conn, "select count(*) > 0 from books.refunds")
	if err != nil || !some {
		return err
	}
	return t.post(ctx, script("refunds_due"))
}

var allotments = duck.Table[event.Allotment]{Columns: []duck.Column[event.Allotment]{
	duck.Text("kind", func(a *event.Allotment) *event.Kind { return &a.Kind }),
	duck.Quarter("quarter", func(a *event.Allotment) *calendar.Quarter { return &a.Quarter }),
	duck.Text("group_name", func(a *event.Allotment) *string { return &a.Group }),
	duck.Text("pool", func(a *event.Allotment) *event.Pool { return &a.Pool }),
	duck.Int("amount", func(a *event.Allotment) *event.Amount { return &a.Amount }),
}}

// postAllotments posts what follows from use: allotments, and money. It goes round again when its own entries open a new quarter.
func (t *Tx) postAllotments(ctx context.Context) error {
	var done event.Period
	for round := 0; ; round++ {
		if err := t.storeTerms(ctx); err != nil {
			return err
		}
		period, err := t.periods().quarters(ctx)
		if err != nil || round > 0 && period.First == done.First && period.Last == done.Last {
			return err
		}
		worked, err := t.periods().workOut(ctx)
		if err != nil {
			return err
		}
		unstage := t.Conn.Stage(allotments.Batch(worked.Allotments))
		due, err := duck.All(ctx, t.Conn, allotments.Fields, script("allotments_due"))
		if unstage(); err == nil && len(due) > 0 {
			err = t.postAmounts(ctx, due)
		}
		if err != nil {
			return err
		}
		if err := store.AwardsTable.Replace(ctx, t.Conn, t.batch, "true", worked.Awards); err != nil {
			return err
		}
		if err := t.postMoney(ctx, worked.costs(t.pricer, calendar.Forever)); err != nil {
			return err
		}
		done = period
	}
}

func (t *Tx) postMoney(ctx context.Context, costs []event.Cost) error {
	posted, err := t.postedQuarter(ctx)
	if err != nil {
		return err
	}
	return store.Costs.Exec(ctx, t.Conn, costs,
		fmt.Sprintf("insert into books.money_rows select %d, %s, * from (%s\n)", t.batch, posted, script("money_due")))
}

// postAmounts posts entries that belong to no run.
func (t *Tx) postAmounts(ctx context.Context, entries []event.Allotment) error {
	defer t.Conn.Stage(allotments.Batch(entries))()
	return t.post(ctx, "select 0 as run, *, '' as cause from staged()")
}
