package pricing

import (
	"cmp"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
)

// PoolNames returns every pool that the policy can charge or allot to.
func (p *Policy) PoolNames() []event.Pool {
	names := []event.Pool{event.Owner, event.Guest, event.General}
	add := func(name event.Pool) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, rule := range p.Rules {
		add(rule.Pool)
		add(rule.OwnerPool)
	}
	for _, pool := range p.Pools {
		add(pool.Name)
	}
	return names
}

// Terms returns the groups and their nodes, and the pools, prices, rules and cost centres of the quarters from first to last.
func (p *Pricer) Terms(first, last calendar.Quarter) event.Terms {
	terms := event.Terms{Holdings: p.holdings()}
	for _, g := range p.policy.Groups {
		terms.Groups = append(terms.Groups, event.GroupTerms{Name: g.Name, HasPayers: len(g.Splits) > 0})
		for name, value := range g.Labels {
			terms.Labels = append(terms.Labels, event.Label{Group: g.Name, Name: name, Value: value})
		}
		for _, user := range g.Leaders {
			terms.Leaders = append(terms.Leaders, event.Leader{Group: g.Name, User: user})
		}
	}
	for q := first; q != 0 && q <= last; q++ {
		terms.Pools = append(terms.Pools, p.poolTerms(q)...)
		terms.Prices = append(terms.Prices, p.policy.Prices(q)...)
		terms.Rules = append(terms.Rules, p.ruleTerms(q)...)
		terms.Splits = append(terms.Splits, p.splits(q)...)
	}
	return terms
}

func (p *Pricer) holdings() (all []event.Holding) {
	for name, n := range p.nodes {
		for t := calendar.Time(0); t < calendar.Forever && len(n.owners) > 0; {
			h := event.Holding{Cluster: name.cluster, Node: name.name, Span: calendar.Span{From: t, Until: calendar.Forever}}
			h.Group = valueAt(n.owners, t, &h.Span.Until)
			all = append(all, h)
			t = h.Span.Until
		}
	}
	return all
}

func (p *Pricer) poolTerms(q calendar.Quarter) (all []event.PoolTerms) {
	for _, name := range p.policy.PoolNames() {
		row := event.PoolTerms{Quarter: q, Pool: name, Unit: p.policy.Unit(name)}
		if pool := p.carryTerms(name, "", q); pool.CarryOver {
			row.CarryOver = cmp.Or(pool.CarryOverCap, event.NoCap)
		}
		all = append(all, row)
	}
	return all
}

// Prices returns those of a quarter. An entry without a price is among them, since it frees its groups from the entries after it.
func (p *Policy) Prices(q calendar.Quarter) (all []event.Price) {
	for i, pool := range p.Pools {
		price := event.Price{
			Quarter: q,
			Pool:    pool.Name,
			Rank:    int64(i),
			Groups:  strings.Join(pool.Groups, "\n"),
			Span:    pool.Span.Clip(p.Calendar.Span(q)),
			Overage: pool.Overage,
		}
		if pool.Priced {
			price.Rate = money.Rate{Currency: p.Currency, Micros: pool.PriceMicros}
		}
		if price.Span.Length() > 0 && (pool.Priced || len(pool.Groups) > 0) {
			all = append(all, price)
		}
	}
	return all
}

func (p *Pricer) ruleTerms(q calendar.Quarter) (all []event.RuleTerms) {
	span := p.policy.Calendar.Span(q)
	for _, rule := range p.rules[:len(p.policy.Rules)] {
		if rule.Span.Clip(span).Length() > 0 {
			text := rule.describe(span, p.policy.Calendar)
			all = append(all, event.RuleTerms{Quarter: q, Name: rule.Name, Text: text, BySize: rule.formula.BySize()})
		}
	}
	return all
}

func (p *Pricer) splits(q calendar.Quarter) (all []event.Split) {
	for _, g := range p.policy.Groups {
		for _, s := range g.Splits {
			if span := s.Span.Clip(p.policy.Calendar.Span(q)); span.Length() > 0 {
				all = append(all, event.Split{Quarter: q, Group: g.Name, CostCentre: s.CostCentre, Millionths: s.Millionths, Span: span})
			}
		}
	}
	return all
}
