package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Portion says how much of a charge to refund: an amount, a part in millionths, or with neither all that is left.
type Portion struct {
	Amount     event.Amount
	Millionths int64
}

// refundable is the charge of a finished run, or that in one quarter and pool of a run that is still going.
type refundable struct {
	run               store.RunID
	quarter, pool     string // empty for a finished run
	charged, refunded event.Amount
}

func (r refundable) left() event.Amount { return r.charged - r.refunded }

// Refund gives back some of what runs were charged, each in proportion, and returns how much.
// Should the charge change later, the refund goes with it to the group that pays and never exceeds it.
func (t *Tx) Refund(ctx context.Context, ids []store.RunID, portion Portion) (total event.Amount, err error) {
	all, err := t.refundable(ctx, ids, portion)
	if err != nil {
		return 0, err
	}
	const million = 1_000_000
	var charged, left event.Amount
	for _, r := range all {
		charged, left = charged+r.charged, left+r.left()
	}
	want := cmp.Or(portion.Amount, left)
	if portion.Millionths > 0 {
		want = max(1, share(charged, event.Amount(portion.Millionths), million))
	}
	switch {
	case charged == 0:
		return 0, errors.New("it was charged nothing, so there is nothing to refund")
	case left == 0:
		return 0, errors.New("the whole charge has been refunded already")
	case want > left:
		return 0, fmt.Errorf("only %g of its charge of %g is left to refund, not %g", left.Hours(), charged.Hours(), want.Hours())
	}
	var running event.Amount
	var orders []refundOrder
	for _, r := range all {
		running += r.left()
		amount := share(want, running, left) - total
		// A job that is still running goes on paying for the rest of its time.
		whole := portion.Amount == 0 && portion.Millionths%million == 0 && r.quarter == ""
		if total += amount; amount == 0 && !whole {
			continue
		}
		orders = append(orders, refundOrder{r, amount, whole})
	}
	t.settled = false
	return total, refundOrders.Exec(ctx, t.Conn, orders, "insert into books.refunds by name select ? as since, * from staged()", t.batch)
}

type refundOrder struct {
	refundable
	amount event.Amount
	whole  bool
}

var refundOrders = duck.Table[refundOrder]{Columns: []duck.Column[refundOrder]{
	duck.Int("run", func(o *refundOrder) *store.RunID { return &o.run }),
	duck.Int("amount", func(o *refundOrder) *event.Amount { return &o.amount }),
	duck.Bool("whole", func(o *refundOrder) *bool { return &o.whole }),
	duck.Text("quarter", func(o *refundOrder) *string { return &o.quarter }),
	duck.Text("pool", func(o *refundOrder) *string { return &o.pool }),
}}

func (t *Tx) refundable(ctx context.Context, ids []store.RunID, portion Portion) ([]refundable, error) {
	if _, err := t.Settle(ctx); err != nil {
		return nil, err
	}
	defer t.Conn.Stage(store.RunIDs.Batch(ids))()
	if portion.Amount > 0 {
		units, err := duck.Values[string](ctx, t.Conn,
			"select distinct unit from books.charges where "+store.Live+" and amount > 0 and run in (from staged()) order by 1")
		if err != nil {
			return nil, err
		} else if len(units) > 1 {
			return nil, fmt.Errorf("it was charged in %s, which do not add up; give --percent", strings.Join(units, " and "))
		}
	}
	return duck.All(ctx, t.Conn, func(r *refundable) []any { return []any{&r.run, &r.quarter, &r.pool, &r.charged, &r.refunded} }, script("refundable"))
}

// share returns amount x part / whole, rounded down. The part is at most the whole.
func share(amount, part, whole event.Amount) event.Amount {
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return event.Amount(quotient)
}
