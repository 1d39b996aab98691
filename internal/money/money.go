// Package money counts in whole minor units of a currency, such as cents.
package money

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/bojanz/currency"
)

// Million is the whole, for prices and parts that are counted in millionths.
const Million = 1_000_000

// Coins counts a currency's smallest unit.
type Coins int64

// Currency is an ISO 4217 code with its number of decimals. Books keep both, since the standard changes.
type Currency struct {
	Code     string
	Decimals int64
}

// ParseCurrency reads a code in any letter case.
func ParseCurrency(text string) (Currency, error) {
	code := strings.ToUpper(text)
	decimals, known := currency.GetDigits(code)
	if !known {
		return Currency{}, fmt.Errorf("%q is not a currency code such as EUR or USD", text)
	}
	return Currency{code, int64(decimals)}, nil
}

func (c Currency) coinsInOne() int64 {
	n := int64(1)
	for range c.Decimals {
		n *= 10
	}
	return n
}

// Rate is the price of one unit.
type Rate struct {
	Currency
	Micros int64 // millionths of the currency
}

// Times is the cost of count / per units, to the nearest coin.
func (r Rate) Times(count, per int64) Coins {
	fine := new(big.Int).Mul(big.NewInt(count), big.NewInt(r.Micros))
	fine.Mul(fine, big.NewInt(r.coinsInOne()))
	return nearest(fine, new(big.Int).Mul(big.NewInt(per), big.NewInt(Million)))
}

// Number writes the rate with all its decimals, and at least the currency's.
func (r Rate) Number() string {
	text := big.NewRat(r.Micros, Million).FloatString(6)
	keep := len(text) - 6 + int(r.Decimals)
	return strings.TrimSuffix(text[:keep]+strings.TrimRight(text[keep:], "0"), ".")
}

func (r Rate) String() string { return r.Number() + " " + r.Code }

// Part is so many millionths, to the nearest coin.
func (c Coins) Part(millionths int64) Coins {
	return nearest(new(big.Int).Mul(big.NewInt(int64(c)), big.NewInt(millionths)), big.NewInt(Million))
}

// nearest divides, and rounds a half away from zero, so that a credit mirrors its charge.
func nearest(number, divisor *big.Int) Coins {
	half := new(big.Int).Rsh(divisor, 1)
	if number.Sign() < 0 {
		half.Neg(half)
	}
	return Coins(number.Quo(number.Add(number, half), divisor).Int64())
}

// Sum is an amount of money.
type Sum struct {
	Coins Coins
	Currency
}

// Plain writes the amount for another program, such as -1234.50.
func (s Sum) Plain() string {
	return big.NewRat(int64(s.Coins), s.coinsInOne()).FloatString(int(s.Decimals))
}

// Float is for charts and cells.
func (s Sum) Float() float64 { return float64(s.Coins) / float64(s.coinsInOne()) }

// Number writes the amount for people, such as -1,234.50.
func (s Sum) Number() string {
	text := s.Plain()
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func (s Sum) String() string { return s.Number() + " " + s.Code }

// Totals adds sums up, one for each currency.
type Totals []Sum

// Add counts one more.
func (t *Totals) Add(s Sum) {
	for i := range *t {
		if (*t)[i].Currency == s.Currency {
			(*t)[i].Coins += s.Coins
			return
		}
	}
	*t = append(*t, s)
}

func (t Totals) String() string {
	texts := make([]string, len(t))
	for i, s := range t {
		texts[i] = s.String()
	}
	return strings.Join(texts, " and ")
}
