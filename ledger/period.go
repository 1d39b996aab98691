package ledger

import (
	"cmp"
	"context"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// periodReader gathers what allotments and money depend on.
type periodReader struct {
	*store.DB
	cal     calendar.Calendar
	pricer  Pricer
	closing calendar.Quarter // is part of the books even without records
}

func (t *Tx) periods() periodReader {
	return periodReader{t.DB, t.policy.Calendar, t.pricer, t.closing}
}

// workedOut is a period's use, and what follows from it.
type workedOut struct {
	event.Due
	use    []event.Use
	tariff event.Tariff
}

// costs returns what the use before a time costs.
func (w workedOut) costs(pricer Pricer, before calendar.Time) []event.Cost {
	n, _ := slices.BinarySearchFunc(w.use, before, func(u event.Use, t calendar.Time) int { return cmp.Compare(u.Span.From, t) })
	return pricer.Costs(w.tariff, w.use[:n], w.Uncovered[:n])
}

// workOut cuts use wherever an award, a price or a payer changes, and at the given times too.
func (r periodReader) workOut(ctx context.Context, cuts ...calendar.Time) (w workedOut, err error) {
	period, err := r.quarters(ctx)
	if err != nil {
		return w, err
	}
	if err := r.readAllotted(ctx, &period); err != nil {
		return w, err
	}
	if w.tariff, err = r.Tariff(ctx); err != nil {
		return w, err
	}
	cuts = append(cuts, r.pricer.AwardDates()...)
	cuts = append(cuts, w.tariff.Dates()...)
	if period.Use, err = r.use(ctx, cuts); err != nil {
		return w, err
	}
	w.use = period.Use
	w.Due = r.pricer.Allot(period)
	return w, nil
}

// quarters gives a period no more than its extent.
func (r periodReader) quarters(ctx context.Context) (p event.Period, err error) {
	p.Closing = r.closing
	if p.Closed, err = r.ClosedQuarters(ctx); err != nil {
		return p, err
	}
	quarters, err := r.Quarters(ctx, script("quarters_spanned"))
	if err != nil {
		return p, err
	}
	spans, err := r.RecordedSpans(ctx)
	for _, s := range spans {
		quarters = append(quarters, r.cal.Quarter(s.From), r.cal.Quarter(s.Until-1))
		p.Reached = max(p.Reached, s.Until)
	}
	for _, q := range append(slices.Clone(p.Closed), r.closing) {
		if q != 0 {
			quarters = append(quarters, q)
			p.Reached = max(p.Reached, r.cal.Span(q).Until)
		}
	}
	if len(quarters) > 0 {
		p.First, p.Last = slices.Min(quarters), slices.Max(quarters)
	}
	return p, err
}

func (r periodReader) readAllotted(ctx context.Context, p *event.Period) (err error) {
	outage := func(o *event.Outage) []any { return []any{&o.Cluster, &o.Node, &o.Start, &o.End} }
	if p.Outages, err = duck.All(ctx, r.Conn, outage, "select cluster, node, from_time, until_time from books.downtime"); err != nil {
		return err
	}
	// A quarter that was closed after a later one has nowhere to carry over to.
	p.Balances, err = duck.All(ctx, r.Conn, allotments.Fields, `
		select '', quarter, group_name, pool, allocated - used + adjusted from books.closed_balances b
		where not exists (from books.closings later where later.quarter > b.quarter and later.since < b.since)`)
	if err != nil {
		return err
	}
	posted, err := duck.All(ctx, r.Conn, allotments.Fields, `
		select kind, quarter, group_name, pool, sum(amount)::bigint from books.totals
		where kind in ('grant', 'transfer', 'award-left') and since <= books.as_of() group by all order by all`)
	for _, a := range posted {
		if a.Kind == event.KindAwardLeft {
			p.Opened = append(p.Opened, a)
		} else {
			p.ByHand = append(p.ByHand, a)
		}
	}
	return err
}

var usePeriods = duck.Table[event.Use]{Columns: []duck.Column[event.Use]{
	duck.Quarter("quarter", func(u *event.Use) *calendar.Quarter { return &u.Quarter }),
	duck.Int("from_time", func(u *event.Use) *calendar.Time { return &u.Span.From }),
	duck.Int("until_time", func(u *event.Use) *calendar.Time { return &u.Span.Until }),
}}

func (r periodReader) use(ctx context.Context, cuts []calendar.Time) ([]event.Use, error) {
	quarters, err := r.Quarters(ctx, "select distinct quarter from books.totals where books.is_use(kind)")
	if err != nil || len(quarters) == 0 {
		return nil, err
	}
	slices.Sort(cuts)
	var periods []event.Use
	cut := calendar.Span{From: calendar.Forever} // from the first quarter with a cut in it to the last
	for _, q := range quarters {
		whole := r.cal.Span(q)
		rest := whole
		for _, t := range cuts {
			if t > rest.From && t < rest.Until {
				periods = append(periods, event.Use{Quarter: q, Span: calendar.Span{From: rest.From, Until: t}})
				rest.From = t
				cut = calendar.Span{From: min(cut.From, whole.From), Until: max(cut.Until, whole.Until)}
			}
		}
		periods = append(periods, event.Use{Quarter: q, Span: rest})
	}
	defer r.Conn.Stage(usePeriods.Batch(periods))()
	fields := func(u *event.Use) []any {
		return []any{duck.ScanQuarter(&u.Quarter), &u.Group, &u.Pool, &u.Span.From, &u.Span.Until, &u.Amount}
	}
	return duck.All(ctx, r.Conn, fields, script("use"), int64(cut.From), int64(cut.Until))
}
