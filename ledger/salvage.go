package ledger

import (
	"context"
	"slices"

	"corehours/internal/calendar"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Salvaged is what a restore took over from the books that it replaced: what has left the centre cannot be called back.
type Salvaged struct {
	Read     bool               // some of the old books could be read
	Reopened []calendar.Quarter // were closed after the backup; they close again only with the same figures
}

// outside is what the world has seen of some books.
type outside struct {
	deliveries []records.Delivery
	invoices   []records.Invoice
	closings   []store.ClosedBalance
}

func readOutside(ctx context.Context, path string) (o outside, err error) {
	old, err := store.OpenCurrent(ctx, path, "")
	if err != nil {
		return o, err
	}
	defer old.Close()
	if o.deliveries, err = records.Deliveries(ctx, old.DB); err != nil {
		return o, err
	}
	if o.invoices, err = records.Invoices(ctx, old.DB); err != nil {
		return o, err
	}
	o.closings, err = duck.All(ctx, old.Conn, store.LostClosings.Fields, script("closed_before"))
	return o, err
}

// salvage takes over from the first of the old files that can be read.
func (l *Ledger) salvage(ctx context.Context, paths ...string) (Salvaged, error) {
	for _, path := range paths {
		o, err := readOutside(ctx, path)
		if err == nil {
			return l.takeOver(ctx, o)
		}
	}
	return Salvaged{}, nil
}

func (l *Ledger) takeOver(ctx context.Context, o outside) (Salvaged, error) {
	salvaged := Salvaged{Read: true}
	if err := records.AddMissingDeliveries(ctx, l.DB, o.deliveries); err != nil {
		return salvaged, err
	}
	if err := records.AddMissingInvoices(ctx, l.DB, o.invoices); err != nil {
		return salvaged, err
	}
	closed, err := l.ClosedQuarters(ctx)
	if err != nil {
		return salvaged, err
	}
	lost := slices.DeleteFunc(o.closings, func(b store.ClosedBalance) bool { return slices.Contains(closed, b.Quarter) })
	for _, b := range lost {
		salvaged.Reopened = append(salvaged.Reopened, b.Quarter)
	}
	salvaged.Reopened = slices.Compact(salvaged.Reopened)
	return salvaged, store.LostClosings.Exec(ctx, l.Conn, lost, `
		delete from books.lost_closings where quarter in (select quarter from staged());
		insert into books.lost_closings from staged()`)
}
