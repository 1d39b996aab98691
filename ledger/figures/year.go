package figures

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Year is the centre's use over four quarters, beside the year before.
type Year struct {
	Number   int // as in its quarters' names
	Groups   []GroupYear
	Quarters []Fullness // of both years
	Pools    []PoolYear
	Labels   []event.Label
}

// GroupYear is a group's use of one pool, less refunds.
type GroupYear struct {
	Group        string
	Pool         event.Pool
	Unit         string
	Used, Before event.Amount
}

// Fullness is how much of all nodes jobs held in a quarter.
type Fullness struct {
	Quarter              calendar.Quarter
	Closed               bool
	Capacity, Used, Down event.Amount
	GPUCapacity, GPUUsed event.Amount
}

// PoolYear is what the year's use of a pool was billed.
type PoolYear struct {
	Pool      event.Pool
	Billed    event.Amount
	Recovered money.Sum
}

// OfYear gathers a year's figures. Corrections count in the quarter that they are for.
// The year before counts until cut, so that a year under way is set against the same days.
func OfYear(ctx context.Context, b *store.DB, number int, cut calendar.Time) (y Year, err error) {
	y.Number = number
	this, before := strconv.Itoa(number), strconv.Itoa(number-1)
	y.Groups, err = duck.All(ctx, b.Conn, func(g *GroupYear) []any { return []any{&g.Group, &g.Pool, &g.Unit, &g.Used, &g.Before} },
		script("year"), this, before, int64(cut))
	if err != nil {
		return y, err
	}
	if !slices.ContainsFunc(y.Groups, func(g GroupYear) bool { return g.Used != 0 }) {
		return y, fmt.Errorf("the books have no use in the quarters %[1]dQ1 to %[1]dQ4; `corehours balance --all` shows what they have", number)
	}
	fullness := func(f *Fullness) []any {
		return []any{duck.ScanQuarter(&f.Quarter), &f.Closed, &f.Capacity, &f.Used, &f.Down, &f.GPUCapacity, &f.GPUUsed}
	}
	y.Quarters, err = duck.All(ctx, b.Conn, fullness, `
		select quarter, quarter in (select quarter from books.closings),
			sum(capacity)::bigint, sum(used)::bigint, sum(down)::bigint, sum(gpu_capacity)::bigint, sum(gpu_used)::bigint
		from books.exact_utilisation where quarter[:4] in ($1, $2) group by quarter order by quarter`, this, before)
	if err != nil {
		return y, err
	}
	pool := func(p *PoolYear) []any {
		return []any{&p.Pool, &p.Recovered.Code, &p.Recovered.Decimals, &p.Billed, &p.Recovered.Coins}
	}
	y.Pools, err = duck.All(ctx, b.Conn, pool, `
		select pool, currency, decimals, (sum(units::hugeint * millionths) // 1000000)::bigint, sum(coins)::bigint
		from books.exact_costs where quarter[:4] = ? and price_micros > 0 group by all order by all`, this)
	if err != nil {
		return y, err
	}
	y.Labels, err = store.LabelsTable.Select(ctx, b.Conn, store.Live+" order by all")
	return y, err
}
