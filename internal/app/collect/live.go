package collect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/slurm"
	"corehours/pricing"
)

// fromSlurm asks for accounts and nodes, then for jobs and node events window by window, then about what is still unfinished.
func (v *visit) fromSlurm(ctx context.Context, first calendar.Time) error {
	switch err := v.client().Check(ctx); {
	case errors.Is(err, slurm.ErrHiddenTree):
		v.failIf(len(v.Writer.Site.Policy.Groups) > 0, err)
	case err != nil:
		return err
	}
	v.note(v.facts(ctx))
	covered, err := v.Ledger.Coverings(ctx, v.cluster.Name)
	if err != nil {
		return err
	}
	s := v.Writer.Site
	p := plan{covered: covered, first: s.Policy.Calendar.Span(s.Policy.Calendar.Quarter(first)).From, since: v.Since, now: v.now, sweeps: v.Sweeps}
	for _, window := range p.windows(calendar.Seconds(s.Nightly.WindowDays) * day) {
		if err := v.window(ctx, window); err != nil {
			zone := s.Policy.Calendar.Zone
			return fmt.Errorf("collecting %s to %s: %w", window.From.In(zone).Format(time.DateOnly), window.Until.In(zone).Format(time.DateOnly), err)
		}
		v.record.Fresh = max(v.record.Fresh, window.Until)
	}
	return v.unfinished(ctx)
}

func (v *visit) client() slurm.Client {
	return slurm.Client{Cluster: v.cluster, Timeout: v.Writer.Site.Nightly.Timeout, Exec: v.Exec}
}

// fetch stores Slurm's answer in the archive.
func (v *visit) fetch(ctx context.Context, q slurm.Query) (path string, err error) {
	return v.Archive.store(v.cluster.Name, q.Name+".txt", func(w io.Writer) error { return v.client().Ask(ctx, q, w) })
}

// loadAll loads those of some answers that were fetched.
func (v *visit) loadAll(ctx context.Context, s *books.Session, paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if err := load(ctx, s, path, books.Input{Name: path, Cluster: v.cluster.Name}); err != nil {
			return err
		}
	}
	return nil
}

// facts come first, so that jobs are priced once. Jobs are collected without them too: the controller may be down while slurmdbd is up.
func (v *visit) facts(ctx context.Context) error {
	accounts, errAccounts := v.fetch(ctx, slurm.Accounts)
	v.accounts = accounts
	nodes, errNodes := v.fetch(ctx, slurm.Nodes)
	v.note(errAccounts)
	v.failIf(v.cluster.SlurmConf == "", errNodes)
	return v.change(ctx, func(s *books.Session) error { return v.loadAll(ctx, s, accounts, nodes) })
}

// failIf records a failure where a charge depends on what failed, and otherwise only warns. Collection goes on either way.
func (v *visit) failIf(chargesDepend bool, err error) {
	if err != nil && !chargesDepend {
		v.Writer.Warn(fmt.Sprintf("cluster %s: %v; no charge depends on it", v.cluster.Name, err))
		return
	}
	v.note(err)
}

// window counts as covered only with all that charges depend on, so that a failure leaves no gap unseen.
func (v *visit) window(ctx context.Context, span calendar.Span) error {
	jobs, err := v.fetch(ctx, slurm.Jobs(span))
	if err != nil {
		return err
	}
	reservations, err := v.reservations(ctx, span)
	if err != nil {
		return err
	}
	events, errEvents := v.fetch(ctx, slurm.Events(span))
	credited := slices.ContainsFunc(v.Writer.Site.Policy.Pools, func(p pricing.Pool) bool { return p.CreditDowntime })
	v.failIf(credited, errEvents)
	return v.change(ctx, func(s *books.Session) error {
		if err := v.loadReservations(ctx, s, reservations); err != nil {
			return err
		}
		if err := v.loadAll(ctx, s, jobs, events); err != nil || credited && errEvents != nil {
			return err
		}
		return s.Cover(ctx, v.cluster.Name, span)
	})
}
