package reports

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"corehours/internal/wholefile"
	"corehours/ledger/records"
	"corehours/reports/internal/post"
	"corehours/reports/invoice"
)

// WriteInvoices writes a PDF of each bill and their journal, and returns the paths. Drafts get a journal of another name, so that none is posted.
func WriteInvoices(dir string, bills []invoice.Bill, columns []invoice.Column) (paths []string, err error) {
	if err := wholefile.MakeFolder(dir); err != nil {
		return nil, err
	}
	write := func(name string, content []byte, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		path := filepath.Join(dir, name)
		paths = append(paths, path)
		return wholefile.WriteBytes(path, wholefile.Private(path), content)
	}
	journal := "journal.csv"
	for _, b := range bills {
		if b.Draft() {
			journal = "draft-journal.csv"
		}
		content, err := b.PDF()
		if err := write(invoiceFile(b), content, err); err != nil {
			return nil, err
		}
	}
	content, err := invoice.Journal(bills, columns)
	if err == nil && journal == "journal.csv" {
		err = keepOther(filepath.Join(dir, journal), content)
	}
	return paths, write(journal, content, err)
}

// keepOther puts the journal of another period aside, under a numbered name, since finance may not have posted it yet.
func keepOther(path string, content []byte) error {
	present, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || bytes.Equal(present, content) {
		return nil
	}
	for n := 1; err == nil; n++ {
		aside := fmt.Sprintf("%s-earlier-%d.csv", strings.TrimSuffix(path, ".csv"), n)
		if _, absent := os.Lstat(aside); absent != nil {
			return os.Rename(path, aside)
		}
	}
	return err
}

func invoiceFile(b invoice.Bill) string {
	number := cmp.Or(b.Number, fmt.Sprintf("draft-%s-%d", b.Period(), b.Serial))
	return stem(number+"-"+b.IssuedTo, false) + ".pdf"
}

func invoiceLetter(b invoice.Bill) (l post.Letter, err error) {
	l.Subject, l.Body = b.Letter()
	l.FileName = invoiceFile(b)
	l.File, err = b.PDF()
	return l, err
}

// InvoicesDue returns the messages by which invoices have yet to go to their payers.
func InvoicesDue(all []records.Invoice, recipients func(records.Invoice) []string, order Order, past []records.Delivery) (due []records.Delivery) {
	last := map[address]records.Delivery{}
	for _, d := range past {
		last[addressOf(d)] = d
	}
	for _, i := range all {
		if len(order.Quarters) > 0 && !slices.Contains(order.Quarters, i.Quarter) || len(order.Groups) > 0 && !slices.Contains(order.Groups, i.Group) {
			continue
		}
		d := records.Delivery{Kind: records.MailInvoice, Quarter: i.Quarter, Group: i.Group, Invoice: i.Number, State: records.MailDue}
		for _, d.Recipient = range orNobody(recipients(i)) {
			before, tried := last[addressOf(d)]
			if !tried || order.Again {
				due = append(due, d)
			} else if before.State != records.MailSent {
				due = append(due, before)
			}
		}
	}
	return due
}
