package records

import (
	"context"
	"errors"

	"corehours/internal/calendar"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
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

// AddPass stores a pass, in place of any earlier record with its number.
func AddPass(ctx context.Context, db *store.DB, batch int64, p Pass) error {
	p.Failures, p.Warnings = store.Storable(p.Failures), store.Storable(p.Warnings)
	var rows []Collection
	for _, c := range p.Collections {
		c.pass, c.Failure = p.Number, store.Storable(c.Failure)
		rows = append(rows, c)
	}
	if err := passes.Upsert(ctx, db.Conn, batch, 1, []Pass{p}); err != nil {
		return err
	}
	return collections.Upsert(ctx, db.Conn, batch, 2, rows)
}

// Passes returns the passes of the nightly job, oldest first.
func Passes(ctx context.Context, b *store.DB) ([]Pass, error) {
	all, err := passes.Select(ctx, b.Conn, store.Live+" order by pass")
	parts, errParts := collections.Select(ctx, b.Conn, store.Live+" order by pass, cluster")
	for i := range all {
		for ; len(parts) > 0 && parts[0].pass == all[i].Number; parts = parts[1:] {
			all[i].Collections = append(all[i].Collections, parts[0])
		}
	}
	return all, errors.Join(err, errParts)
}
