package statement

import (
	"fmt"

	"corehours/internal/event"
	wb "corehours/reports/internal/workbook"
)

const dailyName = "Daily"

// The columns that each pool has on the daily sheet, as far as they apply to it.
const (
	ofDay = iota
	soFar
	allocation
	projected
)

func (s *Statement) dailyColumns(p *Pool) int {
	switch {
	case p.perDay > 0:
		return projected + 1
	case p.Limited():
		return allocation + 1
	}
	return soFar + 1
}

// firstColumn is that of pool i.
func (s *Statement) firstColumn(i int) int {
	first := 1
	for _, before := range s.Pools[:i] {
		first += s.dailyColumns(before)
	}
	return first
}

// chart shows the use of pool i against its allocation.
func (s *Statement) chart(i int) wb.Chart {
	p, first := s.Pools[i], s.firstColumn(i)
	cells := func(column int) string { return wb.Cells(dailyName, column, wb.HeadRow+1, wb.HeadRow+len(s.Days)) }
	c := wb.Chart{Kind: wb.DailyLines, Title: Label(p.Pool) + ", " + p.Unit, Categories: cells(0), Format: "#,##0"}
	if max(p.Used, p.Funds()) < 10*event.Hour {
		c.Format = "General"
	}
	looks := []wb.Series{soFar: {Tone: wb.Accent}, allocation: {Tone: wb.Warning}, projected: {Tone: wb.Accent, Dashed: true}}
	for column := soFar; column < s.dailyColumns(p); column++ {
		series := looks[column]
		series.Name, series.Values = wb.Cells(dailyName, first+column, wb.HeadRow, wb.HeadRow), cells(first+column)
		c.Series = append(c.Series, series)
	}
	return c
}

func (s *Statement) dailySheet(b *wb.Book) {
	if len(s.Pools) == 0 {
		return
	}
	layout := wb.Layout{
		Name: dailyName, Title: "Use by day", Columns: []wb.Column{{Name: "Day", Width: 10, Format: wb.DayOfYear}},
		Note: "The figures behind the charts. A job's charge is spread evenly over the time that it ran.",
	}
	format := s.scale()
	for _, p := range s.Pools {
		for column, name := range []string{"That day", "Used so far", "Allocation", "At this rate"}[:s.dailyColumns(p)] {
			if column == allocation && p.Adjusted != 0 {
				name = "Adjusted allocation"
			}
			if len(s.Pools) > 1 {
				name = fmt.Sprintf("%s (%s)", name, p.Pool)
			}
			layout.Columns = append(layout.Columns, wb.Column{Name: name, Width: 12, Format: format, Sum: column == ofDay})
		}
	}
	t, sums := b.Table(layout), make([]event.Amount, len(s.Pools))
	for d, day := range s.Days {
		row := []wb.Cell{wb.Time(s.Local(day.From))}
		for i, p := range s.Pools {
			cells := make([]wb.Cell, projected+1)
			if sums[i] += p.daily[d]; day.From < s.Reach || p.daily[d] != 0 || !s.Running() {
				cells[ofDay], cells[soFar] = wb.Hours(p.daily[d]), wb.Hours(sums[i])
			}
			if cells[allocation] = wb.Hours(p.Funds()).In(wb.Muted); day.Until >= s.Reach {
				cells[projected] = wb.Hours(p.Used + event.Amount(p.perDay*float64(day.Until.Sub(s.Reach))/86400)).In(wb.Muted)
			}
			row = append(row, cells[:s.dailyColumns(p)]...)
		}
		t.Row(row...)
	}
}
