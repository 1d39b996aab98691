package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/words"
)

// Undo reverses a posting by hand. Batch 0 is the last.
func (c Clerk) Undo(ctx context.Context, batch int64) error {
	return c.undo(ctx, func(s *books.Session) (string, error) {
		p, err := s.Undo(ctx, batch)
		return fmt.Sprintf("Undid the %s of %s (batch %d: %s).", p.Command, c.clock(p.Time), p.Batch, p.Reason), err
	})
}

// UndoImport reverses what a file loaded.
func (c Clerk) UndoImport(ctx context.Context, name string) error {
	return c.undo(ctx, func(s *books.Session) (string, error) {
		u, err := s.UndoImport(ctx, name)
		if len(u.Later) > 0 {
			c.Warn(fmt.Sprintf("jobs that %s brought first are gone even if later files had them too; load these again: %s",
				u.Source, words.List(u.Later)))
		}
		return fmt.Sprintf("Undid the loading of %s on %s.", u.Source, c.clock(u.Loaded)), err
	})
}

func (c Clerk) undo(ctx context.Context, work func(*books.Session) (string, error)) error {
	c.Change.Reason = cmp.Or(c.Change.Reason, "a mistake")
	outcome, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		news, err := work(s)
		return []string{news}, err
	})
	if !books.Done(err) || c.DryRun {
		return err
	}
	return errors.Join(err, c.showMoves(outcome))
}

func (c Clerk) clock(t calendar.Time) string {
	return t.In(c.Site.Policy.Calendar.Zone).Format("2006-01-02 15:04")
}
