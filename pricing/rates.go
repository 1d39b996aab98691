package pricing

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"

	"corehours/internal/event"
	"corehours/pricing/internal/formula"
)

// part is those nodes of a run that are alike in everything that a price depends on.
type part struct {
	partKey
	nodes int64
}

type partKey struct {
	rule      *rule
	hardware  event.Hardware // zero while unknown
	memoryMiB int64          // to divide by, if not its own
	pool      event.Pool
	held      amounts // on one node, where evidence gives it
}

func (k *partKey) known() bool { return k.hardware.CPUs > 0 }

// load is what a run holds over all its nodes.
type load struct {
	totals    amounts
	billing   int64
	oversized bool // it is more than the inventory gives them
}

// oversized proves the inventory wrong for a run's time, since Slurm cannot give more of a node than it has.
func oversized(totals amounts, parts []part, unsure event.Uncertainty) bool {
	var all amounts
	for i := range parts {
		h := parts[i].hardware
		if !parts[i].known() {
			return false
		}
		room := roomOf(h)
		room[cpus] = h.Cores * ((h.CPUs + h.Cores - 1) / max(1, h.Cores)) // a job can ask for the cores kept for the system
		room[cpus] = max(room[cpus], h.CPUs)
		if !h.TracksMemory() || unsure&(event.MemRounded|event.MemRequested) != 0 {
			room[memory] = totals[memory]
		}
		for r := range resources {
			if parts[i].held[r] > room[r] {
				return true
			}
			all[r] += room[r] * parts[i].nodes
		}
	}
	for r := range resources {
		if totals[r] > all[r] {
			return true
		}
	}
	return false
}

// rates are a part's amounts for each millisecond.
type rates struct {
	charge, cpus, gpus, nodeCores, cores, memory, premium ratio
	driver                                                event.Driver
}

// partRates returns the rates of each part. Exact fractions are slow and runs much alike, so they are cached.
func (p *Pricer) partRates(l load, parts []part) []rates {
	key := strconv.AppendBool(p.key[:0], l.oversized)
	for _, n := range l.totals {
		key = binary.AppendVarint(key, n)
	}
	for i := range parts {
		pt, h := &parts[i], &parts[i].hardware
		for _, n := range [...]int64{pt.nodes, int64(pt.rule.index), pt.memoryMiB, h.Cores, h.CPUs, h.MemMiB, h.GPUs, h.Shards, h.MPS} {
			key = binary.AppendVarint(key, n)
		}
		for _, n := range pt.held[:shards] {
			key = binary.AppendVarint(key, n)
		}
		if pt.rule.needs == event.BillingCount {
			key = binary.AppendVarint(key, l.billing)
		}
	}
	p.key = key
	all, ok := p.rates[string(key)]
	if !ok {
		values := valuesOf(l, parts)
		for i := range parts {
			all = append(all, partRate(parts, values, i))
		}
		remember(p.rates, string(key), all)
	}
	return all
}

// valuesOf returns, for each part, what one of its nodes holds and has.
// An oversized run is priced as on nodes of unknown size, where that comes to more.
func valuesOf(l load, parts []part) []formula.Values {
	values := shareOut(l, parts)
	if !l.oversized {
		return values
	}
	unsized := slices.Clone(parts)
	for i := range unsized {
		unsized[i].hardware = event.Hardware{}
	}
	other := shareOut(l, unsized)
	if rateOf(unsized, other).Cmp(rateOf(parts, values)) > 0 {
		return other
	}
	return values
}

func rateOf(parts []part, values []formula.Values) *big.Rat {
	sum := whole(0)
	for i := range parts {
		inputs, weight := ruleInputs(parts, values, i)
		rate, _ := parts[i].rule.formula.Eval(&inputs)
		sum.Add(sum, product(rate, weight))
	}
	return sum
}

func partRate(parts []part, values []formula.Values, i int) rates {
	rule, own := parts[i].rule, &values[i]
	inputs, weight := ruleInputs(parts, values, i)
	if rule.Factor != nil {
		weight = product(weight, rule.Factor)
	}
	rate, driver := rule.formula.Eval(&inputs)
	inputs[formula.MemoryGiB], inputs[formula.MemoryFraction] = whole(0), whole(0)
	lean, _ := rule.formula.Eval(&inputs)
	all := func(each *big.Rat) ratio { return newRatio(product(each, whole(parts[i].nodes))) }
	return rates{
		charge:    newRatio(product(rate, weight)),
		premium:   newRatio(product(new(big.Rat).Sub(rate, lesser(rate, lean)), weight)),
		cpus:      all(own[formula.CPUs]),
		gpus:      all(own[formula.GPUs]),
		nodeCores: all(own[formula.NodeCores]),
		cores:     all(own[formula.Cores]),
		memory:    all(product(own[formula.NodeCores], own[formula.MemoryFraction])),
		driver:    cmp.Or(driver, event.ByCores),
	}
}

