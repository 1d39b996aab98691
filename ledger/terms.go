package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/internal/duck"
)

var groups = duck.Table[string]{Name: "books.groups", Columns: []duck.Column[string]{
	duck.Text("group_name", func(name *string) *string { return name }),
}}

var holdings = duck.Table[event.Holding]{Name: "books.holdings", Columns: []duck.Column[event.Holding]{
	duck.Text("cluster", func(h *event.Holding) *string { return &h.Cluster }),
	duck.Text("node", func(h *event.Holding) *string { return &h.Node }),
	duck.Text("group_name", func(h *event.Holding) *string { return &h.Group }),
	duck.Int("from_time", func(h *event.Holding) *calendar.Time { return &h.Span.From }),
	duck.Int("until_time", func(h *event.Holding) *calendar.Time { return &h.Span.Until }),
}}

var pools = duck.Table[event.PoolTerms]{Name: "books.pools", Columns: []duck.Column[event.PoolTerms]{
	duck.Quarter("quarter", func(p *event.PoolTerms) *calendar.Quarter { return &p.Quarter }),
	duck.Text("pool", func(p *event.PoolTerms) *event.Pool { return &p.Pool }),
	duck.Text("unit", func(p *event.PoolTerms) *string { return &p.Unit }),
	duck.Text("currency", func(p *event.PoolTerms) *string { return &p.Currency }),
	duck.Int("decimals", func(p *event.PoolTerms) *int64 { return &p.Decimals }),
	duck.Int("price_micros", func(p *event.PoolTerms) *int64 { return &p.PriceMicros }),
	duck.Int("carry_over", func(p *event.PoolTerms) *event.Amount { return &p.CarryOver }),
}}

var rules = duck.Table[event.RuleTerms]{Name: "books.rules", Columns: []duck.Column[event.RuleTerms]{
	duck.Quarter("quarter", func(r *event.RuleTerms) *calendar.Quarter { return &r.Quarter }),
	duck.Text("name", func(r *event.RuleTerms) *string { return &r.Name }),
	duck.Text("text", func(r *event.RuleTerms) *string { return &r.Text }),
	duck.Bool("by_size", func(r *event.RuleTerms) *bool { return &r.BySize }),
}}

var splits = duck.Table[event.Split]{Name: "books.splits", Columns: []duck.Column[event.Split]{
	duck.Quarter("quarter", func(s *event.Split) *calendar.Quarter { return &s.Quarter }),
	duck.Text("group_name", func(s *event.Split) *string { return &s.Group }),
	duck.Text("cost_centre", func(s *event.Split) *string { return &s.CostCentre }),
	duck.Int("millionths", func(s *event.Split) *int64 { return &s.Millionths }),
}}

type day struct {
	quarter calendar.Quarter
	number  int64
	calendar.Span
}

var days = duck.Table[day]{Name: "books.days", Columns: []duck.Column[day]{
	duck.Quarter("quarter", func(d *day) *calendar.Quarter { return &d.quarter }),
	duck.Int("day", func(d *day) *int64 { return &d.number }),
	duck.Int("from_time", func(d *day) *calendar.Time { return &d.From }),
	duck.Int("until_time", func(d *day) *calendar.Time { return &d.Until }),
}}

// storeTerms keeps what the views need of the policy. A closed quarter keeps its prices and cost centres,
// but a correction may need terms for a pool or a group that it did not have.
func (t *Tx) storeTerms(ctx context.Context) error {
	cal := t.policy.Calendar
	quarters, err := t.quarters(ctx, `select distinct unnest([quarter, posted]) from books.totals group by kind, quarter, posted, group_name, pool having sum(amount) <> 0
		union select quarter from books.closings`)
	if err != nil {
		return err
	}
	for _, span := range t.reach {
		quarters = append(quarters, cal.Quarter(span.From), cal.Quarter(span.Until-1))
	}
	var first, last calendar.Quarter
	if len(quarters) > 0 {
		first, last = slices.Min(quarters), slices.Max(quarters)
	}
	// The terms follow from the site file and the quarters, so most nights leave them alone.
	changed, err := t.Mark(ctx, "terms", fmt.Sprintf("%d %d %s %x", first, last, t.pricer.Fingerprint(), sha256.Sum256([]byte(t.policy.Text))))
	if err != nil || !changed && t.policy.Text != "" {
		return err
	}
	terms := t.pricer.Terms(first, last)
	return errors.Join(
		groups.Replace(ctx, t.db, t.batch, "true", terms.Groups),
		holdings.Replace(ctx, t.db, t.batch, "true", terms.Holdings),
		pools.Replace(ctx, t.db, t.batch, unfixed(pools.Name, "pool"), terms.Pools),
		rules.Replace(ctx, t.db, t.batch, "quarter not in (select quarter from books.closings)", terms.Rules),
		splits.Replace(ctx, t.db, t.batch, unfixed(splits.Name, "group_name"), terms.Splits),
		days.Replace(ctx, t.db, t.batch, "true", daysOf(cal, first, last)),
	)
}

// unfixed picks the terms, by quarter and key, that may still change: those that no closing has billed by, or found in force for its quarter.
func unfixed(table, key string) string {
	return fmt.Sprintf(`(quarter, %[2]s) not in (
		select (quarter, %[2]s) from books.totals where kind in ('charge', 'refund') and posted in (select quarter from books.closings)
		union select (quarter, %[2]s) from %[1]s t join books.closings c using (quarter) where c.since between t.since and t.until - 1)`, table, key)
}

func daysOf(cal calendar.Calendar, first, last calendar.Quarter) []day {
	var all []day
	for q := first; q != 0 && q <= last; q++ {
		for span := cal.Span(q); span.Length() > 0; {
			year, month, date := span.From.In(cal.Zone).Date()
			next := max(cal.Midnight(year, month, date+1), span.From+1)
			all = append(all, day{q, time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / 86400, calendar.Span{From: span.From, Until: next}})
			span.From = next
		}
	}
	return all
}
