package pricing

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

// slice is a stretch of a run within one quarter, over which nothing changes.
type slice struct {
	span                    calendar.Span
	quarter                 calendar.Quarter
	group                   string
	load                    load
	fromMillis, untilMillis int64 // of charged time, counted from the start of the run
	parts                   []part
	placed                  []placedNode
	rates                   []rates // of each part
}

type placedNode struct {
	name string
	nodeState
	part int
}

// scratch is reused from run to run.
type scratch struct {
	key      []byte
	held     []*node
	shares   []amounts // on each node that is held; empty without evidence
	evidence event.Evidence
	byNodes  []nodeAmount
	slice    slice
	floors   []partKey      // the parts whose rules have a minimum
	leaders  []event.Amount // for each charge, the largest part so far, which names the driver
}

// Price fills bill with what a run costs. A run that never started costs nothing.
func (p *Pricer) Price(run *event.Run, bill *event.Bill) { p.price(run, bill, nil) }

func (p *Pricer) price(run *event.Run, bill *event.Bill, why *Explanation) {
	*bill = event.Bill{Charges: bill.Charges[:0], Uses: bill.Uses[:0], UnknownNodes: bill.UnknownNodes[:0], SmallNodes: bill.SmallNodes[:0]}
	if !run.Started() {
		return
	}
	p.findNodes(run)
	p.findShares(run)
	p.leaders = p.leaders[:0]
	p.floors = p.floors[:0]
	p.byNodes = p.byNodes[:0]
	span := run.Charged()
	for t, first := span.From, true; first || t < span.Until; t, first = p.slice.span.Until, false {
		s := p.cut(run, calendar.Span{From: t, Until: span.Until})
		for i, pt := range s.parts {
			// The rules at the start of a run give its minimums.
			var padding int64
			if first {
				padding = 1000 * int64(max(0, pt.rule.MinimumTime-run.RunSeconds()))
				if pt.rule.Minimum > 0 {
					p.floors = append(p.floors, pt.partKey)
				}
			}
			amount := p.add(bill, s, i, padding)
			why.record(s, i, padding, amount)
			bill.Unseen = cmp.Or(bill.Unseen, pt.unseen(run))
		}
		s.recordUse(bill)
	}
	for _, floor := range p.floors {
		if added := p.topUp(bill, floor); why != nil {
			why.ToMinimum += added
		}
	}
	p.nameNodes(bill)
}

func (k *partKey) unseen(run *event.Run) event.Quantity {
	switch needs := k.rule.needs; {
	case needs == event.BillingCount && run.Billing == 0,
		needs == event.GPUCount && !run.HasGPUs() && (k.hardware.GPUs > 0 || !k.known()):
		return needs
	}
	return ""
}

// nodeAmount is what one part adds to one charge.
type nodeAmount struct {
	charge int
	names  string
	amount event.Amount
}

// nameNodes says which nodes each charge is for, where the run's were not all alike.
func (p *Pricer) nameNodes(bill *event.Bill) {
	if !slices.ContainsFunc(p.byNodes, func(n nodeAmount) bool { return n.names != "" }) {
		return
	}
	for _, n := range p.byNodes {
		c := &bill.Charges[n.charge]
		if c.OnNodes != "" {
			c.OnNodes += ";"
		}
		if n.names == "" {
			n.names = p.slice.names(func(placedNode) bool { return true })
		}
		c.OnNodes += n.names + "=" + strconv.FormatInt(int64(n.amount), 10)
	}
}

func (s *slice) names(wanted func(placedNode) bool) string {
	var names []string
	for _, n := range s.placed {
		if wanted(n) {
			names = append(names, n.name)
		}
	}
	return strings.Join(names, ",")
}

// topUp raises a run to a rule's minimum, in that rule's pool. Charges in other units do not count towards it.
func (p *Pricer) topUp(bill *event.Bill, floor partKey) event.Amount {
	lacking, unit := floor.rule.Minimum, p.policy.Unit(floor.pool)
	for _, c := range bill.Charges {
		if p.policy.Unit(c.Pool) == unit {
			lacking = max(0, lacking-c.Amount)
		}
	}
	bill.Charges[slices.IndexFunc(bill.Charges, func(c event.Charge) bool { return c.Pool == floor.pool })].Amount += lacking
	return lacking
}

func (p *Pricer) findNodes(run *event.Run) {
	if held, ok := p.lists[nodeName{run.Cluster, run.NodeList}]; ok {
		p.held = held
		return
	}
	names, _ := hostlist.Expand(run.NodeList)
	p.held = make([]*node, len(names))
	for i, name := range names {
		p.held[i] = p.node(run.Cluster, name)
	}
	if len(p.held) == 0 { // a list that cannot be read is one node of unknown size, and is reported as such
		p.held = append(p.held, &node{name: strings.Clone(run.NodeList)})
	}
	if len(p.held) <= longestCachedList {
		remember(p.lists, nodeName{strings.Clone(run.Cluster), strings.Clone(run.NodeList)}, p.held)
	}
}

