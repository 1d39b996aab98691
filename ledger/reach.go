package ledger

import (
	"context"
	"errors"

	"corehours/internal/calendar"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

func (t *Tx) widen(cluster string, span calendar.Span) {
	known, ok := t.reach[cluster]
	if ok {
		span = calendar.Span{From: min(known.From, span.From), Until: max(known.Until, span.Until)}
	}
	if span != known {
		t.reach[cluster] = span
	}
}

// storeReach reads all runs only when it must shrink, so that a mistyped End leaves no allocations behind once it is corrected.
func (t *Tx) storeReach(ctx context.Context) error {
	if t.reachStale {
		clear(t.reach)
		err := duck.Each(ctx, t.Conn, store.RecordedSpansTable.Fields, func(s *store.ClusterSpan) error { t.reach[s.Cluster] = s.Span; return nil },
			`select cluster, min(from_time), max(until_time) from (
				select cluster, from_time, until_time from books.coverage
				union all select cluster, submit, greatest(finish, submit + 1) from books.runs where `+store.Live+`) group by cluster`)
		if err != nil {
			return err
		}
		t.reachStale = false
	}
	var rows []store.ClusterSpan
	for cluster, span := range t.reach {
		rows = append(rows, store.ClusterSpan{Cluster: cluster, Span: span})
	}
	return errors.Join(store.RecordedSpansTable.Replace(ctx, t.Conn, t.batch, "true", rows), t.storeNodeUse(ctx, 0))
}
