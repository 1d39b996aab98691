package clerk

import (
	"context"
	"errors"
	"fmt"

	"corehours/internal/app/books"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/store"
)

// Verify checks the books against their events, by the site file that they were last priced with.
func (c Clerk) Verify(ctx context.Context) error {
	verdict, err := c.verdict(ctx)
	if err != nil {
		return err
	}
	c.say(verdict.Faults...)
	if len(verdict.Faults) > 0 {
		return errors.New("the books do not agree with their events. If corehours was just upgraded, run `corehours reprice`; " +
			"otherwise they were changed from outside, so go back to a backup with `corehours restore`")
	}
	if verdict.Outdated > 0 {
		c.say(fmt.Sprintf("An earlier release priced %s otherwise than this one does. `corehours reprice --dry-run` shows the corrections to come.",
			words.Count(verdict.Outdated, "run")))
	}
	c.say(fmt.Sprintf("The books hold: %s, %s and %s agree with the events.", words.Count(verdict.Runs, "run"),
		words.Count(verdict.Entries, "posting"), words.Count(verdict.ClosedQuarters, "closed quarter")))
	return nil
}

func (c Clerk) verdict(ctx context.Context) (_ ledger.Verdict, err error) {
	// This finds out whether there are books at all, and of which kind, without making any.
	snapshot, err := store.OpenSnapshot(ctx, c.Site.Dir)
	if err != nil {
		return ledger.Verdict{}, err
	}
	c.Simulated = snapshot.Simulated
	c.Progress = output.Steps(c.Err, "verifying")
	if err := snapshot.Close(); err != nil {
		return ledger.Verdict{}, err
	}
	l, err := ledger.Open(ctx, c.Options())
	if err != nil {
		return ledger.Verdict{}, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	posted, err := books.Posted(ctx, l.DB, c.Site.Path)
	if err != nil {
		return ledger.Verdict{}, err
	}
	if books.FileOf(posted) != books.FileOf(c.Site) {
		c.Warn(c.Site.Path + " has changed since the books were last priced; `corehours reprice --dry-run` shows what that will do")
	}
	return l.Verify(ctx, books.Policy(posted))
}
