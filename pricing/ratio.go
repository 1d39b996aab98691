package pricing

import (
	"math/big"
	"math/bits"

	"corehours/internal/event"
)

func whole(n int64) *big.Rat { return new(big.Rat).SetInt64(n) }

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
