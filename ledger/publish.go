package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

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
	if err := os.Rename(name, to); err != nil {
		return err
	}
	// Until the folder is synced, a power cut can undo the rename. Some file systems cannot sync one.
	if folder, err := os.Open(filepath.Dir(to)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}
