package ledger

import (
	"context"
	"errors"

	"corehours/ledger/calendar"
	"corehours/ledger/event"
	"corehours/ledger/internal/duck"
)

// Pass is the record of one pass of the nightly job.
type Pass struct {
	Number             int64
	Started, Finished  calendar.Time // Finished is zero until it ends
	Closed             string
	Sent               int64
	Failures, Warnings string // one a line
	Collections        []Collection
}

// Collection is what one pass got from one cluster.
type Collection struct {
	pass                            int64
	Cluster, Method                 string
	Exports, New, Changed, SetAside int64
	Fresh                           calendar.Time // how far the cluster's records are up to date
	Failure                         string
}

var passes = duck.Table[Pass]{Name: "books.passes", Columns: []duck.Column[Pass]{
	duck.Int("pass", func(p *Pass) *int64 { return &p.Number }),
	duck.Int("started", func(p *Pass) *calendar.Time { return &p.Started }),
	duck.Int("finished", func(p *Pass) *calendar.Time { return &p.Finished }),
	duck.Text("closed", func(p *Pass) *string { return &p.Closed }),
	duck.Int("sent", func(p *Pass) *int64 { return &p.Sent }),
	duck.Text("failures", func(p *Pass) *string { return &p.Failures }),
	duck.Text("warnings", func(p *Pass) *string { return &p.Warnings }),
}}

var collections = duck.Table[Collection]{Name: "books.collections", Columns: []duck.Column[Collection]{
	duck.Int("pass", func(c *Collection) *int64 { return &c.pass }),
	duck.Text("cluster", func(c *Collection) *string { return &c.Cluster }),
	duck.Text("method", func(c *Collection) *string { return &c.Method }),
	duck.Int("exports", func(c *Collection) *int64 { return &c.Exports }),
	duck.Int("new", func(c *Collection) *int64 { return &c.New }),
	duck.Int("changed", func(c *Collection) *int64 { return &c.Changed }),
	duck.Int("set_aside", func(c *Collection) *int64 { return &c.SetAside }),
	duck.Int("fresh", func(c *Collection) *calendar.Time { return &c.Fresh }),
	duck.Text("failure", func(c *Collection) *string { return &c.Failure }),
}}

// RecordPass stores a pass, in place of any earlier record with its number.
func (t *Tx) RecordPass(ctx context.Context, p Pass) error {
	p.Failures, p.Warnings = storable(p.Failures), storable(p.Warnings)
	var rows []Collection
	for _, c := range p.Collections {
		c.pass, c.Failure = p.Number, storable(c.Failure)
		rows = append(rows, c)
	}
	if err := passes.Upsert(ctx, t.db, t.batch, 1, []Pass{p}); err != nil {
		return err
	}
	return collections.Upsert(ctx, t.db, t.batch, 2, rows)
}

// Passes returns the passes of the nightly job, oldest first.
func (b *Books) Passes(ctx context.Context) ([]Pass, error) {
	all, err := passes.Select(ctx, b.db, live+" order by pass")
	parts, errParts := collections.Select(ctx, b.db, live+" order by pass, cluster")
	for i := range all {
		for ; len(parts) > 0 && parts[0].pass == all[i].Number; parts = parts[1:] {
			all[i].Collections = append(all[i].Collections, parts[0])
		}
	}
	return all, errors.Join(err, errParts)
}

// Covering is one span given to Cover, with the time at which Slurm was asked for it.
type Covering struct {
	calendar.Span
	Asked calendar.Time
}

// Coverings returns a cluster's, in the order in which they were recorded.
func (b *Books) Coverings(ctx context.Context, cluster string) ([]Covering, error) {
	return duck.All(ctx, b.db, func(c *Covering) []any { return []any{&c.From, &c.Until, &c.Asked} },
		"select from_time, until_time, time from books.coverage join books.batches using (since) where cluster = ? and since <= books.as_of() order by since", cluster)
}

// Unfinished returns a cluster's pending runs, and those running that were last seen before a time, in order of submission.
func (b *Books) Unfinished(ctx context.Context, cluster string, seenBefore calendar.Time) ([]event.Run, error) {
	return b.selectRuns(ctx, "unfinished and cluster = ? and finish < ?", cluster, int64(seenBefore))
}

func (b *Books) selectRuns(ctx context.Context, where string, args ...any) ([]event.Run, error) {
	rows, err := runs.Select(ctx, b.db, live+" and "+where+" order by submit, run", args...)
	found := make([]event.Run, len(rows))
	for i, row := range rows {
		found[i] = row.Run
	}
	return found, err
}

// Marks returns the values that Mark remembers under names with a prefix.
func (b *Books) Marks(ctx context.Context, prefix string) (map[string]string, error) {
	marks := map[string]string{}
	return marks, duck.Each(ctx, b.db, func(m *[2]string) []any { return []any{&m[0], &m[1]} },
		func(m *[2]string) error { marks[m[0]] = m[1]; return nil },
		"select name, value from books.marks where "+live+" and starts_with(name, ?)", prefix)
}

// ClosedQuarters returns the quarters that are closed, in order.
func (b *Books) ClosedQuarters(ctx context.Context) ([]calendar.Quarter, error) { return b.closed(ctx) }
