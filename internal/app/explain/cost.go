package explain

import (
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/internal/words"
)

// cost gives what the run's charges come to in money. A bill rounds a group's sum, not each job's.
func (p *Page) cost() {
	var lines []string
	for _, c := range p.Why.Charges {
		for _, part := range p.pricedParts(c) {
			if part.price.Code == "" || part.amount == 0 {
				continue
			}
			sum := money.Sum{Coins: part.price.Times(int64(part.amount), int64(event.Hour)), Currency: part.price.Currency}
			text := fmt.Sprintf("%s %s x %s = %s%s", words.Short(part.amount.Hours()), p.Policy.Unit(c.Pool), part.price.Rate, sum, part.payers)
			if part.price.Overage {
				text += "; billed only where no allocation covers it"
			}
			lines = append(lines, text)
		}
	}
	if len(lines) > 0 {
		p.heading("Cost, before any refund")
	}
	for _, text := range lines {
		p.line("Money", text)
	}
}

// pricedPart is as much of a charge as has one price and the same payers.
type pricedPart struct {
	price  event.Price
	payers string
	amount event.Amount
}

func (p *Page) pricedParts(c event.Charge) (parts []pricedPart) {
	prices := slices.DeleteFunc(slices.Clone(p.Tariff.Prices), func(o event.Price) bool { return o.Quarter != c.Quarter })
	slices.SortStableFunc(prices, func(a, b event.Price) int { return int(a.Rank - b.Rank) })
	splits := slices.DeleteFunc(slices.Clone(p.Tariff.Splits), func(s event.Split) bool { return s.Quarter != c.Quarter || s.Group != c.Group })
	whole := calendar.Span{From: c.Span.From, Until: max(c.Span.Until, c.Span.From+1)}
	cuts := append(event.Tariff{Prices: prices, Splits: splits}.Dates(), whole.From)
	cuts = slices.DeleteFunc(cuts, func(t calendar.Time) bool { return !whole.Holds(t) })
	cuts = append(slices.Compact(slices.Sorted(slices.Values(cuts))), whole.Until)

	upTo := func(t calendar.Time) event.Amount {
		return event.Amount(float64(c.Amount) * (float64(t.Sub(whole.From)) / float64(whole.Length())))
	}
	for i, from := range cuts[:len(cuts)-1] {
		part := pricedPart{event.PriceAt(prices, c.Pool, from, p.names(c.Group)...), payersAt(splits, from), upTo(cuts[i+1]) - upTo(from)}
		if last := len(parts) - 1; last >= 0 && parts[last].price == part.price && parts[last].payers == part.payers {
			parts[last].amount += part.amount
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

// names are those by which the prices of a closed quarter may know a group.
func (p *Page) names(group string) []string {
	for _, g := range p.Policy.Groups {
		if g.Name == group {
			return append([]string{group}, g.Formerly...)
		}
	}
	return []string{group}
}

func payersAt(splits []event.Split, t calendar.Time) string {
	var payers []string
	for _, s := range splits {
		if s.Span.Holds(t) {
			payers = append(payers, fmt.Sprintf("%s (%s%%)", s.CostCentre, words.Exact(float64(s.Millionths)/1e4, 4)))
		}
	}
	return optional(", paid by ", words.List(payers))
}
