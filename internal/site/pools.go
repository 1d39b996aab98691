package site

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/pricing"
)

func (c *checker) pools(sections []poolSection) {
	// An entry with a unit makes its pool, wherever it stands.
	for i, s := range sections {
		name := event.Pool(strings.ToLower(c.need(place("pool").item(i).key("name"), s.Name, `"general"`)))
		if _, unknown := c.site.Pool(string(name)); unknown != nil && s.Unit.text != "" {
			c.site.Policy.Pools = append(c.site.Policy.Pools, pricing.Pool{Name: name, Unit: s.Unit.text})
		}
	}
	var pools []pricing.Pool
	for i, s := range sections {
		at := place("pool").item(i)
		pool := c.pool(at, s)
		for j, other := range pools {
			if other.Name != pool.Name || other.Span.Clip(pool.Span).Length() == 0 {
				continue
			}
			line := c.line(place("pool").item(j))
			if sameWords(other.Groups, pool.Groups) {
				c.fail(at, fmt.Errorf("pool %q already has terms for this time on line %d; merge them, or date them with from and until", pool.Name, line))
			} else if len(other.Groups) == 0 && other.Priced && other.Span.Clip(pool.Span) == pool.Span {
				c.fail(at, fmt.Errorf("these terms never apply, since those on line %d are for all groups and come first; move these above them", line))
			}
		}
		pools = append(pools, pool)
	}
	c.site.Policy.Pools = pools
}

func sameWords(a, b []string) bool {
	plain := func(words []string) []string {
		return slices.Compact(slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(words, "\n")), "\n")))
	}
	return slices.Equal(plain(a), plain(b))
}

func (c *checker) pool(at place, s poolSection) pricing.Pool {
	pool := pricing.Pool{
		Name:           parsed(c, at.key("name"), s.Name, c.site.Pool),
		Span:           c.span(at, s.dateKeys),
		Groups:         c.globs(at.key("groups"), s.Groups),
		Unit:           s.Unit.text,
		Priced:         s.Price.text != "",
		PriceMicros:    parsed(c, at.key("price"), s.Price, parseMicros),
		Overage:        parsed(c, at.key("bill"), s.Bill, parseBill),
		YearlyCost:     parsed(c, at.key("yearly_cost"), s.YearlyCost, parseMicros),
		CarryOver:      c.flag(at.key("carry_over"), s.CarryOver),
		CarryOverCap:   parsed(c, at.key("carry_over_cap"), s.CarryOverCap, ParseHours),
		CreditDowntime: c.flag(at.key("credit_downtime"), s.CreditDowntime),
	}
	if unit := c.site.Policy.Unit(pool.Name); pool.Unit != "" && pool.Unit != unit {
		c.fail(at.key("unit"), fmt.Errorf("pool %q counts %s; leave unit out, or give the pool another name", pool.Name, unit))
	}
	if (pool.Priced || pool.YearlyCost > 0) && c.site.Policy.Currency.Code == "" {
		c.fail(at.key("price"), errors.New(`a price needs a currency; add a line such as currency = "EUR" at the top of the file`))
	}
	if s.Bill.text != "" && !pool.Priced {
		c.need(at.key("price"), s.Price, "0.10")
	}
	if s.CarryOverCap.text != "" && (!pool.CarryOver || pool.CarryOverCap == 0) {
		c.fail(at.key("carry_over_cap"), errors.New("carry_over_cap must be above 0, and needs carry_over = true"))
	}
	if pool.CreditDowntime && (pool.Name != event.Owner || len(pool.Groups) > 0) {
		c.fail(at.key("credit_downtime"), errors.New(`downtime is credited to owners; move this key to the pool named "owner", without groups`))
	}
	return pool
}

func parseBill(text string) (overage bool, err error) {
	if text = strings.ToLower(text); text != "use" && text != "overage" {
		return false, fmt.Errorf(`bill is "use" or "overage", not %q`, text)
	}
	return text == "overage", nil
}
