package store

import (
	"context"

	"corehours/internal/calendar"
	"corehours/ledger/store/duck"
)

// Coverage returns the spans that have been covered, joined where they touch, by cluster and time.
func (b *DB) Coverage(ctx context.Context) ([]ClusterSpan, error) {
	spans, err := CoverageTable.Select(ctx, b.Conn, "since <= books.as_of() order by cluster, from_time")
	var joined []ClusterSpan
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && joined[last].Cluster == s.Cluster && s.From <= joined[last].Until {
			joined[last].Until = max(joined[last].Until, s.Until)
		} else {
			joined = append(joined, s)
		}
	}
	return joined, err
}

// Gaps returns the parts of a span that were not covered, for the clusters that are collected at all.
func (b *DB) Gaps(ctx context.Context, within calendar.Span) ([]ClusterSpan, error) {
	spans, err := b.Coverage(ctx)
	var gaps []ClusterSpan
	for i, s := range spans {
		before, after := calendar.Span{Until: s.From}, calendar.Span{}
		if i > 0 && spans[i-1].Cluster == s.Cluster {
			before.From = spans[i-1].Until
		}
		if i+1 == len(spans) || spans[i+1].Cluster != s.Cluster {
			after = calendar.Span{From: s.Until, Until: calendar.Forever}
		}
		for _, gap := range []calendar.Span{before.Clip(within), after.Clip(within)} {
			if gap.Length() > 0 {
				gaps = append(gaps, ClusterSpan{s.Cluster, gap})
			}
		}
	}
	return gaps, err
}

// Covering is one span given to Cover, with the time at which Slurm was asked for it.
type Covering struct {
	calendar.Span
	Asked calendar.Time
}

// Coverings returns a cluster's, in the order in which they were recorded.
func (b *DB) Coverings(ctx context.Context, cluster string) ([]Covering, error) {
	return duck.All(ctx, b.Conn, func(c *Covering) []any { return []any{&c.From, &c.Until, &c.Asked} },
		"select from_time, until_time, time from books.coverage join books.batches using (since) where cluster = ? and since <= books.as_of() order by since", cluster)
}
