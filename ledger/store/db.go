// Package store is the books as DuckDB holds them: the files, the schema and its migrations, the views,
// and the rows of each table as Go values.
package store

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

// DB is the ledger, or a copy of it. One goroutine uses it at a time, and only the packages under ledger use Conn.
type DB struct {
	Conn     *duck.Conn
	Progress func(done, total int) // is told how far a reading of all runs has come; may be nil
}

// Live picks the rows of a table that are in force.
const Live = "books.live(since, until)"

// SiteFile is the site file, and the awards of the file that it names.
type SiteFile struct{ Text, Awards string }

// SiteFile returns the one by which the books were last priced. It is empty if they never were.
func (b *DB) SiteFile(ctx context.Context) (SiteFile, error) { return b.SiteFileOf(ctx, math.MaxInt32) }

// SiteFileOf returns the one that a batch went by.
func (b *DB) SiteFileOf(ctx context.Context, batch int64) (f SiteFile, err error) {
	err = b.Conn.QueryRowContext(ctx, `select coalesce(arg_max(text, since), ''), coalesce(arg_max(awards, since), '')
		from books.sites where since <= least(?, books.as_of())`, batch).Scan(&f.Text, &f.Awards)
	return f, err
}

// Facts returns what the books know that prices depend on.
func (b *DB) Facts(ctx context.Context) (facts event.Facts, err error) {
	if facts.Nodes, err = HardwareTable.Select(ctx, b.Conn, Live+" order by cluster, node, from_time"); err != nil {
		return facts, err
	}
	if facts.Accounts, err = AssociationsTable.Select(ctx, b.Conn, Live+" order by cluster, account, user_name, from_time"); err != nil {
		return facts, err
	}
	if facts.Settings, err = SettingsTable.Select(ctx, b.Conn, Live+" order by all"); err != nil {
		return facts, err
	}
	if facts.FormerNames, err = duck.Values[string](ctx, b.Conn, "select former from books.renamed order by 1"); err != nil {
		return facts, err
	}
	facts.FirstRules, err = b.Quarters(ctx, "select quarter from books.first_closings order by 1")
	return facts, err
}

// Outages returns the outages that touch a span, in order of time.
func (b *DB) Outages(ctx context.Context, span calendar.Span) ([]event.Outage, error) {
	return OutagesTable.Select(ctx, b.Conn, Live+" and start < ? and (finish = 0 or finish > ?) order by start, cluster, node", int64(span.Until), int64(span.From))
}

// RecordedSpans returns, for each cluster, the time from its first job record to its last.
func (b *DB) RecordedSpans(ctx context.Context) ([]ClusterSpan, error) {
	return RecordedSpansTable.Select(ctx, b.Conn, Live+" order by cluster")
}

// Quarters answers a query for one column of them.
func (b *DB) Quarters(ctx context.Context, query string, args ...any) ([]calendar.Quarter, error) {
	return duck.All(ctx, b.Conn, func(q *calendar.Quarter) []any { return []any{duck.ScanQuarter(q)} }, query, args...)
}

// ClosedQuarters returns the quarters that are closed, in order.
func (b *DB) ClosedQuarters(ctx context.Context) ([]calendar.Quarter, error) {
	return b.Quarters(ctx, "select quarter from books.closings where since <= books.as_of() order by 1")
}

// LastClosed returns the quarters that were closed at most so long before the latest closing.
func (b *DB) LastClosed(ctx context.Context, within calendar.Seconds) ([]calendar.Quarter, error) {
	return b.Quarters(ctx, `select quarter from books.closings join books.batches using (since) where since <= books.as_of()
		qualify time >= max(time) over () - ? order by 1`, int64(within))
}

// Batch is one change to the books, with the calendar and the policy that it was made under.
type Batch struct {
	Number      int64
	Zone        string
	FirstMonth  time.Month
	Fingerprint string
}

// LastBatch is zero for empty books.
func (b *DB) LastBatch(ctx context.Context) (last Batch, err error) {
	err = b.Conn.QueryRowContext(ctx, "select since, zone, first_month, fingerprint from books.batches order by since desc limit 1").
		Scan(&last.Number, &last.Zone, &last.FirstMonth, &last.Fingerprint)
	if errors.Is(err, sql.ErrNoRows) {
		return Batch{}, nil
	}
	return last, err
}

// Marks returns the values that Mark remembers under names with a prefix.
func (b *DB) Marks(ctx context.Context, prefix string) (map[string]string, error) {
	marks := map[string]string{}
	return marks, duck.Each(ctx, b.Conn, func(m *[2]string) []any { return []any{&m[0], &m[1]} },
		func(m *[2]string) error { marks[m[0]] = m[1]; return nil },
		"select name, value from books.marks where "+Live+" and starts_with(name, ?)", prefix)
}

// Storable mends text that is not UTF-8, which DuckDB would store as null.
func Storable(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Who names the person behind a change, also through sudo to a service account.
func Who() string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	if person := os.Getenv("SUDO_USER"); person != "" && person != name {
		return person + " as " + name
	}
	return name
}
