package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"corehours/ledger/calendar"
	"corehours/ledger/event"
	"corehours/ledger/internal/duck"
)

// Grant adds to a group's allocation. A negative amount takes back what was granted.
func (t *Tx) Grant(ctx context.Context, group string, q calendar.Quarter, pool event.Pool, amount event.Amount) error {
	granted, err := duck.Value[event.Amount](ctx, t.db, `select coalesce(sum(amount), 0)::bigint from books.totals
		where kind = 'grant' and quarter = ? and group_name = ? and pool = ?`, q.String(), group, string(pool))
	if err == nil && granted+amount < 0 {
		err = fmt.Errorf("%s was granted only %g in its %s pool for %s; no more than that can be taken back", group, granted.Hours(), pool, q)
	}
	if err != nil {
		return err
	}
	return t.postByHand(ctx, event.Allotment{Kind: event.KindGrant, Quarter: q, Group: group, Pool: pool, Amount: amount})
}

// Transfer moves an amount from one group's balance to another's.
func (t *Tx) Transfer(ctx context.Context, from, to string, q calendar.Quarter, pool event.Pool, amount event.Amount) error {
	if from == to {
		return fmt.Errorf("%s is on both sides of the transfer; name two groups", from)
	}
	return t.postByHand(ctx,
		event.Allotment{Kind: event.KindTransfer, Quarter: q, Group: from, Pool: pool, Amount: -amount},
		event.Allotment{Kind: event.KindTransfer, Quarter: q, Group: to, Pool: pool, Amount: amount})
}

func (t *Tx) postByHand(ctx context.Context, entries ...event.Allotment) error {
	closed, err := t.ClosedQuarters(ctx)
	if q := entries[0].Quarter; slices.Contains(closed, q) {
		err = fmt.Errorf("%s is closed and never changes; name an open quarter with --quarter", q)
	}
	if err != nil {
		return err
	}
	t.settled = false
	return t.postAmounts(ctx, entries)
}

// Portion says how much of a charge to refund: an amount, a part in millionths, or with neither all that is left.
type Portion struct {
	Amount     event.Amount
	Millionths int64
}

type refundable struct {
	run               RunID
	charged, refunded event.Amount
	unfinished        bool
}

// Refund gives back some of what runs were charged, and returns how much. An amount is taken from the runs in turn.
// Should the charge change later, the refund goes with it to the group that pays and never exceeds it.
func (t *Tx) Refund(ctx context.Context, ids []RunID, portion Portion) (total event.Amount, err error) {
	if _, err := t.Settle(ctx); err != nil {
		return 0, err
	}
	unstage := t.db.Stage(runIDs.Batch(ids))
	all, err := duck.All(ctx, t.db, func(r *refundable) []any { return []any{&r.run, &r.charged, &r.refunded, &r.unfinished} }, script("refundable"))
	if unstage(); err != nil {
		return 0, err
	}
	var charged, left event.Amount
	for _, r := range all {
		charged, left = charged+r.charged, left+r.charged-r.refunded
	}
	want := cmp.Or(portion.Amount, part(charged, portion.Millionths), left)
	switch {
	case charged == 0:
		return 0, errors.New("it was charged nothing, so there is nothing to refund")
	case left == 0:
		return 0, errors.New("its whole charge has been refunded already")
	case want > left:
		return 0, fmt.Errorf("only %g of its charge of %g is left to refund, not %g", left.Hours(), charged.Hours(), want.Hours())
	}
	for _, r := range all {
		amount := min(want-total, r.charged-r.refunded)
		if total += amount; amount == 0 {
			continue
		}
		// A job that is still running goes on paying for the rest of its time.
		whole := portion == Portion{} && !r.unfinished
		if err := t.db.Exec(ctx, "insert into books.refunds values (?, ?, ?, ?)", t.batch, int64(r.run), int64(amount), whole); err != nil {
			return 0, err
		}
	}
	t.settled = false
	return total, nil
}

// part returns millionths of an amount, and never rounds a part of something to nothing.
func part(amount event.Amount, millionths int64) event.Amount {
	const million = 1_000_000
	m := event.Amount(millionths)
	return max(amount/million*m+amount%million*m/million, min(m, 1))
}
