package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"corehours/ledger/store"
)

// Backup writes the whole ledger, with the site file that it was last priced by, to one file. It waits for a writer like any other.
func Backup(ctx context.Context, opts Options, to string) error {
	if !store.Exists(opts.ledger()) {
		return fmt.Errorf("there is no ledger in %s: %w", opts.private(""), store.ErrNoSnapshot)
	}
	if info, err := os.Stat(to); err == nil && info.Size() > 0 {
		earlier, _, err := store.OpenCopy(ctx, to, "")
		if err != nil {
			return fmt.Errorf("%s is there already, and is no earlier backup; name another file, or remove it", to)
		}
		if err := earlier.Close(); err != nil {
			return err
		}
	}
	l, err := Open(ctx, opts)
	if err != nil {
		return err
	}
	// The snapshot is a whole copy once this has published it, and a later one can only be newer.
	if err := errors.Join(opts.markUnpublished(), l.Close()); err != nil {
		return err
	}
	if err := store.CopyFile(opts.snapshot(), to, 0o600); err != nil {
		return fmt.Errorf("cannot write the backup: %w", err)
	}
	return nil
}

// Restore makes a backup or a snapshot the ledger, and publishes it. It returns the site file that the backup was priced by,
// and where the ledger that it replaced was put, if there was one.
func Restore(ctx context.Context, opts Options, from string, replace bool) (siteText, keptAs string, err error) {
	backup, found, err := store.OpenCopy(ctx, from, "")
	if err != nil {
		return "", "", err
	}
	siteText, err = backup.SiteText(ctx)
	if err = errors.Join(err, backup.Close()); err == nil && found.Simulated != opts.Simulated {
		err = fmt.Errorf("%s holds a simulation, which cannot become a real ledger", from)
	}
	if err == nil {
		keptAs, err = putInPlace(ctx, opts, from, replace)
	}
	if err != nil {
		return "", "", err
	}
	l, err := Open(ctx, opts)
	if err != nil {
		return "", "", err
	}
	return siteText, keptAs, l.Close()
}

func putInPlace(ctx context.Context, opts Options, from string, replace bool) (keptAs string, err error) {
	unlock, err := lock(ctx, opts)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	path := opts.ledger()
	if store.Exists(path) && !replace {
		return "", fmt.Errorf("there is a ledger in %s already; add --force to put it aside and use the backup", opts.private(""))
	}
	if err := errors.Join(store.CopyFile(from, path+".new", 0o600), opts.markUnpublished()); err != nil {
		return "", err
	}
	aside := path + ".before-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{".wal", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err == nil {
			keptAs = aside
		} else if !errors.Is(err, os.ErrNotExist) {
			return "", err
		}
	}
	// A ledger that was put aside after a crash has its last commits in its log.
	if store.Exists(from + ".wal") {
		if err := store.CopyFile(from+".wal", path+".wal", 0o600); err != nil {
			return "", err
		}
	}
	return keptAs, os.Rename(path+".new", path)
}
