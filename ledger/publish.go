package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"corehours/internal/wholefile"
	"corehours/ledger/store"
)

// unpublished names a file that stands from before a commit until it is published, so that the next writer can finish the job.
func (l *Ledger) unpublished() string { return l.files.In("unpublished") }

func (l *Ledger) markUnpublished() error { return os.WriteFile(l.unpublished(), nil, 0o600) }

func (l *Ledger) snapshotMode() os.FileMode {
	return cmp.Or(l.opts.SnapshotMode, wholefile.Private(l.files.Snapshot)&0o444)
}

// Close drops what was not committed, publishes what was, and gives up the lock.
func (l *Ledger) Close() error {
	if l.opts.Trial {
		return errors.Join(l.Conn.Close(), l.release())
	}
	err := l.closeAndPublish()
	return errors.Join(err, l.opts.handBack(), l.release())
}

func (l *Ledger) closeAndPublish() error {
	published, err := os.Stat(l.files.Snapshot)
	if err == nil && !store.Exists(l.unpublished()) {
		if published.Mode() != l.snapshotMode() {
			err = os.Chmod(l.files.Snapshot, l.snapshotMode())
		}
		return errors.Join(err, l.Conn.Close())
	}
	err = l.publish()
	if _, damaged := errors.AsType[*DamageError](err); damaged {
		return fmt.Errorf("%s is left as it was: %w", l.files.Snapshot, err)
	}
	if err != nil {
		return fmt.Errorf("what was committed is safe in the ledger, but %s was not brought up to date: %w\n"+
			"Remove the cause, such as a full disk; the next command that writes, or `corehours reprice`, publishes it",
			l.files.Snapshot, err)
	}
	return errors.Join(os.RemoveAll(l.unpublished()), os.RemoveAll(l.files.UnderWay))
}

func (l *Ledger) publish() error {
	ctx := context.Background()
	l.rollback()
	err := l.checkpoint(ctx) // closing would do this too, but keeps quiet when it fails
	if err := errors.Join(err, l.Conn.Close()); err != nil {
		return err
	}
	return wholefile.Copy(l.files.Ledger, l.files.Snapshot, l.snapshotMode(), func(copied string) error {
		return l.blame(store.ProveQuickly(ctx, copied))
	})
}

func (l *Ledger) checkpoint(ctx context.Context) error {
	err := l.Conn.Exec(ctx, "checkpoint")
	if err == nil && store.Exists(l.files.Ledger+".wal") {
		return errors.New("the checkpoint left a write-ahead log")
	}
	return err
}

// WriteNow makes a record last at once. It is no change to the books, and is called outside of one.
// Until the record is published, readers find the note about it beside the snapshot.
func (l *Ledger) WriteNow(note []byte, write func(*store.DB) error) error {
	if err := l.markUnpublished(); err != nil {
		return err
	}
	if err := write(l.DB); err != nil {
		return err
	}
	if note == nil {
		return nil
	}
	notes, err := os.OpenFile(l.files.UnderWay, os.O_APPEND|os.O_CREATE|os.O_WRONLY, l.snapshotMode()|0o200)
	if err != nil {
		return err
	}
	_, err = notes.Write(append(note, '\n'))
	return errors.Join(err, notes.Close())
}
