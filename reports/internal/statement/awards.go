package statement

import (
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/words"
	wb "corehours/reports/internal/workbook"
)

// awardsTable shows the awards that have dates of their own, over their whole terms.
func (s *Statement) awardsTable(page *wb.Sheet) {
	if len(s.awards) == 0 {
		return
	}
	page.Heading("Awards")
	page.Head("Award", "Amount", "Used", "Expired", "Left", "First day", "Last day")
	day := func(t calendar.Time) wb.Cell { return wb.Text(words.Date(s.Local(t))).Right() }
	for _, a := range s.awards {
		name := a.Name
		if p := s.pool(a.Pool); p != nil && a.Pool != event.General {
			name += " (" + p.Unit + ")"
		}
		hours := func(amount event.Amount) wb.Cell { return wb.Hours(amount).As(Scale(a.Amount)) }
		page.Row(wb.Text(name), hours(a.Amount), hours(a.Used), hours(a.Expired), hours(a.Remaining()).Bold(),
			day(a.Span.From), day(a.Span.Until-1))
	}
}

// lastingAwards is what is left of the pool's awards that outlast the quarter.
func (s *Statement) lastingAwards(pool event.Pool) (left event.Amount) {
	for _, a := range s.awards {
		if a.Pool == pool && a.Span.Until > s.Span.Until {
			left += a.Remaining()
		}
	}
	return left
}
