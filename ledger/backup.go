package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"corehours/internal/wholefile"
	"corehours/ledger/store"
)

// DamageError says that a file of the books cannot be read whole.
type DamageError struct {
	Path   string
	Cause  error
	Remedy string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged: %.300s\n%s", e.Path, e.Cause, e.Remedy)
}

// blame turns a copy's failed proof into the ledger's damage.
func (l *Ledger) blame(cause error) error {
	if cause == nil || errors.Is(cause, context.Canceled) {
		return cause
	}
	return &DamageError{l.files.Ledger, cause, fmt.Sprintf(
		"Go back to the snapshot with `corehours restore --force %s`, or to a backup; then repeat what was done since", l.files.Snapshot)}
}

// NameDamage turns DuckDB's report of a bad block, met in ordinary work, into a DamageError. Other errors stay as they are.
func (o Options) NameDamage(err error) error {
	if _, named := errors.AsType[*DamageError](err); err == nil || named || !strings.Contains(err.Error(), "Corrupt database file") {
		return err
	}
	return (&Ledger{files: store.Files(o.Dir)}).blame(err)
}

// CopyTo writes the whole ledger to one file, which is read back before it replaces another. It is called outside of a change.
func (l *Ledger) CopyTo(ctx context.Context, path string) error {
	if err := l.checkpoint(ctx); err != nil {
		return err
	}
	return wholefile.Copy(l.files.Ledger, path, 0o600, func(copied string) error {
		return l.blame(store.Prove(ctx, copied))
	})
}

// Backup writes the whole ledger, with the site file that it was last priced by, to one file. It waits for a writer like any other.
func Backup(ctx context.Context, opts Options, to string) error {
	files := store.Files(opts.Dir)
	if !store.Exists(files.Ledger) {
		return fmt.Errorf("there is no ledger in %s: %w", files.Private, store.ErrNoSnapshot)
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
	if err := l.CopyTo(ctx, to); err != nil {
		_ = l.Close() // a failure to publish would only name the same cause
		return fmt.Errorf("no backup was written: %w", err)
	}
	return l.Close()
}
