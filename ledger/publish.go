package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"corehours/ledger/store"
)

func (o Options) markUnpublished() error { return os.WriteFile(o.private(unpublishedName), nil, 0o600) }

// Close drops what was not committed, publishes what was, and gives up the lock.
func (l *Ledger) Close() (err error) {
	defer func() { err = errors.Join(err, l.opts.handBack(), l.unlock()) }()
	mode := cmp.Or(l.opts.SnapshotMode, 0o440)
	if !store.Exists(l.opts.private(unpublishedName)) && store.Exists(l.opts.snapshot()) {
		if info, err := os.Stat(l.opts.snapshot()); err == nil && info.Mode() != mode {
			return errors.Join(l.Conn.Close(), os.Chmod(l.opts.snapshot(), mode))
		}
		return l.Conn.Close()
	}
	// Closing would checkpoint too, but keeps quiet when that fails.
	l.rollback()
	if err = errors.Join(l.Conn.Exec(context.Background(), "checkpoint"), l.Conn.Close()); err == nil {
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
	// The owner can plant links and name any folder, so nothing outside the site's is touched.
	root, err := os.OpenRoot(cmp.Or(o.Dir, "."))
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	for _, path := range []string{o.private(""), o.snapshot(), o.AlsoWritten} {
		name, _ := filepath.Rel(o.Dir, path)
		if path == "" || name == "." || !filepath.IsLocal(name) {
			continue
		}
		_ = fs.WalkDir(root.FS(), name, func(name string, _ fs.DirEntry, _ error) error {
			if found, _ := root.Lstat(name); found != nil && found.Sys().(*syscall.Stat_t).Uid == 0 {
				err = errors.Join(err, root.Lchown(name, int(owner.Uid), int(owner.Gid)))
			}
			return nil
		})
	}
	return errors.Join(err, root.Close())
}

func (l *Ledger) publish(mode os.FileMode) error {
	path := l.opts.ledger()
	if store.Exists(path + ".wal") {
		return errors.New("the checkpoint left a write-ahead log")
	}
	return store.CopyFile(path, l.opts.snapshot(), mode)
}

// WriteNow makes a record last at once. It is no change to the books, and is called outside of one.
func (l *Ledger) WriteNow(write func(*store.DB) error) error {
	if err := l.opts.markUnpublished(); err != nil {
		return err
	}
	return write(l.DB)
}
