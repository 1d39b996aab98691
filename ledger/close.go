package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/ledger/store/duck"
)

// NotReadyError says why a quarter should not be closed yet.
type NotReadyError struct {
	Quarter calendar.Quarter
	Reasons []string
}

func (e *NotReadyError) Error() string {
	return fmt.Sprintf("%s is not ready to close:\n- %s", e.Quarter, strings.Join(e.Reasons, "\n- "))
}

// CloseQuarter fixes a quarter's balances for ever. Unless forced it returns a *NotReadyError while anything stands against that;
// forced, it returns what did.
func (t *Tx) CloseQuarter(ctx context.Context, q calendar.Quarter, force bool) (overridden []string, err error) {
	if closed, err := t.ClosedQuarters(ctx); err != nil {
		return nil, err
	} else if slices.Contains(closed, q) {
		return nil, fmt.Errorf("%s is closed already", q)
	}
	// The quarter is part of the books from here on, so that owners get its allocation before it is fixed.
	t.closing, t.settled = q, false
	if _, err := t.Settle(ctx); err != nil {
		return nil, err
	}
	if overridden, err = t.obstacles(ctx, q); err != nil {
		return nil, err
	} else if len(overridden) > 0 && !force {
		return nil, &NotReadyError{q, overridden}
	}
	t.settled = false // what is left may carry over
	if err := t.Conn.Exec(ctx, "insert into books.closings values (?, ?, ?)", t.batch, q.String(), strings.Join(overridden, "; ")); err != nil {
		return nil, err
	}
	return overridden, t.Conn.Exec(ctx, `insert into books.closed_balances
		select ?, quarter, group_name, pool, allocated, used, adjusted from books.exact_balances where quarter = ? order by all`, t.batch, q.String())
}

func (t *Tx) obstacles(ctx context.Context, q calendar.Quarter) ([]string, error) {
	var reasons []string
	span := t.policy.Calendar.Span(q)
	show := func(at calendar.Time) string { return at.In(t.policy.Calendar.Zone).Format(time.DateTime) }
	if t.now < span.Until {
		reasons = append(reasons, "it is not over until "+show(span.Until))
	}
	gaps, errGaps := t.Gaps(ctx, span.Clip(calendar.Span{Until: t.now}))
	for _, gap := range gaps {
		reasons = append(reasons, fmt.Sprintf("collection from %s has a gap from %s to %s; fill it with `corehours nightly --since %.10[2]s`",
			gap.Cluster, show(gap.From), show(gap.Until)))
	}
	more, err := duck.Values[string](ctx, t.Conn, script("close_obstacles"), q.String(), int64(span.From), int64(min(span.Until, t.now)), t.now >= span.Until)
	return append(reasons, more...), errors.Join(errGaps, err)
}
