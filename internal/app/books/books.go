// Package books joins a site, its policy and its ledger: every command that changes the books goes through Update.
package books

import (
	"context"
	"errors"
	"fmt"
	"time"

	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/ledger"
	"corehours/ledger/store"
	"corehours/pricing"
)

// Policy returns how a site charges, for its ledger.
func Policy(s *site.Site) ledger.Policy {
	policy := ledger.Policy{Calendar: s.Policy.Calendar, File: FileOf(s), Formerly: map[string][]string{}}
	policy.Pricer = func(facts event.Facts) (ledger.Pricer, error) { return pricing.New(&s.Policy, facts) }
	for _, c := range s.Clusters {
		policy.Clusters = append(policy.Clusters, ledger.Cluster{Name: c.Name, InService: c.InService, ChargeIdle: c.ChargeIdle})
	}
	for _, g := range s.Policy.Groups {
		policy.Formerly[g.Name] = g.Formerly
	}
	return policy
}

// FileOf returns what the books keep of a site.
func FileOf(s *site.Site) store.SiteFile { return store.SiteFile{Text: s.Text, Awards: s.Awards.Text} }

// LateError says that a change is in the books, and that a later step failed. The next command that writes finishes that step.
type LateError struct{ Cause error }

func (e *LateError) Error() string {
	return "the change is in the books, so do not repeat it; but a later step failed:\n" + e.Cause.Error()
}

func (e *LateError) Unwrap() error { return e.Cause }

// Done reports whether the change that gave err is in the books.
func Done(err error) bool {
	_, late := errors.AsType[*LateError](err)
	return err == nil || late
}

// Writer changes one site's books.
type Writer struct {
	Site       *site.Site
	Simulated  bool
	Collecting bool          // inventories may yet come, and jobs may end after the pass began
	DryRun     bool          // work everything out on a copy, and roll it back
	Wait       time.Duration // for another writer
	Warn       func(string)
	Progress   func(done, total int) // may be nil
}

// Options say how to open the writer's ledger.
func (w Writer) Options() ledger.Options {
	return ledger.Options{
		Dir: w.Site.Dir, Simulated: w.Simulated, Trial: w.DryRun,
		SnapshotMode: w.Site.SnapshotMode, Wait: w.Wait, Progress: w.Progress,
		Waiting: func(holder string) {
			w.Warn(fmt.Sprintf("the ledger is in use by %s; waiting up to %s", holder, w.Wait))
		},
	}
}

// Update opens the ledger, makes one change and publishes it.
func (w Writer) Update(ctx context.Context, change ledger.Change, work func(*Session) error) (ledger.Outcome, error) {
	l, err := ledger.Open(ctx, w.Options())
	if err != nil {
		return ledger.Outcome{}, w.Options().NameDamage(err)
	}
	outcome, err := w.Change(ctx, l, change, work)
	err = w.Options().NameDamage(err)
	errClose := l.Close()
	if err == nil && errClose != nil && !w.DryRun {
		return outcome, &LateError{errClose}
	}
	return outcome, errors.Join(err, errClose)
}

// Change makes one change to an open ledger, whole or not at all, and warns of what staff should look at.
func (w Writer) Change(ctx context.Context, l *ledger.Ledger, change ledger.Change, work func(*Session) error) (ledger.Outcome, error) {
	if err := w.checkNames(ctx, l.DB); err != nil {
		return ledger.Outcome{}, err
	}
	tx, err := l.Begin(ctx, Policy(w.Site), change)
	if err != nil {
		return ledger.Outcome{}, err
	}
	defer tx.Rollback()
	if err := work(&Session{Tx: tx, site: w.Site, warn: w.Warn}); err != nil {
		return ledger.Outcome{}, err
	}
	if err := w.checkNodeLists(ctx, tx); err != nil {
		return ledger.Outcome{}, err
	}
	if tx.NewSiteFile {
		if _, err := tx.Settle(ctx); err != nil {
			return ledger.Outcome{}, fmt.Errorf("nothing was changed, since the ledger could not be written: %w", err)
		}
		if err := w.checkGroupLists(ctx, tx); err != nil {
			return ledger.Outcome{}, err
		}
	}
	finish := tx.Commit
	if w.DryRun {
		finish = tx.Settle
	}
	outcome, err := finish(ctx)
	if err != nil {
		return outcome, fmt.Errorf("nothing was changed, since the ledger could not be written: %w", err)
	}
	w.warnOf(outcome)
	return outcome, nil
}

// Posted returns the site as it was when the books were last priced, so that what is explained is what was posted.
func Posted(ctx context.Context, b *store.DB, sitePath string) (*site.Site, error) {
	file, err := b.SiteFile(ctx)
	if err != nil {
		return nil, err
	}
	if file.Text == "" {
		return site.Load(sitePath)
	}
	return site.ParseKept(sitePath, file.Text, file.Awards)
}
