package pricing

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Allot returns everything that is due to groups over a period: awards, carry-over, allocations by ownership and credit for downtime.
// A group may have several allotments of one kind in a quarter.
func (p *Pricer) Allot(period event.Period) []event.Allotment {
	var due []event.Allotment
	for _, g := range p.policy.Groups {
		for _, a := range g.Awards {
			due = append(due, event.Allotment{Kind: event.KindAward, Quarter: a.Quarter, Group: g.Name, Pool: a.Pool, Amount: a.Amount})
		}
	}
	for _, balance := range period.Closing {
		if terms := p.poolTerms(balance.Pool, balance.Quarter); terms.CarryOver && balance.Amount > 0 {
			balance.Kind, balance.Quarter = event.KindCarryOver, balance.Quarter+1
			balance.Amount = min(balance.Amount, cmp.Or(terms.CarryOverCap, balance.Amount))
			due = append(due, balance)
		}
	}
	first, last := period.First, period.Last
	for _, a := range due {
		first, last = min(cmp.Or(first, a.Quarter), a.Quarter), max(last, a.Quarter)
	}
	outages := map[nodeName][]calendar.Span{}
	for _, o := range period.Outages {
		name := nodeName{o.Cluster, o.Node}
		outages[name] = append(outages[name], calendar.Span{From: o.Start, Until: o.End})
	}
	for q := first; q != 0 && q <= last; q++ {
		quarter := p.policy.Calendar.Span(q)
		owned, down := map[string]event.Amount{}, map[string]event.Amount{}
		for name, n := range p.nodes {
			n.addOwnedCores(owned, quarter)
			for _, outage := range outages[name] {
				n.addOwnedCores(down, outage.Clip(quarter))
			}
		}
		credit := p.poolTerms(event.Owner, q).CreditDowntime
		for _, g := range p.policy.Groups {
			due = append(due, event.Allotment{Kind: event.KindOwnership, Quarter: q, Group: g.Name, Pool: event.Owner, Amount: owned[g.Name]})
			if credit {
				due = append(due, event.Allotment{Kind: event.KindCredit, Quarter: q, Group: g.Name, Pool: event.Owner, Amount: down[g.Name]})
			}
		}
	}
	return due
}

// addOwnedCores adds the node's cores over a span to whoever owned it.
func (n *node) addOwnedCores(owners map[string]event.Amount, span calendar.Span) {
	for t := span.From; t < span.Until && len(n.owners) > 0; {
		state := n.at(t)
		until := min(state.until, span.Until)
		if state.owner != "" && state.version != nil {
			owners[state.owner] += event.Amount(1000 * state.version.Cores * int64(until.Sub(t)))
		}
		t = until
	}
}

func (p *Pricer) poolTerms(name event.Pool, q calendar.Quarter) Pool {
	start := p.policy.Calendar.Span(q).From
	for _, pool := range p.policy.Pools {
		if pool.Name == name && pool.Span.Holds(start) {
			return pool
		}
	}
	return Pool{}
}

// PoolNames returns every pool that the policy can charge or allot to.
func (p *Policy) PoolNames() []event.Pool {
	names := []event.Pool{event.Owner, event.Guest, event.General}
	for _, rule := range p.Rules {
		if rule.Pool != "" && !slices.Contains(names, rule.Pool) {
			names = append(names, rule.Pool)
		}
	}
	return names
}

// Terms returns ownership, and the pools' terms, rules and cost centres of the quarters from first to last.
func (p *Pricer) Terms(first, last calendar.Quarter) event.Terms {
	var terms event.Terms
	for _, g := range p.policy.Groups {
		terms.Groups = append(terms.Groups, g.Name)
	}
	for name, n := range p.nodes {
		for t := calendar.Time(0); t < calendar.Forever && len(n.owners) > 0; {
			h := event.Holding{Cluster: name.cluster, Node: name.name, Span: calendar.Span{From: t, Until: calendar.Forever}}
			h.Group = valueAt(n.owners, t, &h.Span.Until)
			terms.Holdings, t = append(terms.Holdings, h), h.Span.Until
		}
	}
	for q := first; q != 0 && q <= last; q++ {
		for _, name := range p.policy.PoolNames() {
			row := event.PoolTerms{Quarter: q, Pool: name, Unit: p.policy.Unit(name)}
			pool := p.poolTerms(name, q)
			if pool.CarryOver {
				row.CarryOver = cmp.Or(pool.CarryOverCap, event.NoCap)
			}
			if pool.Priced {
				row.Currency, row.Decimals, row.PriceMicros = p.policy.Currency, int64(p.policy.CurrencyDecimals), pool.PriceMicros
			}
			terms.Pools = append(terms.Pools, row)
		}
		span := p.policy.Calendar.Span(q)
		for _, rule := range p.rules[:len(p.policy.Rules)] {
			if rule.Span.Clip(span).Length() > 0 {
				terms.Rules = append(terms.Rules, event.RuleTerms{
					Quarter: q, Name: rule.Name, Text: rule.describe(span, p.policy.Calendar), BySize: rule.formula.BySize(),
				})
			}
		}
		for _, g := range p.policy.Groups {
			for _, s := range g.Splits {
				if s.Span.Holds(span.From) {
					terms.Splits = append(terms.Splits, event.Split{Quarter: q, Group: g.Name, CostCentre: s.CostCentre, Millionths: s.Millionths})
				}
			}
		}
	}
	return terms
}
