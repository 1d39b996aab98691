package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Invoice says what stands on invoices, and how the journal is laid out. All of it is optional.
type Invoice struct {
	Prefix        string // of the numbers
	Issuer        string // the address, in lines
	Terms         string
	DueDays       int
	TaxName       string
	TaxMillionths int64

	Accounts JournalAccounts
	Columns  []JournalColumn

	Payers map[PayerName]Payer
}

// JournalAccounts are the finance system's. In each, {group}, {cost_centre} and {pool} stand for those of the line.
type JournalAccounts struct{ Receivable, Income, Tax string }

// JournalColumn is one column of journal.csv.
type JournalColumn struct{ Heading, Field string }

// JournalFields are what a column can hold. The usual journal has them all, in this order.
var JournalFields = []string{"invoice", "date", "account", "debit", "credit", "currency", "group", "cost_centre", "pool", "period", "amount", "text"}

// PayerName is a group's cost centre.
type PayerName struct{ Group, CostCentre string }

// Payer says where a cost centre's invoices go.
type Payer struct {
	Emails  []string
	Address string
	Account string // in the journal, in place of the receivable account
}

type invoiceSection struct {
	Prefix            scalar `toml:"prefix"`
	Issuer            scalar `toml:"issuer"`
	Terms             scalar `toml:"terms"`
	DueDays           scalar `toml:"due_days"`
	TaxName           scalar `toml:"tax_name"`
	TaxPercent        scalar `toml:"tax_percent"`
	ReceivableAccount scalar `toml:"receivable_account"`
	IncomeAccount     scalar `toml:"income_account"`
	TaxAccount        scalar `toml:"tax_account"`
	JournalColumns    list   `toml:"journal_columns"`
}

func (c *checker) invoice(at place, keys invoiceSection) Invoice {
	invoice := Invoice{
		Prefix:        cmp.Or(keys.Prefix.text, "INV-"),
		Issuer:        keys.Issuer.text,
		Terms:         keys.Terms.text,
		DueDays:       c.count(at.key("due_days"), cmp.Or(keys.DueDays, scalar{"30"}), 0, 366),
		TaxName:       cmp.Or(keys.TaxName.text, "Tax"),
		TaxMillionths: parsed(c, at.key("tax_percent"), keys.TaxPercent, parsePercent),
		Accounts: JournalAccounts{
			Receivable: cmp.Or(parsed(c, at.key("receivable_account"), keys.ReceivableAccount, parseAccount), "{cost_centre}"),
			Income:     cmp.Or(parsed(c, at.key("income_account"), keys.IncomeAccount, parseAccount), "income:{pool}"),
			Tax:        cmp.Or(parsed(c, at.key("tax_account"), keys.TaxAccount, parseAccount), "tax"),
		},
		Payers: map[PayerName]Payer{},
	}
	columns := keys.JournalColumns.words()
	if len(columns) == 0 {
		columns = JournalFields
	}
	for _, column := range columns {
		heading, field, renamed := strings.Cut(column, "=")
		if !renamed {
			field = heading
		}
		field = strings.ToLower(strings.TrimSpace(field))
		if !slices.Contains(JournalFields, field) {
			c.fail(at.key("journal_columns"), fmt.Errorf(`%q is not one of %s; for another heading, write it like "Konto=account"`,
				field, strings.Join(JournalFields, ", ")))
		}
		invoice.Columns = append(invoice.Columns, JournalColumn{strings.TrimSpace(heading), field})
	}
	return invoice
}

func (c *checker) payer(at place, group string, keys costCentreSection) {
	name := PayerName{group, keys.Name.text}
	known := c.site.Invoice.Payers[name]
	c.site.Invoice.Payers[name] = Payer{
		Emails:  append(known.Emails, c.addresses(at.key("email"), keys.Email)...),
		Address: cmp.Or(keys.Address.text, known.Address),
		Account: cmp.Or(parsed(c, at.key("account"), keys.Account, parseAccount), known.Account),
	}
}

func parseAccount(text string) (string, error) {
	if strings.ContainsAny(strings.NewReplacer("{group}", "", "{cost_centre}", "", "{pool}", "").Replace(text), "{}") {
		return "", fmt.Errorf("%q has braces, but only {group}, {cost_centre} and {pool} can be filled in", text)
	}
	return text, nil
}
