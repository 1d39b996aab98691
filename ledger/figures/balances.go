package figures

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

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
func Balances(ctx context.Context, b *store.DB) ([]Balance, error) {
	return duck.All(ctx, b.Conn, func(r *Balance) []any {
		return []any{duck.ScanQuarter(&r.Quarter), &r.Group, &r.Pool, &r.Unit, &r.Closed, &r.Allocated, &r.Used, &r.Adjusted}
	}, "select quarter, group_name, pool, unit, closed, allocated, used, adjusted from books.exact_balances order by 1, 2, 3")
}

// TopUps returns a quarter's balances as they stood after each change that added to their funds. All funds count as allocated.
func TopUps(ctx context.Context, b *store.DB, q calendar.Quarter) ([]Balance, error) {
	return duck.All(ctx, b.Conn, func(r *Balance) []any { r.Quarter = q; return []any{&r.Group, &r.Pool, &r.Allocated, &r.Used} }, script("top_ups"), q.String())
}

// Groups returns the names of all groups: those of the site file, and those that have entries.
func Groups(ctx context.Context, b *store.DB) ([]string, error) {
	return duck.Values[string](ctx, b.Conn, `select group_name from books.groups where `+store.Live+`
		union select group_name from books.totals where since <= books.as_of() order by 1`)
}
