package pricing

import (
	"cmp"
	"slices"

	"corehours/internal/event"
	"corehours/internal/money"
)

// tariff indexes prices and payers.
type tariff struct {
	prices map[pot][]event.Price // without a group, by rank
	splits map[pot][]event.Split // without a pool, by cost centre
}

func newTariff(kept event.Tariff) tariff {
	t := tariff{map[pot][]event.Price{}, map[pot][]event.Split{}}
	for _, p := range slices.SortedFunc(slices.Values(kept.Prices), func(a, b event.Price) int { return cmp.Compare(a.Rank, b.Rank) }) {
		key := pot{quarter: p.Quarter, pool: p.Pool}
		t.prices[key] = append(t.prices[key], p)
	}
	for _, s := range slices.SortedFunc(slices.Values(kept.Splits), func(a, b event.Split) int { return cmp.Compare(a.CostCentre, b.CostCentre) }) {
		key := pot{quarter: s.Quarter, group: s.Group}
		t.splits[key] = append(t.splits[key], s)
	}
	return t
}

type payerShare struct {
	costCentre string
	millionths int64
}

func (t tariff) payers(use event.Use) (all []payerShare) {
	for _, s := range t.splits[pot{quarter: use.Quarter, group: use.Group}] {
		switch last := len(all) - 1; {
		case !s.Span.Holds(use.Span.From):
		case last >= 0 && all[last].costCentre == s.CostCentre:
			all[last].millionths += s.Millionths
		default:
			all = append(all, payerShare{s.CostCentre, s.Millionths})
		}
	}
	if len(all) == 0 {
		return []payerShare{{"", money.Million}}
	}
	return all
}

// billed is the use of one balance at one rate, that the same payers share.
type billed struct {
	pot
	rate   money.Rate
	payers []payerShare
	units  event.Amount
}

// Costs returns what use costs. Each sum is rounded once and then split, so that its parts add up to it.
func (p *Pricer) Costs(kept event.Tariff, uses []event.Use, uncovered []event.Amount) []event.Cost {
	t := newTariff(kept)
	formerly := map[string][]string{} // the prices of a closed quarter may know a group by these
	for _, g := range p.policy.Groups {
		formerly[g.Name] = g.Formerly
	}
	var all []*billed
	byPot := map[pot][]*billed{}
	for i, use := range uses {
		names := append([]string{use.Group}, formerly[use.Group]...)
		price := event.PriceAt(t.prices[pot{quarter: use.Quarter, pool: use.Pool}], use.Pool, use.Span.From, names...)
		if price.Code == "" {
			continue
		}
		next := &billed{pot: pot{use.Quarter, use.Group, use.Pool}, rate: price.Rate, payers: t.payers(use)}
		alike := func(b *billed) bool { return b.rate == next.rate && slices.Equal(b.payers, next.payers) }
		if at := slices.IndexFunc(byPot[next.pot], alike); at >= 0 {
			next = byPot[next.pot][at]
		} else {
			byPot[next.pot] = append(byPot[next.pot], next)
			all = append(all, next)
		}
		if price.Overage {
			use.Amount = uncovered[i]
		}
		next.units += use.Amount
	}
	var costs []event.Cost
	for _, b := range all {
		costs = append(costs, b.split()...)
	}
	return costs
}

func (b *billed) split() (costs []event.Cost) {
	coins := b.rate.Times(int64(b.units), int64(event.Hour))
	var before int64
	for _, payer := range b.payers {
		key := event.CostKey{
			Quarter: b.quarter, Group: b.group, Pool: b.pool, CostCentre: payer.costCentre, Millionths: payer.millionths, Rate: b.rate,
		}
		costs = append(costs, event.Cost{CostKey: key, Units: b.units, Coins: coins.Part(before+payer.millionths) - coins.Part(before)})
		before += payer.millionths
	}
	return costs
}
