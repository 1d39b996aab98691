package event

import (
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/glob"
	"corehours/internal/money"
)

// Price is what a pool costs for part of a quarter. Of those that hold, the first whose groups match counts.
type Price struct {
	Quarter    calendar.Quarter
	Pool       Pool
	Rank       int64
	Groups     string // patterns, one on a line; empty for all
	Span       calendar.Span
	money.Rate      // without a currency, the use is free
	Overage    bool // only use that no allocation covered is paid for
}

// Split is a cost centre's part of a group's costs, for part of a quarter.
type Split struct {
	Quarter    calendar.Quarter
	Group      string
	CostCentre string
	Millionths int64
	Span       calendar.Span
}

// CostKey is all that the sums on one line of a bill have in common.
type CostKey struct {
	Quarter    calendar.Quarter // of use
	Group      string
	Pool       Pool
	CostCentre string // empty where the group pays itself
	Millionths int64  // the cost centre's part
	money.Rate
}

// Cost is one line of a bill.
type Cost struct {
	CostKey
	Units Amount      // before the cost centre's part is taken
	Coins money.Coins // after that
}

// Money is the cost with its currency.
func (c Cost) Money() money.Sum { return money.Sum{Coins: c.Coins, Currency: c.Currency} }

// OwnUnits is the cost centre's part of the units, for display.
func (c Cost) OwnUnits() float64 { return c.Units.Hours() * float64(c.Millionths) / money.Million }

// Tariff is the prices and payers that a ledger keeps. Those of a closed quarter no longer follow the site file.
type Tariff struct {
	Prices []Price
	Splits []Split
}

// Dates returns the moments at which a price or a payer may change, in no order.
func (t Tariff) Dates() (dates []calendar.Time) {
	for _, p := range t.Prices {
		dates = append(dates, p.Span.From, p.Span.Until)
	}
	for _, s := range t.Splits {
		dates = append(dates, s.Span.From, s.Span.Until)
	}
	return dates
}

// PriceAt returns the first of some prices that holds for a group, by any of its names. It has no currency where use is free.
func PriceAt(prices []Price, pool Pool, t calendar.Time, names ...string) Price {
	for _, p := range prices {
		globs := strings.FieldsFunc(p.Groups, func(r rune) bool { return r == '\n' })
		named := func(name string) bool { return glob.Matches(globs, name) }
		if p.Pool == pool && p.Span.Holds(t) && slices.ContainsFunc(names, named) {
			return p
		}
	}
	return Price{}
}

// DefaultUnit is the unit of a pool for which no rule names another.
const DefaultUnit = "core-hours"
