package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
)

// BillingPeriod is a quarter, or one of its months.
type BillingPeriod struct {
	Quarter calendar.Quarter
	Month   string        // such as 2026-01; empty for the whole quarter
	Until   calendar.Time // the month's end
}

// Invoice returns a period's invoices, and issues them if it has none yet and is final: a closed quarter, or a month that is over.
// Otherwise they are drafts. prefix begins the numbers.
func (t *Tx) Invoice(ctx context.Context, p BillingPeriod, prefix string) (invoices []records.Invoice, fresh bool, err error) {
	issued, err := records.Invoices(ctx, t.DB)
	if err != nil {
		return nil, false, err
	}
	var later *records.Invoice
	for i, invoice := range issued {
		switch {
		case invoice.Quarter != p.Quarter:
		case invoice.Month == p.Month:
			invoices = append(invoices, invoice)
		case p.Month != "" && (invoice.Month == "" || invoice.Month > p.Month):
			later = &issued[i]
		}
	}
	if len(invoices) > 0 {
		return invoices, false, nil
	}
	if later != nil {
		return nil, false, fmt.Errorf("%s is part of what was invoiced for %s", p.Month, cmp.Or(later.Month, later.Quarter.String()))
	}
	if invoices, err = t.uninvoiced(ctx, p); err != nil {
		return nil, false, err
	}
	closed, err := t.ClosedQuarters(ctx)
	if final := slices.Contains(closed, p.Quarter) || p.Month != "" && p.Until <= t.now; err != nil || !final {
		return invoices, false, err
	}
	for i := range invoices {
		next := &invoices[i]
		next.Serial = int64(len(issued) + i + 1)
		next.Number = fmt.Sprintf("%s%06d", prefix, next.Serial)
		if err := records.AddInvoice(ctx, t.DB, *next); err != nil {
			return nil, false, err
		}
	}
	return invoices, true, nil
}

// Incomplete says why the records up to a month's end may not all be in.
func (t *Tx) Incomplete(ctx context.Context, p BillingPeriod) ([]Obstacle, error) {
	span := calendar.Span{From: t.policy.Calendar.Span(p.Quarter).From, Until: p.Until}
	return t.obstacles(ctx, p.Quarter, span)
}

// uninvoiced returns a draft for each payer that owes or is owed.
func (t *Tx) uninvoiced(ctx context.Context, p BillingPeriod) ([]records.Invoice, error) {
	if _, err := t.Settle(ctx); err != nil {
		return nil, err
	}
	var costs []event.Cost
	if p.Month != "" {
		worked, err := t.periods().workOut(ctx, p.Until)
		if err != nil {
			return nil, err
		}
		costs = worked.costs(t.pricer, p.Until)
	}
	defer t.Conn.Stage(store.Costs.Batch(costs))()
	drafts, err := records.ReadInvoices(ctx, t.DB, script("uninvoiced"), p.Quarter.String(), p.Month)
	if p.Month != "" { // use without a payer waits for one
		drafts = slices.DeleteFunc(drafts, func(i records.Invoice) bool {
			return i.CostCentre == "" && i.Total().Coins > 0 && slices.Contains(t.outcome.NoPayer, i.Group)
		})
	}
	for i := range drafts {
		drafts[i].Batch, drafts[i].Issued = t.batch, t.now
	}
	return slices.DeleteFunc(drafts, func(i records.Invoice) bool { return i.Total().Coins == 0 }), err
}
