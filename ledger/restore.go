package ledger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"corehours/internal/wholefile"
	"corehours/ledger/store"
)

// Restored says what a restore did.
type Restored struct {
	Done     bool           // the backup is the ledger now, even if a later step failed
	SiteFile store.SiteFile // that the backup was priced by
	KeptAs   string         // where the ledger that it replaced was put; empty if there was none
	Salvaged
}

// Restore makes a backup or a snapshot the ledger, and publishes it. The backup is read whole before anything is replaced.
func Restore(ctx context.Context, opts Options, from string, replace bool) (r Restored, err error) {
	if err = checkKind(ctx, from, opts.Simulated); err != nil {
		return r, err
	}
	l := &Ledger{opts: opts, files: store.Files(opts.Dir)}
	if l.release, err = opts.lock(ctx); err != nil {
		return r, err
	}
	err = l.restore(ctx, from, replace, &r)
	if err == nil {
		r.Done = true
		err = l.open(ctx)
	}
	if err != nil {
		return r, errors.Join(err, l.release())
	}
	r.SiteFile, err = l.SiteFile(ctx)
	return r, errors.Join(err, l.Close())
}

func checkKind(ctx context.Context, path string, simulated bool) error {
	backup, found, err := store.OpenCopy(ctx, path, "")
	if err != nil {
		return fmt.Errorf("%w\nThe books are as they were; try another backup", err)
	}
	defer backup.Close()
	if found.Simulated != simulated {
		return fmt.Errorf("%s holds a simulation, which cannot become a real ledger", path)
	}
	return nil
}

func badBackup(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return &DamageError{path, cause, "The books are as they were; restore another backup"}
}

func (l *Ledger) restore(ctx context.Context, from string, replace bool, r *Restored) error {
	if store.Exists(l.files.Ledger) && !replace {
		return fmt.Errorf("there is a ledger in %s already; add --force to put it aside and use the backup", l.files.Private)
	}
	dir, remove, err := wholefile.Scratch(l.files.Private)
	if err != nil {
		return err
	}
	defer remove()
	draft := &Ledger{opts: Options{Dir: dir, Simulated: l.opts.Simulated, Trial: true}, files: store.Files(dir)}
	if r.Salvaged, err = draft.build(ctx, from, l.files); err != nil {
		return err
	}
	if err := l.markUnpublished(); err != nil {
		return err
	}
	if r.KeptAs, err = putAside(l.files.Ledger); err != nil {
		return err
	}
	return os.Rename(draft.files.Ledger, l.files.Ledger)
}

// build makes the draft a sound copy of a backup in today's format, with what the old books know to have left the centre.
func (l *Ledger) build(ctx context.Context, from string, old store.Paths) (Salvaged, error) {
	if err := os.Mkdir(l.files.Private, 0o700); err != nil {
		return Salvaged{}, err
	}
	if err := store.CopyWithLog(from, l.files.Ledger); err != nil {
		return Salvaged{}, err
	}
	if err := store.Prove(ctx, l.files.Ledger); err != nil {
		return Salvaged{}, badBackup(from, err)
	}
	if err := l.open(ctx); err != nil {
		return Salvaged{}, badBackup(from, err)
	}
	salvaged, err := l.salvage(ctx, old.Ledger, old.Snapshot)
	if err == nil {
		err = l.checkpoint(ctx)
	}
	return salvaged, errors.Join(err, l.Conn.Close())
}

func putAside(path string) (keptAs string, err error) {
	aside := path + ".before-" + time.Now().Format("20060102-150405.000")
	for _, ending := range []string{".wal", ""} {
		err := os.Rename(path+ending, aside+ending)
		if err == nil {
			keptAs = aside
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return keptAs, nil
}

// ReplaceSimulation puts the simulated books of another folder, on the same disk, in the place of earlier ones.
func ReplaceSimulation(ctx context.Context, opts Options, from string) error {
	draft, own := store.Files(from), store.Files(opts.Dir)
	return opts.withLock(ctx, func() error {
		if err := os.RemoveAll(own.Ledger + ".wal"); err != nil {
			return err
		}
		if err := os.Rename(draft.Ledger, own.Ledger); err != nil {
			return err
		}
		return os.Rename(draft.Snapshot, own.Snapshot)
	})
}
