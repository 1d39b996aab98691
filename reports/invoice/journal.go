package invoice

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strings"
	"time"

	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/internal/words"
)

// Column is one of the journal's: a heading, and the field that it shows.
type Column struct{ Heading, Field string }

// posting is one row of the journal. A debit is positive.
type posting struct {
	account string
	pool    event.Pool
	coins   money.Coins
	text    string
}

// postings add up to zero.
func (b Bill) postings() []posting {
	all := []posting{{account: b.Accounts.Receivable, coins: b.gross().Coins, text: b.Kind()}}
	for _, line := range b.Lines {
		all = append(all, posting{b.Accounts.Income, line.Pool, -line.Coins, b.describe(line)})
	}
	all = append(all, posting{account: b.Accounts.Tax, coins: -b.tax().Coins, text: b.TaxName})
	return slices.DeleteFunc(all, func(p posting) bool { return p.coins == 0 })
}

// Journal returns the CSV that posts some invoices.
func Journal(bills []Bill, columns []Column) ([]byte, error) {
	rows := [][]string{nil}
	for _, c := range columns {
		rows[0] = append(rows[0], c.Heading)
	}
	for _, b := range bills {
		for _, p := range b.postings() {
			fields := b.fields(p)
			var row []string
			for _, c := range columns {
				row = append(row, fields[c.Field])
			}
			rows = append(rows, row)
		}
	}
	var file bytes.Buffer
	err := csv.NewWriter(&file).WriteAll(rows)
	return file.Bytes(), err
}

func (b Bill) fields(p posting) map[string]string {
	amount := func(coins money.Coins) string { return money.Sum{Coins: coins, Currency: b.Currency}.Plain() }
	names := strings.NewReplacer("{group}", b.IssuedTo, "{cost_centre}", cmp.Or(b.CostCentre, b.IssuedTo), "{pool}", string(p.pool))
	return map[string]string{
		"invoice":     words.Inert(b.Number),
		"date":        b.issued().Format(time.DateOnly),
		"account":     words.Inert(names.Replace(p.account)),
		"debit":       amount(max(p.coins, 0)),
		"credit":      amount(max(-p.coins, 0)),
		"amount":      amount(p.coins),
		"currency":    b.Currency.Code,
		"group":       words.Inert(b.IssuedTo),
		"cost_centre": words.Inert(b.CostCentre),
		"pool":        words.Inert(string(p.pool)),
		"period":      b.Period(),
		"text":        words.Inert(p.text),
	}
}
