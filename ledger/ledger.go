// Package ledger keeps the books in DuckDB: it stores events, posts entries, closes quarters, migrates and publishes.
//
// One writer at a time opens the private ledger. Everyone else reads the snapshot, a copy that is published whole.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"corehours/ledger/internal/duck"
)

// snapshotName is the published file, in the site's folder.
const snapshotName = "usage.duckdb"

const (
	privateDir = "books"
	ledgerName = "ledger.duckdb"
	// This file stands from before a commit until it is published, so that the next writer can finish the job.
	unpublishedName = "unpublished"

	writerMemoryMB = 450
)

// Options say where the books are and how to open them.
type Options struct {
	Dir          string      // the site's folder
	Simulated    bool        // a ledger holds real history or simulated, never both
	SnapshotMode os.FileMode // zero for 0440
	Wait         time.Duration
	Waiting      func(holder string)   // if not nil, is told when another writer has the lock
	Progress     func(done, total int) // if not nil, is told how far repricing or verifying has come
}

// Ledger is the books, open for writing.
type Ledger struct {
	*Books
	opts   Options
	unlock func() error
}

func (o Options) private(name string) string { return filepath.Join(o.Dir, privateDir, name) }
func (o Options) snapshot() string           { return filepath.Join(o.Dir, snapshotName) }

// Files returns the paths of the ledger and the snapshot in a site's folder.
func Files(dir string) []string {
	o := Options{Dir: dir}
	return []string{o.private(ledgerName), o.snapshot()}
}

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
	path := opts.private(ledgerName)
	if !exists(path) {
		err = l.create(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	db, err := duck.Open(ctx, path, duck.Options{TempDir: opts.private("tmp"), MemoryMB: writerMemoryMB})
	if err != nil {
		return nil, fmt.Errorf("cannot open the ledger %s: %w\nIf a DuckDB shell has it open, close that and use %s instead; "+
			"if it is damaged or from a newer corehours, see `corehours restore --help`", path, err, snapshotName)
	}
	l.Books = &Books{db: db, progress: opts.Progress}
	if err := l.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return l, nil
}

// create makes an empty ledger under another name first, since DuckDB cannot open a file that it was killed while starting.
func (l *Ledger) create(ctx context.Context, path string) error {
	if exists(l.opts.snapshot()) && !l.opts.Simulated {
		return fmt.Errorf("the ledger %s is missing, though its snapshot is there; put it back with `corehours restore %s`, or move the snapshot away to start anew",
			path, l.opts.snapshot())
	}
	draft := path + ".new"
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(draft+".wal"), os.RemoveAll(path+".wal")); err != nil {
		return err
	}
	db, err := duck.Open(ctx, draft, duck.Options{MemoryMB: writerMemoryMB})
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

func (o Options) markUnpublished() error { return os.WriteFile(o.private(unpublishedName), nil, 0o600) }

// Close drops what was not committed, publishes what was, and gives up the lock.
func (l *Ledger) Close() (err error) {
	defer func() { err = errors.Join(err, l.opts.handBack(), l.unlock()) }()
	mode := cmp.Or(l.opts.SnapshotMode, 0o440)
	if !exists(l.opts.private(unpublishedName)) && exists(l.opts.snapshot()) {
		if info, err := os.Stat(l.opts.snapshot()); err == nil && info.Mode() != mode {
			return errors.Join(l.db.Close(), os.Chmod(l.opts.snapshot(), mode))
		}
		return l.db.Close()
	}
	// Closing would checkpoint too, but keeps quiet when that fails.
	l.rollback()
	if err = errors.Join(l.db.Exec(context.Background(), "checkpoint"), l.db.Close()); err == nil {
		err = l.publish(mode)
	}
	if err != nil {
		return fmt.Errorf("what was committed is safe in the ledger, but %s was not brought up to date: %w\n"+
			"Remove the cause, such as a full disk; the next command that writes, or `corehours reprice`, publishes it", l.opts.snapshot(), err)
	}
	return os.RemoveAll(l.opts.private(unpublishedName))
}

// handBack gives what root has written to the owner of the site's folder, whose nightly job could not open it otherwise.
func (o Options) handBack() (err error) {
	info, errDir := os.Stat(cmp.Or(o.Dir, "."))
	if errDir != nil || os.Geteuid() != 0 || info.Sys().(*syscall.Stat_t).Uid == 0 {
		return errDir
	}
	owner := info.Sys().(*syscall.Stat_t)
	for _, path := range []string{o.private(""), o.private(ledgerName), o.private("lock"), o.private(unpublishedName), o.snapshot()} {
		if found, _ := os.Lstat(path); found != nil && found.Sys().(*syscall.Stat_t).Uid == 0 {
			err = errors.Join(err, os.Lchown(path, int(owner.Uid), int(owner.Gid)))
		}
	}
	return err
}

// rollback ends the open transaction. It is no fault if there is none.
func (l *Ledger) rollback() { _ = l.db.Exec(context.Background(), "rollback") }

func (l *Ledger) publish(mode os.FileMode) error {
	path := l.opts.private(ledgerName)
	if exists(path + ".wal") {
		return errors.New("the checkpoint left a write-ahead log")
	}
	return copyFile(path, l.opts.snapshot(), mode)
}

// copyFile puts a copy in place whole, or not at all. The draft has a fixed name, so that killed runs do not pile them up.
func copyFile(from, to string, mode os.FileMode) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	name := filepath.Join(filepath.Dir(to), "."+filepath.Base(to)+".part")
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	draft, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(draft, source)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return os.Rename(name, to)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}
