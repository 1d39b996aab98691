package deliver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"corehours/internal/app/books"
	"corehours/internal/site"
	"corehours/ledger"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/reports"
	"corehours/reports/invoice"
)

// Invoiced is what came of invoicing a period.
type Invoiced struct {
	Bills []invoice.Bill
	Fresh bool // they were issued just now
}

// Invoice issues a period's invoices, or finds those that it has.
func Invoice(ctx context.Context, session *books.Session, s *site.Site, period ledger.BillingPeriod) (done Invoiced, err error) {
	invoices, fresh, err := session.Invoice(ctx, period, s.Invoice.Prefix)
	if err != nil {
		return done, err
	}
	done.Fresh = fresh
	done.Bills, err = bills(ctx, session.DB, s, invoices)
	return done, err
}

// Write puts the invoices and their journal in a folder, and returns the paths.
func (i Invoiced) Write(s *site.Site, dir string) ([]string, error) {
	if len(i.Bills) == 0 {
		return nil, nil
	}
	var columns []invoice.Column
	for _, c := range s.Invoice.Columns {
		columns = append(columns, invoice.Column(c))
	}
	return reports.WriteInvoices(dir, i.Bills, columns)
}

// bills gives invoices the terms of the site file by which they were issued.
func bills(ctx context.Context, b *store.DB, now *site.Site, invoices []records.Invoice) (all []invoice.Bill, err error) {
	issued, err := records.Invoices(ctx, b)
	if err != nil {
		return nil, err
	}
	sites := map[int64]*site.Site{}
	for _, i := range invoices {
		if sites[i.Batch] == nil {
			file, err := b.SiteFileOf(ctx, i.Batch)
			if err != nil {
				return nil, err
			}
			if sites[i.Batch], err = site.ParseKept(now.Path, file.Text, file.Awards); err != nil {
				return nil, fmt.Errorf("the site file that %s was issued by: %w", i.Number, err)
			}
		}
		s := sites[i.Batch]
		terms := s.Invoice
		payer := terms.Payers[site.PayerName{Group: i.IssuedTo, CostCentre: i.CostCentre}]
		accounts := invoice.Accounts(terms.Accounts)
		accounts.Receivable = cmp.Or(payer.Account, accounts.Receivable)
		all = append(all, invoice.Bill{
			Invoice:       i,
			Calendar:      s.Policy.Calendar,
			Days:          daysBilled(s, i, issued),
			Prices:        s.Policy.Prices(i.Quarter),
			Centre:        s.Name,
			Issuer:        terms.Issuer,
			Payer:         payer.Address,
			Terms:         terms.Terms,
			DueDays:       terms.DueDays,
			TaxName:       terms.TaxName,
			TaxMillionths: terms.TaxMillionths,
			Accounts:      accounts,
		})
	}
	return all, nil
}

// payerEmails are the cost centre's, or else the group's.
func (m Mailer) payerEmails(i records.Invoice) []string {
	if own := m.Site.Invoice.Payers[site.PayerName{Group: i.Group, CostCentre: i.CostCentre}].Emails; len(own) > 0 {
		return own
	}
	return m.Site.Emails[i.Group]
}

func (m Mailer) billsOf(ctx context.Context, snap *store.Snapshot, due []records.Delivery) ([]invoice.Bill, error) {
	invoices, err := records.Invoices(ctx, snap.DB)
	if err != nil {
		return nil, err
	}
	return bills(ctx, snap.DB, m.Site, slices.DeleteFunc(invoices, func(i records.Invoice) bool {
		return !slices.ContainsFunc(due, func(d records.Delivery) bool { return d.Invoice == i.Number })
	}))
}
