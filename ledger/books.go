package ledger

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/internal/duck"
)

// Books answers questions, from the snapshot or from the ledger itself. One goroutine uses it at a time.
type Books struct {
	db       *duck.Conn
	progress func(done, total int) // may be nil
}

// live picks the rows of a table that are in force.
const live = "books.live(since, until)"

// SiteText returns the site file by which the books were last priced. It is empty if they never were.
func (b *Books) SiteText(ctx context.Context) (string, error) {
	return duck.Value[string](ctx, b.db, "select coalesce(arg_max(text, since), '') from books.sites where since <= books.as_of()")
}

// Facts returns the dated inventory and the account tree.
func (b *Books) Facts(ctx context.Context) (facts event.Facts, err error) {
	if facts.Nodes, err = hardware.Select(ctx, b.db, live+" order by cluster, node, from_time"); err == nil {
		facts.Accounts, err = associations.Select(ctx, b.db, live+" order by cluster, account, user_name")
	}
	return facts, err
}

// Outages returns the outages that touch a span, in order of time.
func (b *Books) Outages(ctx context.Context, span calendar.Span) ([]event.Outage, error) {
	return outages.Select(ctx, b.db, live+" and start < ? and (finish = 0 or finish > ?) order by start, cluster, node", int64(span.Until), int64(span.From))
}

// Reach returns, for each cluster, the time that its records reach over.
func (b *Books) Reach(ctx context.Context) ([]ClusterSpan, error) {
	return reach.Select(ctx, b.db, live+" order by cluster")
}

// Groups returns the names of all groups: those of the site file, and those that have entries.
func (b *Books) Groups(ctx context.Context) ([]string, error) {
	return duck.Values[string](ctx, b.db, `select group_name from books.groups where `+live+`
		union select group_name from books.totals where since <= books.as_of() order by 1`)
}

// quarters answers a query for one column of them.
func (b *Books) quarters(ctx context.Context, query string, args ...any) ([]calendar.Quarter, error) {
	return duck.All(ctx, b.db, func(q *calendar.Quarter) []any { return []any{duck.ScanQuarter(q)} }, query, args...)
}

// Balance is where a group stands in one pool and quarter.
type Balance struct {
	Quarter                   calendar.Quarter
	Group                     string
	Pool                      event.Pool
	Unit                      string
	Closed                    bool
	Allocated, Used, Adjusted event.Amount
}

// Left is the balance itself. It may be negative.
func (b Balance) Left() event.Amount { return b.Allocated - b.Used + b.Adjusted }

// Balances returns the rows of the balances view, exactly, by quarter, group and pool.
func (b *Books) Balances(ctx context.Context) ([]Balance, error) {
	return duck.All(ctx, b.db, func(r *Balance) []any {
		return []any{duck.ScanQuarter(&r.Quarter), &r.Group, &r.Pool, &r.Unit, &r.Closed, &r.Allocated, &r.Used, &r.Adjusted}
	}, "select quarter, group_name, pool, unit, closed, allocated, used, adjusted from books.exact_balances order by 1, 2, 3")
}

// TopUps returns a quarter's balances as they stood after each change that added to their funds. All funds count as allocated.
func (b *Books) TopUps(ctx context.Context, q calendar.Quarter) ([]Balance, error) {
	return duck.All(ctx, b.db, func(r *Balance) []any { r.Quarter = q; return []any{&r.Group, &r.Pool, &r.Allocated, &r.Used} }, script("top_ups"), q.String())
}