// ruleInputs returns what the formula of part i sees, and how many times the part pays its result.
// A rule for the whole job sees the totals of its nodes, and each part pays by its number of nodes.
func ruleInputs(parts []part, values []formula.Values, i int) (formula.Values, *big.Rat) {
	if !parts[i].rule.PerJob {
		return values[i], whole(parts[i].nodes)
	}
	var totals formula.Values
	for v := range totals {
		totals[v] = whole(0)
		for j, other := range parts {
			if other.rule == parts[i].rule {
				totals[v].Add(totals[v], product(values[j][v], whole(other.nodes)))
			}
		}
	}
	for _, v := range []formula.Variable{formula.CPUFraction, formula.MemoryFraction, formula.GPUFraction} {
		totals[v].Quo(totals[v], totals[formula.Nodes])
	}
	return totals, new(big.Rat).Quo(whole(parts[i].nodes), totals[formula.Nodes])
}

// shareOut returns, for each part, what one of its nodes holds and has.
func shareOut(l load, parts []part) []formula.Values {
	var held [resources][]*big.Rat
	for r := range resources {
		held[r] = level(l.totals[r], parts, r)
	}
	var nodes int64
	for _, pt := range parts {
		nodes += pt.nodes
	}
	values := make([]formula.Values, len(parts))
	for i, pt := range parts {
		v, h := &values[i], pt.hardware
		v[formula.Nodes], v[formula.CPUs], v[formula.Billing] = whole(1), held[cpus][i], big.NewRat(l.billing, nodes)
		v[formula.NodeCPUs], v[formula.NodeCores], v[formula.NodeGPUs] = whole(h.CPUs), whole(h.Cores), whole(h.GPUs)
		v[formula.MemoryGiB], v[formula.NodeMemoryGiB] = product(held[memory][i], big.NewRat(1, 1024)), whole(0)
		// Shards and MPS are parts of a node's GPUs.
		shared := new(big.Rat).Add(fraction(held[shards][i], whole(h.Shards)), fraction(held[mps][i], whole(h.MPS)))
		v[formula.GPUs] = shared.Add(held[gpus][i], product(shared, whole(h.GPUs)))
		switch {
		case !pt.known(): // taken to be as large as the run's CPUs on it
			v[formula.NodeCPUs], v[formula.NodeCores] = v[formula.CPUs], v[formula.CPUs]
		case h.TracksMemory():
			v[formula.NodeMemoryGiB] = big.NewRat(cmp.Or(pt.memoryMiB, h.MemMiB), 1024)
		default:
			v[formula.MemoryGiB] = whole(0)
		}
		v[formula.CPUFraction] = fraction(v[formula.CPUs], v[formula.NodeCPUs])
		v[formula.MemoryFraction] = fraction(v[formula.MemoryGiB], v[formula.NodeMemoryGiB])
		v[formula.GPUFraction] = fraction(v[formula.GPUs], v[formula.NodeGPUs])
		v[formula.Cores] = product(v[formula.NodeCores], v[formula.CPUFraction])
	}
	return values
}

// level gives each node what the evidence says, and shares the rest of a total evenly over the others, none taking more than it has.
// What none has room for is spread over them all, so that the shares always add up to the total.
func level(total int64, parts []part, r resource) []*big.Rat {
	room := func(i int) int64 {
		if !parts[i].known() {
			return math.MaxInt64
		}
		return roomOf(parts[i].hardware)[r]
	}
	shares := make([]*big.Rat, len(parts))
	var order []int
	var nodes int64
	for i, pt := range parts {
		switch {
		case total == 0 && pt.held[r] <= 0:
			shares[i] = whole(0)
		case pt.held[r] == unknown:
			order = append(order, i)
			nodes += pt.nodes
		default:
			shares[i] = whole(pt.held[r])
			total -= pt.held[r] * pt.nodes
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(room(a), room(b)) })
	left, open := whole(max(0, total)), nodes
	for _, i := range order {
		shares[i] = lesser(product(left, big.NewRat(1, open)), whole(room(i)))
		left.Sub(left, product(shares[i], whole(parts[i].nodes)))
		open -= parts[i].nodes
	}
	for _, i := range order {
		shares[i].Add(shares[i], product(left, big.NewRat(1, nodes)))
	}
	return shares
}
