package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"corehours/internal/calendar"
	"corehours/ledger/store"
)

// storeTerms keeps what the views need of the policy. A closed quarter keeps its prices and cost centres,
// but a correction may need terms for a pool or a group that it did not have.
func (t *Tx) storeTerms(ctx context.Context) error {
	cal := t.policy.Calendar
	quarters, err := t.Quarters(ctx, `select distinct unnest([quarter, posted]) from books.totals group by kind, quarter, posted, group_name, pool having sum(amount) <> 0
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
		store.GroupsTable.Replace(ctx, t.Conn, t.batch, "true", terms.Groups),
		store.HoldingsTable.Replace(ctx, t.Conn, t.batch, "true", terms.Holdings),
		store.PoolsTable.Replace(ctx, t.Conn, t.batch, unfixed(store.PoolsTable.Name, "pool"), terms.Pools),
		store.RulesTable.Replace(ctx, t.Conn, t.batch, "quarter not in (select quarter from books.closings)", terms.Rules),
		store.SplitsTable.Replace(ctx, t.Conn, t.batch, unfixed(store.SplitsTable.Name, "group_name"), terms.Splits),
		store.DaysTable.Replace(ctx, t.Conn, t.batch, "true", daysOf(cal, first, last)),
	)
}

// unfixed picks the terms, by quarter and key, that may still change: those that no closing has billed by, or found in force for its quarter.
func unfixed(table, key string) string {
	return fmt.Sprintf(`(quarter, %[2]s) not in (
		select (quarter, %[2]s) from books.totals where kind in ('charge', 'refund') and posted in (select quarter from books.closings)
		union select (quarter, %[2]s) from %[1]s t join books.closings c using (quarter) where c.since between t.since and t.until - 1)`, table, key)
}

func daysOf(cal calendar.Calendar, first, last calendar.Quarter) []store.Day {
	var all []store.Day
	for q := first; q != 0 && q <= last; q++ {
		for span := cal.Span(q); span.Length() > 0; {
			year, month, date := span.From.In(cal.Zone).Date()
			next := max(cal.Midnight(year, month, date+1), span.From+1)
			all = append(all, store.Day{Quarter: q, Number: time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / 86400, Span: calendar.Span{From: span.From, Until: next}})
			span.From = next
		}
	}
	return all
}
