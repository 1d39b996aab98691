// Package invoice lays out invoices and credit notes, and the journal that posts them.
package invoice

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/internal/words"
	"corehours/ledger/records"
)

// Bill is an invoice of the books, with the site's terms as they were when it was issued.
type Bill struct {
	records.Invoice
	Calendar      calendar.Calendar
	Days          calendar.Span // that it is for
	Prices        []event.Price // of its quarter
	Centre        string
	Issuer, Payer string // addresses, in lines
	Terms         string
	DueDays       int
	TaxName       string
	TaxMillionths int64
	Accounts      Accounts
}

// Accounts are the journal's. In each, {group}, {cost_centre} and {pool} are filled in.
type Accounts struct{ Receivable, Income, Tax string }

// Draft reports whether it has no number yet.
func (b Bill) Draft() bool { return b.Number == "" }

// Kind is the document's heading.
func (b Bill) Kind() string {
	kind := "Invoice"
	if b.Total().Coins < 0 {
		kind = "Credit note"
	}
	if b.Draft() {
		return "Draft " + strings.ToLower(kind)
	}
	return kind
}

// Period is its month or quarter.
func (b Bill) Period() string { return cmp.Or(b.Month, b.Quarter.String()) }

func (b Bill) issued() time.Time { return b.Issued.In(b.Calendar.Zone) }

func (b Bill) tax() money.Sum {
	return money.Sum{Coins: b.Total().Coins.Part(b.TaxMillionths), Currency: b.Currency}
}

func (b Bill) gross() money.Sum {
	return money.Sum{Coins: b.Total().Coins + b.tax().Coins, Currency: b.Currency}
}

// dates gives the first and the last day of the period.
func (b Bill) dates() string {
	return words.Date(b.Days.From.In(b.Calendar.Zone)) + " to " + words.Date((b.Days.Until - 1).In(b.Calendar.Zone))
}

// priceDays says when a line's price held, if that was not for all the days billed.
func (b Bill) priceDays(line records.InvoiceLine) string {
	var held []calendar.Span
	for _, p := range b.Prices {
		if span := p.Span.Clip(b.Days); p.Pool == line.Pool && p.Micros == line.Micros && span.Length() > 0 {
			held = append(held, span)
		}
	}
	if len(held) != 1 || held[0] == b.Days {
		return ""
	}
	return ", " + words.Day(held[0].From.In(b.Calendar.Zone)) + " to " + words.Day((held[0].Until - 1).In(b.Calendar.Zone))
}

// describe says what a line is for.
func (b Bill) describe(line records.InvoiceLine) string {
	text := fmt.Sprintf("Use of the %s pool%s", line.Pool, b.priceDays(line))
	if line.Quarter != b.Quarter {
		text = fmt.Sprintf("Correction to %s, %s pool", line.Quarter, line.Pool)
	}
	if line.Millionths != money.Million {
		text += fmt.Sprintf(": %s%% of %s", percent(line.Millionths), quantity(line.Units.Hours()))
	}
	return text
}

func percent(millionths int64) string { return words.Exact(float64(millionths)/10_000, 4) }

func quantity(units float64) string { return words.Exact(units, 4) }

// Letter is the mail that it goes with.
func (b Bill) Letter() (subject, body string) {
	subject = fmt.Sprintf("%s %s for %s, %s", b.Kind(), b.Number, b.IssuedTo, b.Period())
	body = fmt.Sprintf("%s %s is attached.\n\nGroup: %s\n", b.Kind(), b.Number, b.IssuedTo)
	if b.CostCentre != "" {
		body += fmt.Sprintf("Cost centre: %s\n", b.CostCentre)
	}
	body += fmt.Sprintf("Period: %s\nTotal: %s\n", b.dates(), b.gross())
	if b.Centre != "" {
		body += "\n" + b.Centre + "\n"
	}
	return subject, body
}
