// Package records keeps what happened around the books: files that were loaded, passes of the nightly job, and mail.
package records

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Reading is what only a source's reader knows.
type Reading struct {
	Format string
	Steps  int64
}

// Counts accounts for every row of a source.
type Counts struct {
	Reading
	New, Changed, Unchanged, SetAside int64
}

// Rows is their sum.
func (c Counts) Rows() int64 { return c.New + c.Changed + c.Unchanged + c.Steps + c.SetAside }

// Count counts one row, by whether the books knew it and knew the same.
func (c *Counts) Count(known, same bool) {
	switch {
	case !known:
		c.New++
	case same:
		c.Unchanged++
	default:
		c.Changed++
	}
}

// Reject is a row that was set aside, and has been neither cleared nor dismissed.
type Reject struct {
	ID int64
	event.Reject
}

// Rejects returns the rows that are set aside, oldest first.
func Rejects(ctx context.Context, b *store.DB) ([]Reject, error) {
	return RejectRows.Select(ctx, b.Conn, store.Live+" order by id")
}

// RejectRows is the table of them.
var RejectRows = duck.Table[Reject]{Name: "books.rejects", Columns: []duck.Column[Reject]{
	duck.Int("id", func(r *Reject) *int64 { return &r.ID }),
	duck.Text("source", func(r *Reject) *string { return &r.Source }),
	duck.Int("line", func(r *Reject) *int64 { return &r.Line }),
	duck.Text("reason", func(r *Reject) *string { return &r.Reason }),
	duck.Text("text", func(r *Reject) *string { return &r.Text }),
	duck.Text("cluster", func(r *Reject) *string { return &r.Cluster }),
	duck.Text("job_id", func(r *Reject) *string { return &r.JobID }),
	duck.Int("submit", func(r *Reject) *calendar.Time { return &r.Submit }),
}}

// AddImport records what a batch loaded from one file or stream.
func AddImport(ctx context.Context, db *store.DB, batch, load int64, name string, c Counts) error {
	return db.Conn.Exec(ctx, "insert into books.sources values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
		batch, store.Storable(name), c.Format, c.New, c.Changed, c.Unchanged, c.Steps, c.SetAside, load)
}
