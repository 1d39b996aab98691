package ledger

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/ledger/store/duck"
)

// CloseQuarter fixes a quarter's balances for ever. It returns a *NotReadyError while obstacles stand that override does not accept;
// otherwise it returns those that it did. Nothing overrides that a quarter is not over.
func (t *Tx) CloseQuarter(ctx context.Context, q calendar.Quarter, override func(Obstacle) bool) ([]Obstacle, error) {
	closed, err := t.ClosedQuarters(ctx)
	if err != nil {
		return nil, err
	}
	if slices.Contains(closed, q) {
		return nil, fmt.Errorf("%s is closed already", q)
	}
	if end := t.policy.Calendar.Span(q).Until; t.now < end {
		return nil, &NotReadyError{q, []Obstacle{{Kind: NotOver, When: t.dates(calendar.Span{Until: end})}}}
	}
	// The quarter is part of the books from here on, so that owners get its allocation before it is fixed.
	t.closing = q
	t.settled = false
	if _, err := t.Settle(ctx); err != nil {
		return nil, err
	}
	obstacles, err := t.obstacles(ctx, q, t.policy.Calendar.Span(q))
	if err != nil {
		return nil, err
	}
	standing := slices.Clone(obstacles)
	if override != nil {
		standing = slices.DeleteFunc(standing, override)
	}
	if len(standing) > 0 {
		return nil, &NotReadyError{q, standing}
	}
	t.settled = false // what is left may carry over
	err = t.Conn.Exec(ctx, "insert into books.closings values (?, ?, ?)", t.batch, q.String(), describe(obstacles, "; "))
	if err != nil {
		return nil, err
	}
	return obstacles, t.Conn.Exec(ctx, `insert into books.closed_rows
		select ?, quarter, group_name, pool, allocated, used, adjusted from books.exact_balances where quarter = ? order by all`,
		t.batch, q.String())
}

// Force overrides every obstacle that can be.
func Force(Obstacle) bool { return true }

func (t *Tx) dates(span calendar.Span) Dates {
	zone := t.policy.Calendar.Zone
	return Dates{span.From.In(zone), span.Until.In(zone)}
}

// obstacles are those within a span of the quarter.
func (t *Tx) obstacles(ctx context.Context, q calendar.Quarter, span calendar.Span) ([]Obstacle, error) {
	found, err := t.missingRecords(ctx, span)
	if err != nil {
		return nil, err
	}
	doubtful, err := t.doubtsOf(ctx, span)
	if err != nil {
		return nil, err
	}
	fields := func(o *Obstacle) []any { return []any{&o.Kind, &o.Count, &o.Cluster, &o.Example} }
	more, err := duck.All(ctx, t.Conn, fields, script("obstacles"), q.String(), int64(span.From), int64(span.Until))
	return slices.Concat(found, doubtful, more), err
}

// missingRecords looks for the times of which some cluster's jobs may not be in the books.
func (t *Tx) missingRecords(ctx context.Context, quarter calendar.Span) ([]Obstacle, error) {
	gaps, err := t.Gaps(ctx, quarter)
	if err != nil {
		return nil, err
	}
	seen, err := duck.Values[string](ctx, t.Conn, script("clusters_seen"), int64(quarter.From), int64(quarter.Until))
	if err != nil {
		return nil, err
	}
	var found []Obstacle
	for _, c := range t.policy.Clusters {
		span := quarter.Clip(c.InService)
		reach, known := t.reach[c.Name]
		switch {
		case span.Length() == 0:
		case known && reach.From >= span.Until && len(seen) > 0: // it came later
		case !slices.Contains(seen, c.Name):
			found = append(found, Obstacle{Kind: NoJobs, Cluster: c.Name})
		case reach.Until < span.Until && span.Until == quarter.Until:
			found = append(found, Obstacle{Kind: RecordsEnd, Cluster: c.Name, When: t.dates(reach)})
		}
		for _, gap := range gaps {
			if within := gap.Clip(span); gap.Cluster == c.Name && within.Length() > 0 {
				found = append(found, Obstacle{Kind: CollectionGap, Cluster: c.Name, When: t.dates(within)})
			}
		}
	}
	return found, nil
}
