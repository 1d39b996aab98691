// Package clerk does what staff order of the books: loading, postings by hand, closing, backups. It also tells them what came of it.
package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger"
)

// Clerk carries out one order.
type Clerk struct {
	books.Writer
	Change   ledger.Change
	Out, Err io.Writer

	inventoryDate calendar.Time // of the site's slurm.conf, if it has changed; zero for now
}

// post makes one change. Once that is in the books it prints the lines that work gave; a dry run shows all that it would post.
func (c Clerk) post(ctx context.Context, work func(*books.Session) ([]string, error)) (ledger.Outcome, error) {
	c.Progress = output.Steps(c.Err, "repricing")
	var news []string
	outcome, err := c.Update(ctx, c.Change, func(s *books.Session) (err error) {
		if err := s.LoadInventories(ctx, c.inventoryDate); err != nil {
			return err
		}
		news, err = work(s)
		return err
	})
	if !books.Done(err) {
		return outcome, err
	}
	repriced := words.Count(outcome.Repriced, "stored run")
	if c.DryRun {
		c.say("Dry run: nothing is changed. " + repriced + " would be repriced.")
		return outcome, c.showMoves(outcome)
	}
	if outcome.Repriced > 0 {
		c.say("Repriced " + repriced + ", since the policy, the inventory or the account tree changed.")
	}
	c.say(news...)
	return outcome, err
}

func (c Clerk) say(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(c.Out, output.Text(line))
	}
}

func (c Clerk) showMoves(o ledger.Outcome) error {
	if len(o.Moves) == 0 {
		c.say("No balance moves.")
		return c.showCosts(o.Costs)
	}
	var rows [][]string
	for _, m := range o.Moves {
		change := plus(m.Amount > 0) + words.Number(m.Amount.Hours(), 2)
		note := correction(m.Balance)
		if m.Allotted {
			note = cmp.Or(note, "allocation")
		}
		rows = append(rows, []string{m.Posted.String(), m.Group, string(m.Pool), change, note})
	}
	if err := output.Table(c.Out, []string{"Quarter", "Group", "Pool", "Gain or loss", ""}, rows); err != nil {
		return err
	}
	return c.showCosts(o.Costs)
}

func (c Clerk) showCosts(moves []ledger.CostMove) error {
	if len(moves) == 0 {
		return nil
	}
	var rows [][]string
	for _, m := range moves {
		change := plus(m.Cost.Coins > 0) + m.Cost.String()
		rows = append(rows, []string{m.Posted.String(), m.Group, string(m.Pool), m.CostCentre, change, correction(m.Balance)})
	}
	c.say("")
	return output.Table(c.Out, []string{"Quarter", "Group", "Pool", "Cost centre", "Change in cost", ""}, rows)
}

func plus(positive bool) string {
	if positive {
		return "+"
	}
	return ""
}

func correction(b ledger.Balance) string {
	if b.Quarter == b.Posted {
		return ""
	}
	return "correction to " + b.Quarter.String()
}

// Reprice applies the site file, to closed quarters too, and shows what each group gains or loses.
func (c Clerk) Reprice(ctx context.Context) error {
	c.Change.ReachBack = true
	var loaded []books.Loaded
	outcome, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		loaded = s.Loaded
		return nil, nil
	})
	if !books.Done(err) || c.DryRun {
		return err
	}
	for _, l := range loaded {
		fmt.Fprintln(c.Out, l)
	}
	return errors.Join(err, c.showMoves(outcome))
}
