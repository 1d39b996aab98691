package clerk

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/words"
	"corehours/ledger"
)

// Close closes the quarters from first to last, all or none. Within a range, those that are closed already are passed over.
func (c Clerk) Close(ctx context.Context, first, last calendar.Quarter, force bool) error {
	var override func(ledger.Obstacle) bool
	if force {
		override = ledger.Force
	}
	var overridden []ledger.Obstacle
	_, err := c.post(ctx, func(s *books.Session) (news []string, err error) {
		closed, err := s.ClosedQuarters(ctx)
		if err != nil {
			return nil, err
		}
		for q := first; q <= last; q++ {
			if first != last && slices.Contains(closed, q) {
				news = append(news, q.String()+" was closed already.")
				continue
			}
			obstacles, err := s.CloseQuarter(ctx, q, override)
			if err != nil {
				return nil, err
			}
			overridden = append(overridden, obstacles...)
			news = append(news, fmt.Sprintf("%s is closed. Write its final statements with `corehours report --quarter %[1]s --out DIR`.", q))
		}
		return news, nil
	})
	if notReady, ok := errors.AsType[*ledger.NotReadyError](err); ok && notReady.Obstacles[0].Kind != ledger.NotOver {
		return fmt.Errorf("%w\nMend these, or close it anyway with --force", err)
	}
	if books.Done(err) && !c.DryRun {
		for _, o := range overridden {
			c.Warn("closed although " + o.String())
		}
	}
	return err
}

// Dismiss takes rows that were set aside, and doubts, off the list: those with the ids, or with no id all.
func (c Clerk) Dismiss(ctx context.Context, ids []int64) error {
	_, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		n, err := s.Dismiss(ctx, ids)
		return []string{"Dismissed " + words.Count(n, "row") + "."}, err
	})
	return err
}
