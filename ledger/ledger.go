// Package ledger keeps the books in DuckDB: it stores events, posts entries, closes quarters, migrates and publishes.
//
// One writer at a time opens the private ledger. Everyone else reads the snapshot, a copy that is published whole.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

const (
	// This file stands from before a commit until it is published, so that the next writer can finish the job.
	unpublishedName = "unpublished"
)

// Options say where the books are and how to open them.
type Options struct {
	Dir          string      // the site's folder
	Simulated    bool        // a ledger holds real history or simulated, never both
	SnapshotMode os.FileMode // zero for 0440
	Wait         time.Duration
	Waiting      func(holder string)   // if not nil, is told when another writer has the lock
	Progress     func(done, total int) // if not nil, is told how far repricing or verifying has come

	AlsoWritten string // a folder that root hands back to the site's owner with the books
}

// Ledger is the books, open for writing.
type Ledger struct {
	*store.DB
	opts   Options
	unlock func() error
}

func (o Options) private(name string) string { return filepath.Join(store.Files(o.Dir).Private, name) }
func (o Options) snapshot() string           { return store.Files(o.Dir).Snapshot }
func (o Options) ledger() string             { return store.Files(o.Dir).Ledger }

// Open takes the writer's lock and opens the ledger, which it creates or migrates as needed.
func Open(ctx context.Context, opts Options) (_ *Ledger, err error) {
	l := &Ledger{opts: opts}
	if l.unlock, err = lock(ctx, opts); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, l.unlock())
		}
	}()
	path := opts.ledger()
	if !store.Exists(path) {
		err = l.create(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	db, err := duck.Open(ctx, path, duck.Options{TempDir: opts.private("tmp"), MemoryMB: store.WriterMemoryMB})
	if err != nil {
		return nil, fmt.Errorf("cannot open the ledger %s: %w\nIf a DuckDB shell has it open, close that and use %s instead; "+
			"if it is damaged or from a newer corehours, see `corehours restore --help`", path, err, store.SnapshotName)
	}
	l.DB = &store.DB{Conn: db, Progress: opts.Progress}
	if err := l.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return l, nil
}

// create makes an empty ledger under another name first, since DuckDB cannot open a file that it was killed while starting.
func (l *Ledger) create(ctx context.Context, path string) error {
	if store.Exists(l.opts.snapshot()) && !l.opts.Simulated {
		return fmt.Errorf("the ledger %s is missing, though its snapshot is there; put it back with `corehours restore %s`, or move the snapshot away to start anew",
			path, l.opts.snapshot())
	}
	draft := path + ".new"
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(draft+".wal"), os.RemoveAll(path+".wal")); err != nil {
		return err
	}
	db, err := duck.Open(ctx, draft, duck.Options{MemoryMB: store.WriterMemoryMB})
	if err != nil {
		return err
	}
	err = db.Exec(ctx, fmt.Sprintf(`create schema books;
		create table books.about as select 0 as version, %t as simulated, '' as views; checkpoint`, l.opts.Simulated))
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// rollback ends the open transaction. It is no fault if there is none.
func (l *Ledger) rollback() {
	_ = l.Conn.Exec(context.Background(), "rollback")
	_ = l.Conn.Exec(context.Background(), "reset threads") // after a load that failed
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
	if err := l.Migrate(ctx, found); err != nil {
		return err
	}
	if err := l.opts.markUnpublished(); err != nil {
		return err
	}
	return l.Conn.Exec(ctx, "commit")
}
