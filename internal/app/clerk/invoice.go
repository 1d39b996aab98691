package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"corehours/internal/app/books"
	"corehours/internal/app/deliver"
	"corehours/internal/money"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger"
)

// Invoice issues a period's invoices, once, and writes them to a folder.
func (c Clerk) Invoice(ctx context.Context, period ledger.BillingPeriod, dir string) error {
	if c.Site.Policy.Currency.Code == "" {
		return fmt.Errorf("%s has no currency, so nothing costs money; set currency, and give a [[pool]] a price", c.Site.Path)
	}
	var done deliver.Invoiced
	_, err := c.post(ctx, func(s *books.Session) (_ []string, err error) {
		done, err = deliver.Invoice(ctx, s, c.Site, period)
		if err != nil || !done.Fresh || period.Month == "" {
			return nil, err
		}
		obstacles, err := s.Incomplete(ctx, period)
		for _, o := range obstacles {
			if o.Kind != ledger.EarlierOpen {
				c.Warn(fmt.Sprintf("%s may not be complete, and the next invoice bills the difference: %s", period.Month, o))
			}
		}
		return nil, err
	})
	if !books.Done(err) {
		return err
	}
	name := cmp.Or(period.Month, period.Quarter.String())
	if len(done.Bills) == 0 {
		c.say("Nothing is left to invoice for " + name + ".")
		return err
	}
	if !c.DryRun {
		if _, errWrite := done.Write(c.Site, dir); errWrite != nil {
			return &books.LateError{Cause: fmt.Errorf("%w; the same command writes the same invoices again", errWrite)}
		}
	}
	return errors.Join(err, c.showInvoices(done, name, dir))
}

func (c Clerk) showInvoices(done deliver.Invoiced, period, dir string) error {
	var rows [][]string
	var total money.Totals
	for _, b := range done.Bills {
		total.Add(b.Total())
		rows = append(rows, []string{cmp.Or(b.Number, "draft"), b.IssuedTo, b.CostCentre, b.Total().String()})
	}
	err := output.Table(c.Out, []string{"Number", "Group", "Cost centre", "Before tax"}, rows)
	what := fmt.Sprintf("%s for %s, %s in all", words.Count(len(rows), "invoice"), period, total)
	switch {
	case c.DryRun:
		c.say("", "That would be "+what+".")
	case done.Fresh:
		c.say("", fmt.Sprintf("Issued %s. They are in %s, with journal.csv.", what, dir))
	case done.Bills[0].Draft():
		c.say("", fmt.Sprintf("Drafts of %s, are in %s. They get numbers once the quarter is closed, or the month is over.", what, dir))
	default:
		c.say("", fmt.Sprintf("%s, were issued before. They are in %s again, unchanged; do not post them twice.", what, dir))
	}
	return err
}
