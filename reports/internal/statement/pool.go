package statement

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
)

// Pool is where the group stands in one pool.
type Pool struct {
	figures.Balance
	terms event.PoolTerms
	price event.Price // the group's last in the quarter
	daily []event.Amount

	// For a pool with funds, on the present trend. RunsOut is zero if they last the quarter.
	RunsOut calendar.Time
	perDay  float64
}

// priced reports whether use costs money.
func (p *Pool) priced() bool { return p.price.Micros > 0 }

// Label names a pool for a reader, with the word that the other sheets use.
func Label(pool event.Pool) string {
	switch pool {
	case event.Owner:
		return "Your nodes (owner)"
	case event.General:
		return "Shared nodes (general)"
	case event.Guest:
		return "Others' nodes (guest)"
	}
	return string(pool)
}

// ComparePools puts the usual pools first.
func ComparePools(a, b event.Pool) int {
	rank := func(p event.Pool) int { return -slices.Index([]event.Pool{event.Guest, event.General, event.Owner}, p) }
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b))
}

func (s *Statement) pool(name event.Pool) *Pool {
	if i := slices.IndexFunc(s.Pools, func(p *Pool) bool { return p.Pool == name }); i >= 0 {
		return s.Pools[i]
	}
	return nil
}

func (s *Statement) gatherPools(all []event.PoolTerms, prices []event.Price) {
	terms := map[event.Pool]event.PoolTerms{}
	for _, t := range all {
		terms[t.Pool] = t
	}
	add := func(b figures.Balance) {
		if b.Quarter == s.Quarter && s.pool(b.Pool) == nil {
			s.Pools = append(s.Pools, &Pool{Balance: b, terms: terms[b.Pool], daily: make([]event.Amount, len(s.Days))})
		}
	}
	for _, b := range s.balances {
		add(b)
	}
	// A pool in which jobs run free has no balance.
	for _, u := range s.users {
		add(figures.Balance{Quarter: s.Quarter, Group: s.Group, Pool: u.Pool, Unit: terms[u.Pool].Unit})
	}
	for _, d := range s.days {
		s.pool(d.Pool).daily[d.Day] += d.Amount
	}
	slices.SortFunc(s.Pools, func(a, b *Pool) int { return ComparePools(a.Pool, b.Pool) })
	for _, p := range s.Pools {
		p.price = event.PriceAt(prices, p.Pool, s.Days[len(s.Days)-1].From, s.Group)
		if p.Limited() {
			s.project(p)
		}
	}
}

// trendDays is how far back the present rate of use is taken from.
const trendDays = 28

// project finds the day on which a pool ran out, or will.
func (s *Statement) project(p *Pool) {
	var sum, recent event.Amount
	var seen calendar.Seconds
	for i, day := range s.Days {
		if sum += p.daily[i]; sum > p.Funds() && p.RunsOut == 0 {
			p.RunsOut = day.From
		}
		if day.From < s.Reach && s.Reach.Sub(day.From) <= trendDays*86400 {
			recent, seen = recent+p.daily[i], seen+day.Clip(calendar.Span{From: s.Start, Until: s.Reach}).Length()
		}
	}
	if !s.Running() || seen < 86400 { // less than a day shows no trend
		return
	}
	p.perDay = float64(recent) / float64(seen) * 86400
	if left := float64(p.Left()); p.RunsOut == 0 && left < p.perDay*float64(s.Span.Until.Sub(s.Reach))/86400 {
		p.RunsOut = s.Reach.Add(calendar.Seconds(left / p.perDay * 86400))
	}
}

// oneUnit returns the unit of all the pools, if they share one.
func (s *Statement) oneUnit() (string, bool) {
	if len(s.Pools) == 0 {
		return "core-hours", true
	}
	return s.Pools[0].Unit, !slices.ContainsFunc(s.Pools, func(p *Pool) bool { return p.Unit != s.Pools[0].Unit })
}
