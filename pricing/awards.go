package pricing

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// pot is one balance.
type pot struct {
	quarter calendar.Quarter
	group   string
	pool    event.Pool
}

func potOf(a event.Allotment) pot { return pot{a.Quarter, a.Group, a.Pool} }

func (p pot) allot(kind event.Kind, amount event.Amount) event.Allotment {
	return event.Allotment{Kind: kind, Quarter: p.quarter, Group: p.group, Pool: p.pool, Amount: amount}
}

func sumByPot(all []event.Allotment) map[pot]event.Amount {
	sums := map[pot]event.Amount{}
	for _, a := range all {
		sums[potOf(a)] += a.Amount
	}
	return sums
}

// award is a dated award as use draws on it.
type award struct {
	event.AwardState
	drawn map[calendar.Quarter]event.Amount
}

// datedAwards returns each group's, those that end first at the front.
func (p *Pricer) datedAwards() map[string][]*award {
	byGroup := map[string][]*award{}
	for _, g := range p.policy.Groups {
		for _, a := range g.Awards {
			if a.Quarter == 0 {
				state := event.AwardState{Group: g.Name, Name: a.Name, Pool: a.Pool, Span: a.Span, Amount: a.Amount}
				byGroup[g.Name] = append(byGroup[g.Name], &award{state, map[calendar.Quarter]event.Amount{}})
			}
		}
		slices.SortStableFunc(byGroup[g.Name], func(a, b *award) int {
			return cmp.Or(cmp.Compare(a.Span.Until, b.Span.Until), cmp.Compare(a.Span.From, b.Span.From), cmp.Compare(a.Name, b.Name))
		})
	}
	return byGroup
}

// draw sets use against whatever covers its time and ends first, and adds what follows for the dated awards to the quarters' own allotments.
func (p *Pricer) draw(period event.Period, own []event.Allotment, last calendar.Quarter) event.Due {
	due := event.Due{Allotments: own, Uncovered: make([]event.Amount, len(period.Use))}
	left := sumByPot(slices.Concat(own, period.ByHand))
	awards := p.datedAwards()
	for i, use := range period.Use {
		quarterEnd := p.policy.Calendar.Span(use.Quarter).Until
		mine := awards[use.Group]
		outlast, _ := slices.BinarySearchFunc(mine, quarterEnd+1, func(a *award, t calendar.Time) int { return cmp.Compare(a.Span.Until, t) })
		rest := drawOn(mine[:outlast], use, use.Amount)
		from := pot{use.Quarter, use.Group, use.Pool}
		taken := max(0, min(rest, left[from]))
		left[from] -= taken
		due.Uncovered[i] = drawOn(mine[outlast:], use, rest-taken)
	}
	for _, g := range p.policy.Groups {
		for _, a := range awards[g.Name] {
			due.Allotments = append(due.Allotments, p.follow(a, period, last)...)
			due.Awards = append(due.Awards, a.AwardState)
		}
	}
	// What a closed quarter handed on stays, since later changes to it come as corrections.
	for _, opened := range period.Opened {
		if slices.Contains(period.Closed, opened.Quarter-1) {
			due.Allotments = append(due.Allotments, opened)
		}
	}
	return due
}

// drawOn returns what the awards leave uncovered.
func drawOn(awards []*award, use event.Use, amount event.Amount) event.Amount {
	for _, a := range awards {
		if a.Pool == use.Pool && a.Span.Holds(use.Span.From) {
			taken := max(0, min(amount, a.Remaining()))
			a.Used += taken
			a.drawn[use.Quarter] += taken
			amount -= taken
		}
	}
	return amount
}

// follow allots a dated award whole, hands what is left from quarter to quarter, and lets it expire.
func (p *Pricer) follow(a *award, period event.Period, last calendar.Quarter) []event.Allotment {
	cal := p.policy.Calendar
	begins, ends := cal.Quarter(a.Span.From), cal.Quarter(a.Span.Until-1)
	due := []event.Allotment{pot{begins, a.Group, a.Pool}.allot(event.KindAward, a.Amount)}
	left := a.Amount
	for q := begins; q < ends && (q < last || q == period.Closing); q++ {
		left -= a.drawn[q]
		if !slices.Contains(period.Closed, q) {
			due = append(due, pot{q + 1, a.Group, a.Pool}.allot(event.KindAwardLeft, left))
		}
	}
	if period.Reached >= a.Span.Until {
		a.Expired = a.Remaining()
		due = append(due, pot{ends, a.Group, a.Pool}.allot(event.KindExpiry, -a.Expired))
	}
	return due
}

// AwardDates returns the moments at which a dated award begins or ends.
func (p *Pricer) AwardDates() (dates []calendar.Time) {
	for _, g := range p.policy.Groups {
		for _, a := range g.Awards {
			if a.Quarter == 0 {
				dates = append(dates, a.Span.From, a.Span.Until)
			}
		}
	}
	return dates
}
