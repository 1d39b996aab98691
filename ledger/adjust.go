package ledger

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

// Grant adds to a group's allocation. A negative amount takes back what was granted.
func (t *Tx) Grant(ctx context.Context, group string, q calendar.Quarter, pool event.Pool, amount event.Amount) error {
	grant := event.Allotment{Kind: event.KindGrant, Quarter: q, Group: group, Pool: pool, Amount: amount}
	if err := t.checkTakeBack(ctx, grant); err != nil {
		return err
	}
	return t.postByHand(ctx, grant)
}

func (t *Tx) checkTakeBack(ctx context.Context, a event.Allotment) error {
	granted, err := duck.Value[event.Amount](ctx, t.Conn, `select coalesce(sum(amount), 0)::bigint from books.totals
		where kind = 'grant' and quarter = ? and group_name = ? and pool = ?`, a.Quarter.String(), a.Group, string(a.Pool))
	if err == nil && granted+a.Amount < 0 {
		return fmt.Errorf("%s was granted only %g in its %s pool for %s; no more than that can be taken back",
			a.Group, granted.Hours(), a.Pool, a.Quarter)
	}
	return err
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
