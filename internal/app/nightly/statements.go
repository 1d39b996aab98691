package nightly

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"corehours/internal/app/books"
	"corehours/internal/app/deliver"
	"corehours/internal/calendar"
	"corehours/internal/wholefile"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/reports"
)

func (p *pass) folder(q calendar.Quarter, kind string) string {
	return filepath.Join(p.Site.Nightly.Statements, q.String()+"-"+kind)
}

// report writes the final workbooks of a closed quarter once, whoever closed it, and the drafts of the last two open ones every time.
func (p *pass) report(ctx context.Context) (err error) {
	snap, err := store.OpenSnapshot(ctx, p.Site.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, snap.Close()) }()
	balances, err := figures.Balances(ctx, snap.DB)
	if err != nil {
		return err
	}
	quarters := slices.CompactFunc(balances, func(a, b figures.Balance) bool { return a.Quarter == b.Quarter })
	quarters = slices.DeleteFunc(quarters, func(b figures.Balance) bool { return b.Quarter > p.cal.Quarter(p.record.Started) })
	for i, b := range quarters {
		failure := p.putAsideStaleFinal(b)
		switch recent := i >= len(quarters)-2; {
		case failure != nil:
		case b.Closed && (recent || b.Quarter >= p.origin.Quarter):
			failure = p.writeFinal(ctx, snap, b.Quarter)
		case recent:
			failure = p.writeDraft(ctx, snap, b.Quarter)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("the statements of %s: %w", b.Quarter, failure))
		}
	}
	return err
}

// putAsideStaleFinal is for books that were restored to before a closing.
func (p *pass) putAsideStaleFinal(b figures.Balance) error {
	final := p.folder(b.Quarter, "final")
	if _, err := os.Stat(final); err != nil || b.Closed && !slices.Contains(p.closed, b.Quarter) {
		return nil //nolint:nilerr // there is none to put aside
	}
	aside := final + ".before-" + p.began.Format("20060102-150405")
	p.warn(fmt.Sprintf("%s is from a closing that the books no longer have, and is now %s", final, aside))
	return os.Rename(final, aside)
}

// writeFinal puts the folder in place whole, so that its being there means that it is done.
func (p *pass) writeFinal(ctx context.Context, snap *store.Snapshot, q calendar.Quarter) error {
	final := p.folder(q, "final")
	if _, err := os.Stat(final); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	var files []string
	err := wholefile.Folder(final, func(draft string) (err error) {
		files, err = deliver.Write(ctx, snap, q, draft, reports.Options{})
		return err
	})
	if err != nil {
		return err
	}
	p.Tell(fmt.Sprintf("Wrote %s to %s.", words.Count(len(files), "workbook"), final))
	return os.RemoveAll(p.folder(q, "draft"))
}

func (p *pass) writeDraft(ctx context.Context, snap *store.Snapshot, q calendar.Quarter) error {
	if inBooks, err := p.inBooks(ctx, snap.DB, q); err != nil || !inBooks {
		return err
	}
	dir := p.folder(q, "draft")
	files, err := deliver.Write(ctx, snap, q, dir, reports.Options{})
	if err != nil {
		return err
	}
	p.Tell(fmt.Sprintf("Wrote %s to %s.", words.Count(len(files), "workbook"), dir))
	// A group that was renamed or merged must not keep an old draft.
	present, err := os.ReadDir(dir)
	for _, entry := range present {
		if path := filepath.Join(dir, entry.Name()); filepath.Ext(path) == ".xlsx" && !slices.Contains(files, path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// send mails the statements that are due, what failed before, and notices.
func (p *pass) send(ctx context.Context) error {
	allowed := p.Site.Nightly
	if !allowed.SendStatements && !allowed.SendNotices && !allowed.SendInvoices {
		return nil
	}
	order := reports.Order{NoStatements: !allowed.SendStatements, NoNotices: !allowed.SendNotices, Invoices: allowed.SendInvoices}
	mailer := deliver.Mailer{Site: p.Site, Now: p.Now, Wait: p.Wait, Warn: p.warn}
	sent, err := mailer.Send(ctx, order)
	if p.record.Sent = int64(len(sent)); p.record.Sent > 0 {
		p.Tell(fmt.Sprintf("Sent %s.", words.Count(p.record.Sent, "message")))
	}
	return err
}

// invoice issues the invoices of the quarters that were closed last, and writes them where they are missing.
func (p *pass) invoice(ctx context.Context) error {
	if !p.Site.Nightly.Invoice {
		return nil
	}
	quarters, err := deliver.ClosedTogether(ctx, p.ledger.DB)
	for _, q := range quarters {
		if err == nil {
			err = p.invoiceQuarter(ctx, q)
		}
	}
	return err
}

func (p *pass) invoiceQuarter(ctx context.Context, q calendar.Quarter) error {
	var done deliver.Invoiced
	err := p.change(ctx, func(s *books.Session) (err error) {
		done, err = deliver.Invoice(ctx, s, p.Site, ledger.BillingPeriod{Quarter: q})
		return err
	})
	dir := p.folder(q, "invoices")
	if err != nil || !done.Fresh && store.Exists(filepath.Join(dir, "journal.csv")) {
		return err
	}
	paths, err := done.Write(p.Site, dir)
	if err == nil && len(paths) > 0 {
		p.Tell(fmt.Sprintf("Wrote %s for %s to %s.", words.Count(len(done.Bills), "invoice"), q, dir))
	}
	return err
}