// cut returns the slice with which the rest of a run begins.
func (p *Pricer) cut(run *event.Run, rest calendar.Span) *slice {
	s, t := &p.slice, rest.From
	quarter, until := p.quarterAt(t)
	firstRules := p.keepsFirstRules(quarter)
	payer := p.groups.at(member{run.Cluster, run.Account, run.User}, t)
	s.group, until = payer.group, min(until, payer.until)
	if payer.apart && firstRules {
		s.group = p.policy.today(run.Account)
	}
	rules := p.candidates(run, s.group)
	for _, r := range rules {
		until = min(until, nextEdge(r.Span, t))
	}
	s.parts, s.placed = s.parts[:0], s.placed[:0]
	for at, n := range p.held {
		state := n.at(t)
		until = min(until, state.until)
		key := partKey{memoryMiB: state.memoryMiB, held: nothingKnown}
		key.rule = rules[slices.IndexFunc(rules, func(r *rule) bool {
			return r.coversNode(n.name, state.version, t) && r.coversGPUs(run, state.version)
		})]
		key.pool = key.rule.poolFor(state.owner, s.group)
		if state.version != nil {
			key.hardware = state.version.Hardware
		}
		if len(p.shares) > 0 {
			key.held = p.shares[at]
		}
		i := slices.IndexFunc(s.parts, func(pt part) bool { return pt.partKey == key })
		if i < 0 {
			i, s.parts = len(s.parts), append(s.parts, part{partKey: key})
		}
		s.parts[i].nodes++
		s.placed = append(s.placed, placedNode{n.name, state, i})
	}
	s.quarter, s.span = quarter, calendar.Span{From: t, Until: min(until, rest.Until)}
	s.fromMillis, s.untilMillis = chargedMillis(run, t), chargedMillis(run, s.span.Until)
	s.load = load{totals: totalsOf(run), billing: run.Billing}
	if !firstRules {
		if run.Unsure&event.MemRequested != 0 && p.noMemory[run.Cluster] {
			s.load.totals[memory] = 0
		}
		s.load.oversized = oversized(s.load.totals, s.parts, run.Unsure)
	}
	s.rates = p.partRates(s.load, s.parts)
	return s
}

func (r *rule) poolFor(owner, group string) event.Pool {
	switch owner {
	case "":
		return cmp.Or(r.Pool, event.General)
	case group:
		return cmp.Or(r.OwnerPool, r.Pool, event.Owner)
	}
	return cmp.Or(r.Pool, event.Guest)
}

// chargedMillis is the time charged up to t. sacct does not say when a run was suspended, so that is spread evenly.
func chargedMillis(run *event.Run, t calendar.Time) int64 {
	span := run.Charged()
	passed := 1000 * int64(t.Sub(span.From))
	if run.Suspended <= 0 || passed == 0 {
		return passed
	}
	high, low := bits.Mul64(uint64(passed), uint64(run.RunSeconds()))
	millis, _ := bits.Div64(high, low, uint64(span.Length()))
	return int64(millis)
}

// add puts part i of a slice into the charge for its quarter and pool, and returns what it cost.
func (p *Pricer) add(bill *event.Bill, s *slice, i int, paddingMillis int64) event.Amount {
	pt, r := &s.parts[i], &s.rates[i]
	n := len(bill.Charges) - 1
	for n >= 0 && (bill.Charges[n].Quarter != s.quarter || bill.Charges[n].Pool != pt.pool || bill.Charges[n].Group != s.group) {
		n--
	}
	if n < 0 {
		n, p.leaders = len(bill.Charges), append(p.leaders, -1)
		bill.Charges = append(bill.Charges, event.Charge{
			Quarter: s.quarter, Group: s.group, Pool: pt.pool, Evidence: p.evidence,
			Span: calendar.Span{From: s.span.From, Until: s.span.From},
		})
	}
	c, from, until := &bill.Charges[n], s.fromMillis, s.untilMillis
	if c.Span.Until != s.span.Until {
		c.Span.Until, c.Millis = s.span.Until, c.Millis+until-from
	}
	amount := r.charge.between(from, until+paddingMillis)
	c.Amount += amount
	c.Premium += r.premium.between(from, until+paddingMillis)
	c.CPUs += r.cpus.between(from, until)
	c.GPUs += r.gpus.between(from, until)
	c.NodeCores += r.nodeCores.between(from, until)
	c.Cores += r.cores.between(from, until)
	c.Memory += r.memory.between(from, until)
	c.UnknownSize = c.UnknownSize || !pt.known() || s.load.oversized
	if len(s.parts) > 1 {
		p.byNodes = append(p.byNodes, nodeAmount{n, s.names(func(n placedNode) bool { return n.part == i }), amount})
	} else if len(p.held) > 1 {
		p.byNodes = append(p.byNodes, nodeAmount{n, "", amount})
	}
	if amount > p.leaders[n] || amount == p.leaders[n] && r.driver == event.ByCores {
		p.leaders[n], c.Driver, c.Rule = amount, r.driver, pt.rule.Name
	}
	return amount
}

func (s *slice) recordUse(bill *event.Bill) {
	for _, n := range s.placed {
		if n.version == nil {
			bill.UnknownNodes = append(bill.UnknownNodes, n.name)
			continue
		}
		if s.load.oversized {
			bill.SmallNodes = append(bill.SmallNodes, n.name)
		}
		r, alike := &s.rates[n.part], event.Amount(s.parts[n.part].nodes)
		bill.Uses = append(bill.Uses, event.NodeUse{
			Node:    n.version,
			Quarter: s.quarter,
			Owner:   n.owner,
			Guest:   n.owner != "" && n.owner != s.group,
			Cores:   r.cores.between(s.fromMillis, s.untilMillis) / alike,
			GPUs:    r.gpus.between(s.fromMillis, s.untilMillis) / alike,
		})
	}
}
