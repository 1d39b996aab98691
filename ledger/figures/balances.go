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
	Transferred               event.Amount // the part of Adjusted that came from other groups
}

// Funds is what there was to spend.
func (b Balance) Funds() event.Amount { return b.Allocated + b.Adjusted }

// Left is the balance itself. It may be negative.
func (b Balance) Left() event.Amount { return b.Funds() - b.Used }

// Limited reports whether use is set against something: an allocation, or a transfer from another group's.
// Guests' use, for one, is only counted.
func (b Balance) Limited() bool { return b.Allocated > 0 || b.Transferred > 0 }

// Overdrawn reports whether the group has gone past what it was given. Use without an allocation is no overdraft.
func (b Balance) Overdrawn() bool { return b.Limited() && b.Left() < 0 }

func (b *Balance) fields() []any {
	return []any{
		duck.ScanQuarter(&b.Quarter), &b.Group, &b.Pool, &b.Unit, &b.Closed,
		&b.Allocated, &b.Used, &b.Adjusted, &b.Transferred,
	}
}

// Balances returns the rows of the balances view, exactly, by quarter, group and pool.
func Balances(ctx context.Context, b *store.DB) ([]Balance, error) {
	return duck.All(ctx, b.Conn, (*Balance).fields, script("balances"))
}

// BalancesOf is Balances for one quarter.
func BalancesOf(ctx context.Context, b *store.DB, q calendar.Quarter) ([]Balance, error) {
	return duck.All(ctx, b.Conn, (*Balance).fields, "from ("+script("balances")+") where quarter = ? order by 1, 2, 3", q.String())
}

// TopUps returns a quarter's balances as they stood after each change that added to their funds.
// All funds count as allocated.
func TopUps(ctx context.Context, b *store.DB, q calendar.Quarter) ([]Balance, error) {
	fields := func(r *Balance) []any {
		r.Quarter = q
		return []any{&r.Group, &r.Pool, &r.Allocated, &r.Used}
	}
	return duck.All(ctx, b.Conn, fields, script("top_ups"), q.String())
}

// LastRecord returns the time up to which the books have records, of any cluster. It is zero if they have none.
func LastRecord(ctx context.Context, b *store.DB) (calendar.Time, error) {
	spans, err := b.RecordedSpans(ctx)
	var last calendar.Time
	for _, span := range spans {
		last = max(last, span.Until)
	}
	return last, err
}

// LatestQuarter returns the quarter of the last record: the one that readers are shown unless they name another.
func LatestQuarter(ctx context.Context, s *store.Snapshot) (calendar.Quarter, error) {
	last, err := LastRecord(ctx, s.DB)
	if err != nil {
		return 0, err
	}
	if last == 0 {
		return 0, store.ErrNoSnapshot
	}
	return s.Calendar.Quarter(last - 1), nil
}

// BalanceRow is a balance as the balances view has it, for other programs.
type BalanceRow struct {
	Quarter   calendar.Quarter `json:"quarter"`
	Group     string           `json:"group_name"`
	Pool      event.Pool       `json:"pool"`
	Allocated float64          `json:"allocated"`
	Used      float64          `json:"used"`
	Adjusted  float64          `json:"adjusted"`
	Balance   float64          `json:"balance"`
	Unit      string           `json:"unit"`
	Closed    bool             `json:"closed"`
}

// Row gives the balance in hours.
func (b Balance) Row() BalanceRow {
	return BalanceRow{
		b.Quarter, b.Group, b.Pool,
		b.Allocated.Hours(), b.Used.Hours(), b.Adjusted.Hours(), b.Left().Hours(), b.Unit, b.Closed,
	}
}

// Awards returns the dated awards that touch a quarter, by group and then by their end.
func Awards(ctx context.Context, b *store.DB, q calendar.Quarter) ([]event.AwardState, error) {
	return store.AwardsTable.Select(ctx, b.Conn, store.Live+` and exists (
		from books.quarter_spans q where q.quarter = ? and q.from_time < awards.until_time and q.until_time > awards.from_time)
		order by group_name, until_time, from_time, name, pool`, q.String())
}
