package pricing

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"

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
}

func (k partKey) known() bool { return k.hardware.CPUs > 0 }

// rates are a part's amounts for each millisecond.
type rates struct {
	charge, cpus, gpus, nodeCores, cores, memory, premium ratio
	driver                                                event.Driver
}

// partRates returns the rates of each part. Exact fractions are slow and runs much alike, so they are cached.
func (p *Pricer) partRates(totals event.Resources, parts []part) []rates {
	key := p.key[:0]
	for _, n := range [...]int64{totals.CPUs, totals.MemMiB, totals.GPUs} {
		key = binary.AppendVarint(key, n)
	}
	for _, pt := range parts {
		h := pt.hardware
		for _, n := range [...]int64{pt.nodes, int64(pt.rule.index), pt.memoryMiB, h.Cores, h.CPUs, h.MemMiB, h.GPUs} {
			key = binary.AppendVarint(key, n)
		}
	}
	p.key = key
	all, ok := p.rates[string(key)]
	if !ok {
		values := shareOut(totals, parts)
		for i := range parts {
			all = append(all, partRate(parts, values, i))
		}
		remember(p.rates, string(key), all)
	}
	return all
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
func shareOut(totals event.Resources, parts []part) []formula.Values {
	cpus := level(totals.CPUs, parts, func(h event.Hardware) int64 { return h.CPUs })
	memory := level(totals.MemMiB, parts, func(h event.Hardware) int64 { return h.MemMiB })
	gpus := level(totals.GPUs, parts, func(h event.Hardware) int64 { return h.GPUs })
	values := make([]formula.Values, len(parts))
	for i, pt := range parts {
		v, h := &values[i], pt.hardware
		v[formula.Nodes], v[formula.CPUs], v[formula.GPUs] = whole(1), cpus[i], gpus[i]
		v[formula.NodeCPUs], v[formula.NodeCores], v[formula.NodeGPUs] = whole(h.CPUs), whole(h.Cores), whole(h.GPUs)
		v[formula.MemoryGiB], v[formula.NodeMemoryGiB] = product(memory[i], big.NewRat(1, 1024)), whole(0)
		switch {
		case !pt.known(): // taken to be as large as the run's CPUs on it
			v[formula.NodeCPUs], v[formula.NodeCores] = cpus[i], cpus[i]
		case h.TracksMemory():
			v[formula.NodeMemoryGiB] = big.NewRat(cmp.Or(pt.memoryMiB, h.MemMiB), 1024)
		default:
			v[formula.MemoryGiB] = whole(0)
		}
		v[formula.CPUFraction] = fraction(cpus[i], v[formula.NodeCPUs])
		v[formula.MemoryFraction] = fraction(v[formula.MemoryGiB], v[formula.NodeMemoryGiB])
		v[formula.GPUFraction] = fraction(gpus[i], v[formula.NodeGPUs])
		v[formula.Cores] = product(v[formula.NodeCores], v[formula.CPUFraction])
	}
	return values
}

// level shares a total evenly over nodes, none taking more than it has. What no node has room for
// is spread over them all, so that the shares always add up to the total.
func level(total int64, parts []part, has func(event.Hardware) int64) []*big.Rat {
	room := func(i int) int64 {
		if !parts[i].known() {
			return math.MaxInt64
		}
		return has(parts[i].hardware)
	}
	order, nodes := make([]int, len(parts)), int64(0)
	for i, pt := range parts {
		order[i], nodes = i, nodes+pt.nodes
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(room(a), room(b)) })
	shares, left, open := make([]*big.Rat, len(parts)), whole(total), nodes
	for _, i := range order {
		shares[i] = lesser(product(left, big.NewRat(1, open)), whole(room(i)))
		left.Sub(left, product(shares[i], whole(parts[i].nodes)))
		open -= parts[i].nodes
	}
	for _, share := range shares {
		share.Add(share, product(left, big.NewRat(1, nodes)))
	}
	return shares
}

func whole(n int64) *big.Rat         { return new(big.Rat).SetInt64(n) }
func product(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }

func lesser(a, b *big.Rat) *big.Rat {
	if b.Cmp(a) < 0 {
		return b
	}
	return a
}

func fraction(held, has *big.Rat) *big.Rat {
	if has.Sign() == 0 {
		return whole(0)
	}
	return lesser(new(big.Rat).Quo(held, has), whole(1))
}

// ratio is an exact rate that is quick to multiply.
type ratio struct {
	num, den uint64
	wide     *big.Rat // in their place, when they do not fit
}

// maxAmount caps the product of an absurd rate, so that it cannot wrap round to a credit.
const maxAmount = 1 << 56

func newRatio(r *big.Rat) ratio {
	if r.Num().BitLen() < 63 && r.Denom().BitLen() < 63 {
		return ratio{num: r.Num().Uint64(), den: r.Denom().Uint64()}
	}
	return ratio{wide: r}
}

// over returns the amount for a time, rounded to the nearest. This is the only rounding in a charge.
func (r ratio) over(millis int64) event.Amount {
	switch {
	case r.wide != nil:
		exact := lesser(product(r.wide, whole(millis)), whole(maxAmount))
		exact.Add(exact, big.NewRat(1, 2))
		return event.Amount(new(big.Int).Quo(exact.Num(), exact.Denom()).Int64())
	case r.num == 0 || millis == 0:
		return 0
	}
	high, low := bits.Mul64(r.num, uint64(millis))
	low, carry := bits.Add64(low, r.den/2, 0)
	if high += carry; high >= r.den {
		return maxAmount
	}
	amount, _ := bits.Div64(high, low, r.den)
	return event.Amount(min(amount, maxAmount))
}

// between rounds from the start of the run, so that splitting a run never changes its total.
func (r ratio) between(fromMillis, untilMillis int64) event.Amount {
	return r.over(untilMillis) - r.over(fromMillis)
}
