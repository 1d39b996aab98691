package wholefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Lock keeps processes apart. The system frees it when its holder dies, so none is ever stale.
type Lock struct {
	Path    string
	Holder  string // describes the caller to those who wait; empty to write nothing
	Wait    time.Duration
	Waiting func(holder string) // if not nil, is told when the caller begins to wait
}

// BusyError says that another process kept the lock for too long.
type BusyError struct{ Holder string }

func (e *BusyError) Error() string {
	return fmt.Sprintf("the ledger is in use by %s; try again when that has finished", e.Holder)
}

// Take waits for the lock.
func (l Lock) Take(ctx context.Context) (unlock func() error, err error) {
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(l.Path)
	locked, err := file.TryLock()
	if err == nil && !locked {
		err = l.wait(ctx, file)
	}
	if err != nil {
		return nil, l.explain(err)
	}
	if l.Holder != "" {
		// The note only serves another's message, so a full disk need not stop the caller here.
		_ = os.WriteFile(l.Path, []byte(l.Holder), 0o600)
	}
	return file.Unlock, nil
}

func (l Lock) wait(ctx context.Context, file *flock.Flock) error {
	if l.Waiting != nil && l.Wait > 0 {
		l.Waiting(l.holder())
	}
	waiting, cancel := context.WithTimeout(ctx, l.Wait)
	defer cancel()
	_, err := file.TryLockContext(waiting, 50*time.Millisecond)
	return err
}

func (l Lock) explain(err error) error {
	dir := filepath.Dir(l.Path)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &BusyError{l.holder()}
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		return fmt.Errorf("the file system of %s has no file locks (flock), which keep two writers apart: %w\n"+
			"Keep the site on a local disk, or mount Lustre with the option flock", dir, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot lock the ledger: %w\nOnly the user who owns %s can change the books", err, dir)
	}
	return fmt.Errorf("cannot lock the ledger: %w", err)
}

func (l Lock) holder() string {
	note, _ := os.ReadFile(l.Path)
	return cmp.Or(fmt.Sprintf("%.200s", note), "another process")
}
