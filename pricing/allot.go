package pricing

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/glob"
)

// Allot returns everything that is due to groups over a period: awards, carry-over, allocations by ownership and credit for downtime.
// A group may have several allotments of one kind in a quarter.
func (p *Pricer) Allot(period event.Period) event.Due {
	cal := p.policy.Calendar
	var due []event.Allotment
	first, last := period.First, period.Last
	span := func(q calendar.Quarter) { first, last = min(cmp.Or(first, q), q), max(last, q) }
	for _, g := range p.policy.Groups {
		for _, a := range g.Awards {
			if a.Quarter != 0 {
				due = append(due, event.Allotment{Kind: event.KindAward, Quarter: a.Quarter, Group: g.Name, Pool: a.Pool, Amount: a.Amount})
			}
			span(cmp.Or(a.Quarter, cal.Quarter(a.Span.From)))
		}
	}
	for _, carried := range p.carryOver(period) {
		due = append(due, carried)
		span(carried.Quarter)
	}
	outages := map[nodeName][]calendar.Span{}
	for _, o := range period.Outages {
		name := nodeName{o.Cluster, o.Node}
		outages[name] = append(outages[name], calendar.Span{From: o.Start, Until: o.End})
	}
	for q := first; q != 0 && q <= last; q++ {
		due = append(due, p.byOwnership(q, outages)...)
	}
	return p.draw(period, due, last)
}

// carryOver leaves out what is left of dated awards, which goes on by itself.
func (p *Pricer) carryOver(period event.Period) (due []event.Allotment) {
	opened := sumByPot(period.Opened)
	for _, balance := range period.Balances {
		terms := p.carryTerms(balance.Pool, balance.Group, balance.Quarter)
		balance.Kind = event.KindCarryOver
		balance.Quarter++
		balance.Amount -= opened[potOf(balance)]
		if terms.CarryOver && balance.Amount > 0 {
			balance.Amount = min(balance.Amount, cmp.Or(terms.CarryOverCap, balance.Amount))
			due = append(due, balance)
		}
	}
	return due
}

// carryTerms are those in force as a quarter ends, which is when it carries over.
func (p *Pricer) carryTerms(name event.Pool, group string, q calendar.Quarter) Pool {
	moment := p.policy.Calendar.Span(q).Until - 1
	if p.keepsFirstRules(q) {
		moment = p.policy.Calendar.Span(q).From
	}
	for _, pool := range p.policy.Pools {
		forGroup := len(pool.Groups) == 0 || pool.CarryOver && glob.Matches(pool.Groups, group)
		if pool.Name == name && pool.Span.Holds(moment) && forGroup {
			return pool
		}
	}
	return Pool{}
}

// creditedSpans are the parts of a quarter in which downtime is credited to owners.
func (p *Pricer) creditedSpans(q calendar.Quarter) (spans []calendar.Span) {
	quarter := p.policy.Calendar.Span(q)
	for _, pool := range p.policy.Pools {
		switch {
		case !pool.CreditDowntime:
		case !p.keepsFirstRules(q):
			spans = append(spans, pool.Span.Clip(quarter))
		case pool.Span.Holds(quarter.From):
			spans = append(spans, quarter)
		}
	}
	return spans
}

func (p *Pricer) byOwnership(q calendar.Quarter, outages map[nodeName][]calendar.Span) (due []event.Allotment) {
	owned, down := map[pot]event.Amount{}, map[pot]event.Amount{}
	credited := p.creditedSpans(q)
	for name, n := range p.nodes {
		if len(n.owners) == 0 {
			continue
		}
		p.addOwned(owned, name.cluster, n, q, p.policy.Calendar.Span(q))
		for _, outage := range outages[name] {
			for _, span := range credited {
				p.addOwned(down, name.cluster, n, q, outage.Clip(span))
			}
		}
	}
	for kind, amounts := range map[event.Kind]map[pot]event.Amount{event.KindOwnership: owned, event.KindCredit: down} {
		for to, amount := range amounts {
			due = append(due, to.allot(kind, amount))
		}
	}
	return due
}

// addOwned adds what a node offers over a span to whoever owned it: its cores, and its whole rate under each rule with an owner's pool.
func (p *Pricer) addOwned(owners map[pot]event.Amount, cluster string, n *node, q calendar.Quarter, span calendar.Span) {
	for t := span.From; t < span.Until; {
		state := n.at(t)
		until := min(state.until, span.Until)
		for i := range p.rules {
			if p.rules[i].OwnerPool != "" {
				until = min(until, nextEdge(p.rules[i].Span, t))
			}
		}
		millis := 1000 * int64(until.Sub(t))
		if state.owner != "" && state.version != nil && state.version.Presence != event.Absent && state.version.Presence != event.Future {
			owners[pot{q, state.owner, event.Owner}] += event.Amount(state.version.Cores * millis)
			for _, r := range p.ownerRules(cluster, state.version, t) {
				owners[pot{q, state.owner, r.OwnerPool}] += wholeNodeRate(r, state.version.Hardware).over(millis)
			}
		}
		t = until
	}
}

// ownerRules returns, for each owner's pool, the first rule that a job on the whole node could come under.
func (p *Pricer) ownerRules(cluster string, version *event.Node, t calendar.Time) (found []*rule) {
	whole := event.Run{Allocated: event.Resources{GPUs: version.GPUs}, GPUType: version.GPUType}
	for i := range p.rules {
		r := &p.rules[i]
		taken := slices.ContainsFunc(found, func(earlier *rule) bool { return earlier.OwnerPool == r.OwnerPool })
		if r.OwnerPool != "" && !taken && glob.Matches(r.Clusters, cluster) && r.coversNode(version.Name, version, t) && r.coversGPUs(&whole, version) {
			found = append(found, r)
		}
	}
	return found
}

func wholeNodeRate(r *rule, h event.Hardware) ratio {
	parts := []part{{partKey{rule: r, hardware: h, held: nothingKnown}, 1}}
	return partRate(parts, shareOut(load{totals: amounts{h.CPUs, h.MemMiB, h.GPUs}}, parts), 0).charge
}
