package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/wholefile"
	"corehours/ledger/store/duck"
)

// Snapshot is the published copy of the books. Reading it never blocks the writer, nor the reverse.
type Snapshot struct {
	*DB
	Calendar  calendar.Calendar
	Simulated bool
	TempDir   string

	removeTemp func()
}

// ErrNoSnapshot says that nothing has been published yet.
var ErrNoSnapshot = errors.New("nothing has been loaded yet; load an export with `corehours ingest FILE`, or collect one with `corehours nightly`")

// The least memory that DuckDB is given.
const (
	readerMemoryMB = 600
	WriterMemoryMB = 450
)

// OpenSnapshot opens the snapshot in a site's folder. No query on it can reach another file or the network.
func OpenSnapshot(ctx context.Context, dir string) (*Snapshot, error) {
	return OpenSnapshotWriting(ctx, dir, "")
}

// OpenSnapshotWriting lets queries write to one folder, if it names any.
func OpenSnapshotWriting(ctx context.Context, dir string, writable string) (*Snapshot, error) {
	path := filepath.Join(dir, SnapshotName)
	if !Exists(path) {
		return nil, fmt.Errorf("there is no %s: %w", path, ErrNoSnapshot)
	}
	return OpenCurrent(ctx, path, writable)
}

// OpenCurrent opens a copy of the books in today's format. Where another version wrote it, the reader migrates a copy of its own.
func OpenCurrent(ctx context.Context, path string, writable string) (*Snapshot, error) {
	s, found, err := OpenCopy(ctx, path, writable)
	if err != nil || found.Current() {
		return s, err
	}
	defer s.Close() // which unlinks the copy; it lasts while it is open
	draft := filepath.Join(s.TempDir, SnapshotName)
	if err := migrateCopy(ctx, path, draft, found); err != nil {
		return nil, fmt.Errorf("%s was published by another version of corehours: %w\n`corehours reprice` brings it up to date", path, err)
	}
	migrated, _, err := OpenCopy(ctx, draft, writable)
	return migrated, err
}

func migrateCopy(ctx context.Context, from, to string, found About) error {
	if err := CopyWithLog(from, to); err != nil {
		return err
	}
	db, err := duck.Open(ctx, to, duck.Options{TempDir: to + ".tmp", MemoryMB: WriterMemoryMB})
	if err != nil {
		return err
	}
	if err = (&DB{Conn: db}).Migrate(ctx, found); err == nil {
		err = db.Exec(ctx, "commit; checkpoint")
	}
	return errors.Join(err, db.Close())
}

// OpenCopy opens a snapshot or a backup as it is.
func OpenCopy(ctx context.Context, path string, writable string) (_ *Snapshot, found About, err error) {
	s := &Snapshot{}
	if s.TempDir, s.removeTemp, err = wholefile.Scratch(""); err != nil {
		return nil, found, err
	}
	db, err := duck.Open(ctx, path, duck.Options{ReadOnly: true, TempDir: s.TempDir, MemoryMB: readerMemoryMB})
	if err != nil {
		s.removeTemp()
		return nil, found, fmt.Errorf("cannot read %s: %w", path, err)
	}
	s.DB = &DB{Conn: db}
	var last Batch
	if found, err = s.About(ctx); err == nil {
		last, err = s.LastBatch(ctx)
	}
	if err == nil {
		s.Simulated, s.Calendar.FirstMonth = found.Simulated, last.FirstMonth
		s.Calendar.Zone, err = time.LoadLocation(last.Zone)
	}
	if writable != "" {
		err = errors.Join(err, db.Exec(ctx, "set allowed_directories = ["+duck.Quote(writable)+"]"))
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
func (s *Snapshot) Close() error {
	defer s.removeTemp()
	return s.Conn.Close()
}

// Rewind makes every later answer and view show the books as they stood when a quarter was closed.
// For an open quarter they show the present.
func (s *Snapshot) Rewind(ctx context.Context, q calendar.Quarter) (closed bool, err error) {
	batches, err := duck.Values[int64](ctx, s.Conn, "select since from books.closings where quarter = ?", q.String())
	if err != nil || len(batches) == 0 {
		return false, errors.Join(err, s.Conn.Exec(ctx, "reset variable as_of"))
	}
	return true, s.Conn.Exec(ctx, fmt.Sprintf("set variable as_of = %d", batches[0]))
}
