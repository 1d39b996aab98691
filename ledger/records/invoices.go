package records

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Invoice is what one payer is billed for one period. Without a number it is a draft.
type Invoice struct {
	Serial, Batch int64
	Number        string
	Issued        calendar.Time
	Quarter       calendar.Quarter // posted to
	Month         string           // such as 2026-01; empty for the rest of the quarter
	Group         string           // by today's name
	IssuedTo      string           // the group's name of then
	CostCentre    string           // empty where the group pays itself
	Currency      money.Currency
	Lines         []InvoiceLine
}

// InvoiceLine is use of one pool and quarter, at one price.
type InvoiceLine struct {
	event.Cost
	Unit string
}

// Total is before tax. A credit note's is negative.
func (i Invoice) Total() money.Sum {
	total := money.Sum{Currency: i.Currency}
	for _, line := range i.Lines {
		total.Coins += line.Coins
	}
	return total
}

// ReadInvoices answers a query that has a row for each line, in the order of the invoices:
// serial, batch, number, time, quarter posted to, month, name of then, unit, and the columns of a cost.
func ReadInvoices(ctx context.Context, b *store.DB, query string, args ...any) (all []Invoice, err error) {
	type row struct {
		Invoice
		line InvoiceLine
	}
	fields := func(r *row) []any {
		head := []any{&r.Serial, &r.Batch, &r.Number, &r.Issued, duck.ScanQuarter(&r.Quarter), &r.Month, &r.IssuedTo, &r.line.Unit}
		return append(head, store.Costs.Fields(&r.line.Cost)...)
	}
	visit := func(r *row) error {
		if len(all) == 0 || all[len(all)-1].Serial != r.Serial {
			r.Group, r.CostCentre, r.Currency = r.line.Group, r.line.CostCentre, r.line.Currency
			all = append(all, r.Invoice)
		}
		last := &all[len(all)-1]
		last.Lines = append(last.Lines, r.line)
		return nil
	}
	err = duck.Each(ctx, b.Conn, fields, visit, query, args...)
	return all, err
}

// Invoices returns all that were issued, in order of number.
func Invoices(ctx context.Context, b *store.DB) ([]Invoice, error) {
	return ReadInvoices(ctx, b, `select serial, i.since, number, time, posted, month, issued_to, unit, `+store.Costs.Names()+`
		from books.invoices i join books.invoice_lines using (serial) order by serial, quarter desc, pool, price_micros, millionths`)
}

// AddInvoice keeps one that has been given its number.
func AddInvoice(ctx context.Context, b *store.DB, i Invoice) error {
	err := b.Conn.Exec(ctx, "insert into books.invoice_rows values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		i.Batch, i.Serial, i.Number, int64(i.Issued), i.Quarter.String(), i.Month, i.IssuedTo, i.CostCentre, i.Currency.Code, i.Currency.Decimals)
	for _, l := range i.Lines {
		if err != nil {
			break
		}
		err = b.Conn.Exec(ctx, "insert into books.invoice_lines values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
			i.Batch, i.Serial, l.Quarter.String(), string(l.Pool), l.Unit, l.Millionths, l.Micros, int64(l.Units), int64(l.Coins))
	}
	return err
}

// AddMissingInvoices takes over those that other books issued after these were copied from them, so that no number is given twice.
func AddMissingInvoices(ctx context.Context, b *store.DB, others []Invoice) error {
	last, err := b.LastBatch(ctx)
	if err != nil {
		return err
	}
	issued, err := duck.Value[int64](ctx, b.Conn, "select count(*) from books.invoice_rows")
	if err != nil {
		return err
	}
	for _, i := range others {
		if i.Serial > issued {
			i.Batch = last.Number
			if err := AddInvoice(ctx, b, i); err != nil {
				return err
			}
		}
	}
	return nil
}
