package clerk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/app/ask"
	"corehours/internal/app/books"
	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// RefundJob gives back a portion of a job's charge. An id that means several jobs needs all.
func (c Clerk) RefundJob(ctx context.Context, job ask.Job, portion ledger.Portion, all bool) error {
	cal := c.Site.Policy.Calendar
	_, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		runs, err := job.Find(ctx, s.DB, cal)
		if err != nil {
			return nil, err
		}
		if !all && !ask.OneJob(runs) {
			return nil, fmt.Errorf("%s means several jobs; say which, or add --all for all of them:\n%s", job.ID, ask.ListRuns(runs, cal))
		}
		ids := make([]store.RunID, len(runs))
		for i, r := range runs {
			ids[i] = r.ID
		}
		refunded, err := c.refund(ctx, s, ids, portion)
		if err != nil {
			return nil, fmt.Errorf("job %s: %w; `corehours explain %[1]s` shows its entries", job.ID, err)
		}
		return []string{fmt.Sprintf("Refunded %s of the charge for job %s (%s).", refunded, job.ID, words.Count(len(runs), "run"))}, nil
	})
	return err
}

// refund returns what was given back, in words, for each unit.
func (c Clerk) refund(ctx context.Context, s *books.Session, ids []store.RunID, portion ledger.Portion) (string, error) {
	before, err := s.Settle(ctx)
	if err != nil {
		return "", err
	}
	if _, err := s.Refund(ctx, ids, portion); err != nil {
		return "", err
	}
	after, err := s.Settle(ctx)
	if err != nil {
		return "", err
	}
	byUnit := map[string]event.Amount{}
	for _, m := range after.Moves {
		byUnit[c.Site.Policy.Unit(m.Pool)] += m.Refunded
	}
	for _, m := range before.Moves {
		byUnit[c.Site.Policy.Unit(m.Pool)] -= m.Refunded
	}
	var parts []string
	for _, unit := range slices.Sorted(maps.Keys(byUnit)) {
		if byUnit[unit] != 0 {
			parts = append(parts, words.Short(byUnit[unit].Hours())+" "+unit)
		}
	}
	return words.List(parts), nil
}

// RefundRuns gives back a portion of the charge of every run that a filter picks.
func (c Clerk) RefundRuns(ctx context.Context, filter figures.RunFilter, portion ledger.Portion) error {
	outcome, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		ids, err := filter.Runs(ctx, s.DB)
		if err != nil {
			return nil, err
		}
		if len(ids) == 0 {
			return nil, errors.New("no job in the books fits; check the nodes, times and states, and that the jobs of that time are loaded")
		}
		refunded, err := c.refund(ctx, s, ids, portion)
		if err != nil {
			return nil, fmt.Errorf("%s, taken together: %w", words.Count(len(ids), "run"), err)
		}
		return []string{fmt.Sprintf("Refunded %s for %s.", refunded, words.Count(len(ids), "run"))}, nil
	})
	if !books.Done(err) || c.DryRun {
		return err
	}
	return errors.Join(err, c.showMoves(outcome))
}
