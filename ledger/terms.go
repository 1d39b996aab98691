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
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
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
	changed, err := t.Mark(ctx, "terms", fmt.Sprintf("%d %d %s %x", first, last, t.pricer.Fingerprint(), sha256.Sum256([]byte(t.policy.File.Text))))
	if err != nil || !changed && t.policy.File.Text != "" {
		return err
	}
	terms := t.pricer.Terms(first, last)
	return errors.Join(
		store.GroupsTable.Replace(ctx, t.Conn, t.batch, "true", terms.Groups),
		store.HoldingsTable.Replace(ctx, t.Conn, t.batch, "true", terms.Holdings),
		store.LabelsTable.Replace(ctx, t.Conn, t.batch, "true", terms.Labels),
		store.LeadersTable.Replace(ctx, t.Conn, t.batch, "true", terms.Leaders),
		store.PricesTable.Replace(ctx, t.Conn, t.batch, "(quarter, pool) not in ("+script("fixed_pools")+")", terms.Prices),
		store.PoolsTable.Replace(ctx, t.Conn, t.batch, "(quarter, pool) not in ("+script("fixed_pools")+")", terms.Pools),
		store.RulesTable.Replace(ctx, t.Conn, t.batch, "quarter not in (select quarter from books.closings)", terms.Rules),
		store.SplitsTable.Replace(ctx, t.Conn, t.batch, "(quarter, group_name) not in ("+script("fixed_payers")+")", terms.Splits),
		store.DaysTable.Replace(ctx, t.Conn, t.batch, "true", daysOf(cal, first, last)),
	)
}

// unfixed picks the terms, by quarter and key, that may still change: those that no closing has billed by, or found in force for its quarter.
var memberships = duck.Table[membership]{Name: "books.memberships", Columns: []duck.Column[membership]{
	duck.Text("cluster", func(m *membership) *string { return &m.Cluster }),
	duck.Text("account", func(m *membership) *string { return &m.Account }),
	duck.Text("user_name", func(m *membership) *string { return &m.User }),
	duck.Int("from_time", func(m *membership) *calendar.Time { return &m.From }),
	duck.Int("until_time", func(m *membership) *calendar.Time { return &m.until }),
	duck.Text("group_name", func(m *membership) *string { return &m.Group }),
}}

type membership struct {
	event.Membership
	until calendar.Time
}

// storeMemberships lets the views name the group of a job that was never charged.
func (t *Tx) storeMemberships(ctx context.Context) error {
	all, err := t.memberships(ctx)
	if err != nil {
		return err
	}
	return memberships.Replace(ctx, t.Conn, t.batch, "true", all)
}

// memberships are those of everyone who has a job, in a fixed order.
func (t *Tx) memberships(ctx context.Context) (all []membership, err error) {
	fields := func(m *event.Membership) []any { return []any{&m.Cluster, &m.Account, &m.User} }
	visit := func(m *event.Membership) error {
		for i, next := range t.pricer.Memberships(m.Cluster, m.Account, m.User) {
			if i > 0 {
				all[len(all)-1].until = next.From
			}
			all = append(all, membership{next, calendar.Forever})
		}
		return nil
	}
	err = duck.Each(ctx, t.Conn, fields, visit, "select distinct cluster, account, user_name from books.run_labels order by all")
	return all, err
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
