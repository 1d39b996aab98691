// Package ledger writes the books: it stores events, posts entries, closes quarters, migrates and publishes.
//
// One writer at a time opens the private ledger. Everyone else reads the snapshot, a copy that is published whole.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"corehours/internal/wholefile"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Options say where the books are and how to open them.
type Options struct {
	Dir          string      // the site's folder
	Simulated    bool        // a ledger holds real history or simulated, never both
	Trial        bool        // work on a copy that is thrown away, so that nothing in Dir is written
	SnapshotMode os.FileMode // zero for its owner alone, or for the group of a setgid folder too
	Wait         time.Duration
	Waiting      func(holder string)   // if not nil, is told when another writer has the lock
	Progress     func(done, total int) // if not nil, is told how far repricing or verifying has come

	AlsoWritten []string // folders that root hands back to the site's owner with the books
}

// Ledger is the books, open for writing.
type Ledger struct {
	*store.DB
	opts    Options
	files   store.Paths // in a trial, of the copy
	release func() error
}

func (o Options) lock(ctx context.Context) (unlock func() error, err error) {
	lock := wholefile.Lock{Path: store.Files(o.Dir).In("lock"), Wait: o.Wait, Waiting: o.Waiting}
	if !o.Trial {
		host, _ := os.Hostname()
		lock.Holder = fmt.Sprintf("%s (process %d on %s, since %s: %s)",
			store.Who(), os.Getpid(), host, time.Now().Format(time.DateTime), strings.Join(os.Args, " "))
	}
	return lock.Take(ctx)
}

// Open takes the writer's lock and opens the ledger, which it creates or migrates as needed.
func Open(ctx context.Context, opts Options) (*Ledger, error) {
	l := &Ledger{opts: opts, files: store.Files(opts.Dir)}
	if !store.Exists(l.files.Ledger) && store.Exists(l.files.Snapshot) && !opts.Simulated {
		return nil, fmt.Errorf("the ledger %s is missing, though its snapshot is there; "+
			"put it back with `corehours restore %s`, or move the snapshot away to start anew", l.files.Ledger, l.files.Snapshot)
	}
	var err error
	if opts.Trial {
		err = l.copyForTrial(ctx)
	} else {
		l.release, err = opts.lock(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := l.open(ctx); err != nil {
		return nil, errors.Join(err, l.release())
	}
	return l, nil
}

func (l *Ledger) copyForTrial(ctx context.Context) error {
	dir, remove, err := wholefile.Scratch("")
	if err != nil {
		return err
	}
	own := l.files
	l.files = store.Files(dir)
	l.release = func() error {
		remove()
		return nil
	}
	err = os.Mkdir(l.files.Private, 0o700)
	if err == nil && store.Exists(own.Ledger) {
		err = l.opts.withLock(ctx, func() error { return store.CopyWithLog(own.Ledger, l.files.Ledger) })
	}
	if err != nil {
		remove()
	}
	return err
}

func (o Options) withLock(ctx context.Context, work func() error) error {
	unlock, err := o.lock(ctx)
	if err != nil {
		return err
	}
	err = work()
	return errors.Join(err, unlock())
}

func (l *Ledger) open(ctx context.Context) error {
	path := l.files.Ledger
	if !store.Exists(path) {
		if err := l.create(ctx); err != nil {
			return err
		}
	}
	conn, err := duck.Open(ctx, path, duck.Options{TempDir: l.files.In("tmp"), MemoryMB: store.WriterMemoryMB})
	if err != nil {
		return fmt.Errorf("cannot open the ledger %s: %w\nIf a DuckDB shell has it open, close that and use %s instead; "+
			"if it is damaged or from a newer corehours, see `corehours restore --help`",
			store.Files(l.opts.Dir).Ledger, err, store.SnapshotName)
	}
	l.DB = &store.DB{Conn: conn, Progress: l.opts.Progress}
	if err := l.prepare(ctx); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", store.Files(l.opts.Dir).Ledger, err), conn.Close())
	}
	return nil
}

// create makes an empty ledger aside first, since DuckDB cannot open a file that it was killed while starting.
func (l *Ledger) create(ctx context.Context) error {
	dir, remove, err := wholefile.Scratch(l.files.Private)
	if err != nil {
		return err
	}
	defer remove()
	draft := filepath.Join(dir, "ledger")
	conn, err := duck.Open(ctx, draft, duck.Options{MemoryMB: store.WriterMemoryMB})
	if err != nil {
		return err
	}
	err = conn.Exec(ctx, fmt.Sprintf(`create schema books;
		create table books.about as select 0 as version, %t as simulated, '' as views; checkpoint`, l.opts.Simulated))
	if err := errors.Join(err, conn.Close()); err != nil {
		return err
	}
	if err := os.RemoveAll(l.files.Ledger + ".wal"); err != nil {
		return err
	}
	return wholefile.Copy(draft, l.files.Ledger, 0o600, nil)
}

// rollback ends the open transaction. It is no fault if there is none.
func (l *Ledger) rollback() {
	_ = l.Conn.Exec(context.Background(), "rollback")
}

// prepare brings the schema and the views up to date, in one transaction.
func (l *Ledger) prepare(ctx context.Context) error {
	found, err := l.About(ctx)
	switch {
	case err != nil:
		return err
	case found.Simulated && !l.opts.Simulated:
		return errors.New("this ledger holds a simulation, which only simulate and replay write")
	case !found.Simulated && l.opts.Simulated:
		return errors.New("this is a real ledger, which refuses simulated events; give the simulation a folder of its own")
	case found.Current():
		return nil
	}
	if found.Format > 0 && found.Format < store.Format() && !l.opts.Trial {
		backup := l.files.In(fmt.Sprintf("format-%d.duckdb", found.Format))
		if err := l.CopyTo(ctx, backup); err != nil {
			return fmt.Errorf("it is left in format %d, since no backup could be made first: %w", found.Format, err)
		}
	}
	if err := l.Migrate(ctx, found); err != nil {
		return err
	}
	if err := l.markUnpublished(); err != nil {
		return err
	}
	return l.Conn.Exec(ctx, "commit")
}
