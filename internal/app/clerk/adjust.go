package clerk

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/figures"
)

// Adjustment is what a grant and a transfer have in common.
type Adjustment struct {
	Groups  []string // who gets it; for a transfer, first who gives it
	Quarter calendar.Quarter
	Pool    event.Pool
	Amount  event.Amount
}

// Grant adds to a group's allocation or, with a negative amount, takes a grant back.
func (c Clerk) Grant(ctx context.Context, a Adjustment) error {
	return c.adjust(ctx, a, func(s *books.Session, groups []string) error {
		return s.Grant(ctx, groups[0], a.Quarter, a.Pool, a.Amount)
	})
}

// Transfer moves an amount between two groups.
func (c Clerk) Transfer(ctx context.Context, a Adjustment) error {
	return c.adjust(ctx, a, func(s *books.Session, groups []string) error {
		return s.Transfer(ctx, groups[0], groups[1], a.Quarter, a.Pool, a.Amount)
	})
}

func (c Clerk) adjust(ctx context.Context, a Adjustment, post func(*books.Session, []string) error) error {
	_, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		groups := make([]string, len(a.Groups))
		for i, name := range a.Groups {
			group, err := c.findGroup(ctx, s, name)
			if err != nil {
				return nil, err
			}
			groups[i] = group
		}
		if err := c.warnIfUnusual(ctx, s, groups, a); err != nil {
			return nil, err
		}
		if err := post(s, groups); err != nil {
			return nil, err
		}
		return c.balancesNow(ctx, s, groups, a.Quarter, a.Pool)
	})
	return err
}

func (c Clerk) findGroup(ctx context.Context, s *books.Session, name string) (string, error) {
	if g := c.Site.Group(name); g != nil {
		return g.Name, nil
	}
	var listed []string
	for _, g := range c.Site.Policy.Groups {
		listed = append(listed, g.Name)
	}
	return figures.FindGroup(ctx, s.DB, name, listed...)
}

func (c Clerk) balancesNow(ctx context.Context, s *books.Session, groups []string, q calendar.Quarter, pool event.Pool) ([]string, error) {
	if _, err := s.Settle(ctx); err != nil {
		return nil, err
	}
	balances, err := figures.Balances(ctx, s.DB)
	var lines []string
	for _, group := range groups {
		var left event.Amount
		for _, b := range balances {
			if b.Quarter == q && b.Group == group && b.Pool == pool {
				left = b.Left()
			}
		}
		lines = append(lines, fmt.Sprintf("%s now has a balance of %s %s in its %s pool for %s.",
			group, words.Short(left.Hours()), c.Site.Policy.Unit(pool), pool, q))
	}
	return lines, err
}

// A posting is unusual at this many times the largest balance of its groups, or this many quarters from now.
const (
	unusualTimes    = 10
	unusualQuarters = 8
)

// warnIfUnusual catches a slip of the finger. Groups that have no history in the pool are measured against all others.
func (c Clerk) warnIfUnusual(ctx context.Context, s *books.Session, groups []string, a Adjustment) error {
	const cure = "; if that was a slip, `corehours undo` takes it back"
	away := a.Quarter - c.Site.Policy.Calendar.Quarter(calendar.At(c.Change.Time))
	if max(away, -away) > unusualQuarters {
		c.Warn(fmt.Sprintf("%s is years away%s", a.Quarter, cure))
	}
	balances, err := figures.Balances(ctx, s.DB)
	var own, others event.Amount
	for _, b := range balances {
		switch {
		case b.Pool != a.Pool:
		case slices.Contains(groups, b.Group):
			own = max(own, b.Allocated, b.Used)
		default:
			others = max(others, b.Allocated, b.Used)
		}
	}
	if usual := cmp.Or(own, others); usual > 0 && a.Amount/unusualTimes > usual {
		c.Warn(fmt.Sprintf("%s %s is far more than the usual size here, which has been up to %s in a quarter%s",
			words.Short(a.Amount.Hours()), c.Site.Policy.Unit(a.Pool), words.Short(usual.Hours()), cure))
	}
	return err
}
