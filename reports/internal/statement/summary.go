package statement

import (
	"cmp"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	wb "corehours/reports/internal/workbook"
)

func (s *Statement) summary(b *wb.Book, withJobs bool) {
	page := b.Page("Summary", 23, 12.5, 12.5, 12.5, 12.5, 12.5, 14)
	s.Head(page, s.Name(), "Computing statement")
	page.Lead(wb.Text(s.Headline()).Bold())
	page.Gap(8)
	if len(s.Pools) > 0 {
		s.balanceTable(page)
		s.awardsTable(page)
		page.Gap(10)
		page.Charts(13, s.charts()...)
	}
	if len(s.costs) > 0 {
		s.costTable(page)
	}
	if notes := s.notes(); len(notes) > 0 {
		page.Heading("What the numbers mean")
		for _, n := range notes {
			page.Item(n.label, wb.Text(n.text))
		}
	}
	s.historyTable(page)
	if !withJobs {
		page.Gap(8)
		page.Banner(wb.Text("The list of jobs is left out, since it made this workbook too large to mail. The centre has the whole workbook."))
	}
}

// Scale picks the format for amounts up to some size: large ones need no decimals.
func Scale(largest event.Amount) wb.Format {
	if largest >= 1000*event.Hour {
		return wb.Whole
	}
	return wb.Hundredths
}

func (s *Statement) scale() wb.Format {
	var largest event.Amount
	for _, p := range s.Pools {
		largest = max(largest, p.Allocated, p.Used, p.Adjusted, -p.Adjusted)
	}
	return Scale(largest)
}

// label is a pool's name, with its unit where the table's heading cannot give that.
func (s *Statement) label(pool event.Pool, unit string) string {
	if shared, ok := s.oneUnit(); ok && shared == unit {
		return Label(pool)
	}
	return Label(pool) + ", " + unit
}

func (s *Statement) balanceTable(page *wb.Sheet) {
	corner, outlook := "Pool", "Ran out"
	unit, shared := s.oneUnit()
	if shared {
		corner = "In " + unit
	}
	if s.Running() {
		outlook = "Runs out"
	}
	page.Head(corner, "Allocated", "Used", "Adjusted", "Balance", "Share used", outlook)
	format, first := s.scale(), page.Next()
	var used event.Amount
	for _, p := range s.Pools {
		row := page.Next()
		page.Row(wb.Text(s.label(p.Pool, p.Unit)), wb.Hours(p.Allocated).As(format), wb.Hours(p.Used).As(format), wb.Hours(p.Adjusted).As(format),
			p.BalanceCell("BCD", row, format), p.Share(), s.outlook(p))
		used += p.Used
	}
	if shared && len(s.Pools) > 1 { // one pool's balance is no help to another, so only use has a total
		page.Total(wb.Text("All use"), wb.Cell{}, wb.Hours(used).As(format).From(fmt.Sprintf("SUM(C%d:C%d)", first, page.Next()-1)))
	}
}

// BalanceCell is the balance as a formula, given the letters of the columns for allocated, used and adjusted.
// Red is for an overdraft that needs attention, which an owner's does not.
func (p *Pool) BalanceCell(columns string, row int, format wb.Format) wb.Cell {
	balance := wb.Hours(p.Left()).As(format).From(fmt.Sprintf("%c%d-%c%[2]d+%[4]c%[2]d", columns[0], row, columns[1], columns[2]))
	switch {
	case !p.Limited():
		return balance.As(wb.Dash).In(wb.Muted) // it has nothing to overdraw, but sums of the column still need its value
	case p.Left() < 0 && p.Pool != event.Owner:
		return balance.Bold().In(wb.Alert)
	}
	return balance.Bold()
}

// Share is how much is gone of what was allocated or transferred. So a refund lowers it, and a late charge raises it.
func (p *Pool) Share() wb.Cell {
	given := p.Allocated + p.Transferred
	return wb.Ratio(max(0, given-p.Left()), given).As(wb.Percent)
}

func (s *Statement) outlook(p *Pool) wb.Cell {
	note := func(text string) wb.Cell { return wb.Text(text).Right().In(wb.Muted) }
	switch {
	case !p.Limited():
		return note("no allocation")
	case p.RunsOut == 0 && s.Running():
		return note("not this quarter")
	case p.RunsOut == 0:
		return note("no")
	case p.Left() >= 0:
		return wb.Time(s.Local(p.RunsOut)).As(`"about "` + wb.DayOfYear).Bold().In(wb.Warning)
	case s.Running():
		return wb.Time(s.Local(p.RunsOut)).As(`"ran out "` + wb.DayOfYear)
	}
	return wb.Time(s.Local(p.RunsOut)).As(wb.Date)
}

// charts shows the two pools that matter most: those with funds, and of those the most used.
func (s *Statement) charts() (charts []wb.Chart) {
	pools := slices.DeleteFunc(slices.Clone(s.Pools), func(p *Pool) bool { return !p.Limited() })
	if len(pools) == 0 {
		pools = slices.Clone(s.Pools)
	}
	slices.SortStableFunc(pools, func(a, b *Pool) int { return cmp.Compare(b.Used, a.Used) })
	for i, p := range s.Pools {
		if slices.Contains(pools[:min(2, len(pools))], p) {
			charts = append(charts, s.chart(i))
		}
	}
	return charts
}

// historyTable sets this quarter beside up to five before it.
func (s *Statement) historyTable(page *wb.Sheet) {
	const columns = 6
	shown := slices.DeleteFunc(slices.Clone(s.balances), func(b figures.Balance) bool { return b.Quarter <= s.Quarter-columns })
	if len(shown) == 0 || shown[0].Quarter == s.Quarter {
		return
	}
	first := shown[0].Quarter
	page.Heading("Previous quarters")
	heads := make([]string, 1+columns)
	column := func(q calendar.Quarter) int { return columns - int(s.Quarter-q) }
	for q := first; q <= s.Quarter; q++ {
		heads[column(q)] = q.String()
	}
	page.Head(heads...)
	slices.SortStableFunc(shown, func(a, b figures.Balance) int {
		return cmp.Or(ComparePools(a.Pool, b.Pool), cmp.Compare(a.Unit, b.Unit))
	})
	format := Scale(slices.MaxFunc(shown, func(a, b figures.Balance) int { return cmp.Compare(a.Used, b.Used) }).Used)
	for len(shown) > 0 {
		pool, unit, limited := shown[0].Pool, shown[0].Unit, false
		used, left := make([]wb.Cell, 1+columns), make([]wb.Cell, 1+columns)
		for ; len(shown) > 0 && shown[0].Pool == pool && shown[0].Unit == unit; shown = shown[1:] {
			b := shown[0]
			used[column(b.Quarter)], left[column(b.Quarter)] = wb.Hours(b.Used).As(format), wb.Hours(b.Left()).As(format).In(wb.Muted)
			limited = limited || b.Allocated != 0
		}
		if used[0] = wb.Text(fmt.Sprintf("Used, %s", pool)); s.label(pool, unit) != Label(pool) {
			used[0] = wb.Text(fmt.Sprintf("Used, %s (%s)", pool, unit))
		}
		if page.Row(used...); limited {
			left[0] = wb.Text("    balance").In(wb.Muted)
			page.Row(left...)
		}
	}
}
