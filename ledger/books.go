package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"corehours/ledger/calendar"
	"corehours/ledger/event"
	"corehours/ledger/internal/duck"
)

// Books answers questions, from the snapshot or from the ledger itself. One goroutine uses it at a time.
type Books struct{ db *duck.Conn }

// Snapshot is the published copy of the books. Reading it never blocks the writer, nor the reverse.
type Snapshot struct {
	*Books
	Calendar  calendar.Calendar
	Simulated bool
	tempDir   string
}

// ErrNoSnapshot says that nothing has been published yet.
var ErrNoSnapshot = errors.New("nothing has been loaded yet; load an export with `corehours ingest FILE`, or collect one with `corehours nightly`")

const readerMemoryMB = 600

// OpenSnapshot opens the snapshot in a site's folder. No query on it can reach another file or the network.
func OpenSnapshot(ctx context.Context, dir string) (*Snapshot, error) { return openSnapshot(ctx, dir) }

func openSnapshot(ctx context.Context, dir string, writable ...string) (*Snapshot, error) {
	path := filepath.Join(dir, SnapshotName)
	if !exists(path) {
		return nil, fmt.Errorf("there is no %s: %w", path, ErrNoSnapshot)
	}
	s, found, err := openCopy(ctx, path, writable...)
	if err == nil && (found.version != schemaVersion() || found.views != viewsDigest()) {
		return nil, errors.Join(fmt.Errorf("%s was published by another version of corehours; run `corehours reprice` once to bring it up to date", path), s.Close())
	}
	return s, err
}

func openCopy(ctx context.Context, path string, writable ...string) (_ *Snapshot, found about, err error) {
	s := &Snapshot{}
	if s.tempDir, err = os.MkdirTemp("", "corehours"); err != nil {
		return nil, found, err
	}
	db, err := duck.Open(ctx, path, duck.Options{ReadOnly: true, TempDir: s.tempDir, MemoryMB: readerMemoryMB})
	if err != nil {
		return nil, found, errors.Join(fmt.Errorf("cannot read %s: %w", path, err), os.RemoveAll(s.tempDir))
	}
	s.Books = &Books{db: db}
	var last batch
	if found, err = s.about(ctx); err == nil {
		last, err = s.lastBatch(ctx)
	}
	if err == nil {
		s.Simulated, s.Calendar.FirstMonth = found.simulated, last.firstMonth
		s.Calendar.Zone, err = time.LoadLocation(last.zone)
	}
	for _, dir := range writable {
		err = errors.Join(err, db.Exec(ctx, "set allowed_directories = ["+duck.Quote(dir)+"]"))
	}
	if err == nil {
		err = db.Exec(ctx, "set timezone = "+duck.Quote(s.Calendar.Zone.String())+"; set enable_external_access = false; set lock_configuration = true")
	}
	if err != nil {
		return nil, found, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, found, nil
}

// Close lets go of the snapshot.
func (s *Snapshot) Close() error { return errors.Join(s.db.Close(), os.RemoveAll(s.tempDir)) }

// Rewind makes every later answer and view show the books as they stood when a quarter was closed.
// For an open quarter they show the present.
func (s *Snapshot) Rewind(ctx context.Context, q calendar.Quarter) (closed bool, err error) {
	batches, err := duck.Values[int64](ctx, s.db, "select since from books.closings where quarter = ?", q.String())
	if err != nil || len(batches) == 0 {
		return false, errors.Join(err, s.db.Exec(ctx, "reset variable as_of"))
	}
	return true, s.db.Exec(ctx, fmt.Sprintf("set variable as_of = %d", batches[0]))
}

// live picks the rows of a table that are in force.
const live = "books.live(since, until)"

// SiteText returns the site file by which the books were last priced. It is empty if they never were.
func (b *Books) SiteText(ctx context.Context) (string, error) {
	return duck.Value[string](ctx, b.db, "select coalesce(arg_max(text, since), '') from books.sites where since <= books.as_of()")
}

// Facts returns the dated inventory and the account tree.
func (b *Books) Facts(ctx context.Context) (facts event.Facts, err error) {
	if facts.Nodes, err = hardware.Select(ctx, b.db, live+" order by cluster, node, from_time"); err == nil {
		facts.Accounts, err = associations.Select(ctx, b.db, live+" order by cluster, account, user_name")
	}
	return facts, err
}

// Outages returns the outages that touch a span, in order of time.
func (b *Books) Outages(ctx context.Context, span calendar.Span) ([]event.Outage, error) {
	return outages.Select(ctx, b.db, live+" and start < ? and (finish = 0 or finish > ?) order by start, cluster, node", int64(span.Until), int64(span.From))
}

// Reach returns, for each cluster, the time that its records reach over.
func (b *Books) Reach(ctx context.Context) ([]ClusterSpan, error) {
	return reach.Select(ctx, b.db, live+" order by cluster")
}

// Groups returns the names of all groups: those of the site file, and those that have entries.
func (b *Books) Groups(ctx context.Context) ([]string, error) {
	return duck.Values[string](ctx, b.db, `select group_name from books.groups where `+live+`
		union select group_name from books.totals where since <= books.as_of() order by 1`)
}

// Balance is where a group stands in one pool and quarter.
type Balance struct {
	Quarter                   calendar.Quarter
	Group                     string
	Pool                      event.Pool
	Unit                      string
	Closed                    bool
	Allocated, Used, Adjusted event.Amount
}

// Left is the balance itself. It may be negative.
func (b Balance) Left() event.Amount { return b.Allocated - b.Used + b.Adjusted }

// Balances returns the rows of the balances view, exactly, by quarter, group and pool.
func (b *Books) Balances(ctx context.Context) ([]Balance, error) {
	return duck.All(ctx, b.db, func(r *Balance) []any {
		return []any{duck.ScanQuarter(&r.Quarter), &r.Group, &r.Pool, &r.Unit, &r.Closed, &r.Allocated, &r.Used, &r.Adjusted}
	}, "select quarter, group_name, pool, unit, closed, allocated, used, adjusted from books.exact_balances order by 1, 2, 3")
}
