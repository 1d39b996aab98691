package deliver

import (
	"time"

	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/ledger/records"
)

// daysBilled is the time that an invoice is for. A month's reaches back to the last month that was invoiced before it,
// and none goes beyond the term of its cost centre.
func daysBilled(s *site.Site, i records.Invoice, issued []records.Invoice) calendar.Span {
	cal := s.Policy.Calendar
	span := cal.Span(i.Quarter)
	if i.Month != "" {
		span.Until = endOfMonth(cal, i.Month)
		for _, other := range issued {
			if other.Quarter == i.Quarter && other.Month != "" && other.Month < i.Month {
				span.From = max(span.From, endOfMonth(cal, other.Month))
			}
		}
	}
	group := s.Group(i.IssuedTo)
	if group == nil {
		return span
	}
	term := calendar.Span{From: calendar.Forever}
	for _, split := range group.Splits {
		if held := split.Span.Clip(span); split.CostCentre == i.CostCentre && held.Length() > 0 {
			term = calendar.Span{From: min(term.From, held.From), Until: max(term.Until, held.Until)}
		}
	}
	if term.Until == 0 { // it pays for itself, or for corrections alone
		return span
	}
	return term
}

func endOfMonth(cal calendar.Calendar, month string) calendar.Time {
	first, _ := time.Parse("2006-01", month)
	return cal.Midnight(first.Year(), first.Month()+1, 1)
}
