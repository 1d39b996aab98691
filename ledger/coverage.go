package ledger

import (
	"context"

	"corehours/internal/calendar"
)

// Cover records that Slurm was asked for all of a cluster's jobs in a span. Closing looks for gaps between such spans.
func (t *Tx) Cover(ctx context.Context, cluster string, span calendar.Span) error {
	t.widen(cluster, span)
	t.settled = false
	return t.Conn.Exec(ctx, "insert into books.coverage values (?, ?, ?, ?)", t.batch, cluster, int64(span.From), int64(span.Until))
}
