package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Outcome is what a change did, beyond its sources' counts.
type Outcome struct {
	Repriced int // stored runs whose charges changed with the policy, the inventory or the account tree
	Cleared  int // rejects that a good record answered

	UnknownNodes map[string][]string // by cluster: runs on them were charged by their CPUs
	UnknownOwned map[string][]string // by cluster: their owners have no allocation for them
	Overdue      []string            // unfinished jobs, seen well past their time limits and charged to those
	Future       []string            // the first few jobs whose records reach past the present
	Shifted      []string            // new jobs that look like stored ones in another time zone

	Moves []Move
}

// Move is the sum of a change's entries for one balance.
type Move struct {
	Quarter, Posted calendar.Quarter // of use, and posted to
	Group           string
	Pool            event.Pool
	Amount          event.Amount // in the group's favour
}

// Settle posts what is due minus what is posted. Commit calls it; a dry run calls it and rolls back.
func (t *Tx) Settle(ctx context.Context) (Outcome, error) {
	if t.settled {
		return t.outcome, nil
	}
	for _, step := range []func(context.Context) error{
		t.preparePricer, t.reprice, t.storeReach, t.postCharges, t.postRefunds, t.postAllotments, t.storeTerms, t.review,
	} {
		if err := step(ctx); err != nil {
			return Outcome{}, err
		}
	}
	t.settled = true
	return t.outcome, nil
}

// post appends entries, and their totals. The query gives run, kind, quarter, group_name, pool, amount and cause.
// It is asked twice, so it must not sum the totals. What belongs to a closed quarter goes to the next open one.
func (t *Tx) post(ctx context.Context, query string) error {
	last, errLast := duck.Value[int64](ctx, t.Conn, "select coalesce(max(total), 0) from books.totals")
	closed, err := t.ClosedQuarters(ctx)
	if err = errors.Join(err, errLast); err != nil {
		return err
	}
	posted := "quarter"
	if len(closed) > 0 {
		posted = "case quarter"
		for _, q := range closed {
			open := q
			for slices.Contains(closed, open) {
				open++
			}
			posted += fmt.Sprintf(" when '%s' then '%s'", q, open)
		}
		posted += " else quarter end"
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

// postAllotments goes round again when its own entries, posted past a closed quarter, open a new one.
func (t *Tx) postAllotments(ctx context.Context) error {
	var done event.Period
	for round := 0; ; round++ {
		period, err := readPeriod(ctx, t.DB, t.policy.Calendar, t.closing)
		if err != nil || round > 0 && period.First == done.First && period.Last == done.Last {
			return err
		}
		unstage := t.Conn.Stage(allotments.Batch(t.pricer.Allot(period)))
		due, err := duck.All(ctx, t.Conn, allotments.Fields, script("allotments_due"))
		if unstage(); err == nil && len(due) > 0 {
			err = t.postAmounts(ctx, due)
		}
		if err != nil {
			return err
		}
		done = period
	}
}

// postAmounts posts entries that belong to no run.
func (t *Tx) postAmounts(ctx context.Context, entries []event.Allotment) error {
	defer t.Conn.Stage(allotments.Batch(entries))()
	return t.post(ctx, "select 0 as run, *, '' as cause from staged()")
}

// period gathers what allotments depend on. It spans the given quarter too, if there is one.
func readPeriod(ctx context.Context, b *store.DB, cal calendar.Calendar, also calendar.Quarter) (p event.Period, err error) {
	quarters, errQuarters := b.Quarters(ctx, script("quarters_spanned"))
	spans, errReach := b.RecordedSpans(ctx)
	for _, s := range spans {
		quarters = append(quarters, cal.Quarter(s.From), cal.Quarter(s.Until-1))
	}
	if also != 0 {
		quarters = append(quarters, also)
	}
	if len(quarters) > 0 {
		p.First, p.Last = slices.Min(quarters), slices.Max(quarters)
	}
	p.Outages, err = duck.All(ctx, b.Conn, func(o *event.Outage) []any { return []any{&o.Cluster, &o.Node, &o.Start, &o.End} },
		"select cluster, node, from_time, until_time from books.downtime")
	// A quarter that was closed after a later one has nowhere to carry over to.
	var errClosing error
	p.Closing, errClosing = duck.All(ctx, b.Conn, allotments.Fields, `select '', quarter, group_name, pool, allocated - used + adjusted from books.closed_balances b
		where not exists (from books.closings later where later.quarter > b.quarter and later.since < b.since)`)
	return p, errors.Join(errQuarters, errReach, err, errClosing)
}
