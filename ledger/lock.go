package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"corehours/ledger/store"
)

// lock makes the caller the only writer. The system frees the lock when its holder dies, so none is ever stale.
func lock(ctx context.Context, opts Options) (unlock func() error, err error) {
	if err := os.MkdirAll(opts.private(""), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(opts.private("lock"))
	locked, err := file.TryLock()
	if err == nil && !locked {
		if opts.Waiting != nil && opts.Wait > 0 {
			opts.Waiting(holder(file.Path()))
		}
		waiting, cancel := context.WithTimeout(ctx, opts.Wait)
		defer cancel()
		if _, err = file.TryLockContext(waiting, 50*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("the ledger is in use by %s; try again when that has finished", holder(file.Path()))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock the ledger: %w\nOnly the user who owns %s can change the books", err, opts.private(""))
	}
	host, _ := os.Hostname()
	// The note only serves another writer's message, so a full disk need not stop this one here.
	_ = os.WriteFile(file.Path(), fmt.Appendf(nil, "%s (process %d on %s, since %s: %s)",
		store.Who(), os.Getpid(), host, time.Now().Format(time.DateTime), strings.Join(os.Args, " ")), 0o600)
	return file.Unlock, nil
}

func holder(path string) string {
	note, _ := os.ReadFile(path)
	return cmp.Or(fmt.Sprintf("%.200s", note), "another process")
}
