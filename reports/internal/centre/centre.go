// Package centre lays out the workbook for the centre's staff: all groups, utilisation, findings, data quality and finance.
package centre

import (
	"cmp"
	"fmt"
	"slices"

	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/reports/internal/period"
	"corehours/reports/internal/statement"
	wb "corehours/reports/internal/workbook"
)

// Report is the centre's view of a quarter.
type Report struct {
	*period.Period
	Figures    *figures.Quarter
	Statements []*statement.Statement
	Checks     []figures.Check
}

// Book lays out the workbook.
func (r Report) Book() *wb.Book {
	b := r.NewBook(cmp.Or(r.Centre, "All groups"))
	r.summary(b)
	r.groupsSheet(b)
	r.utilisationSheet(b)
	r.findingsSheet(b)
	r.qualitySheet(b)
	r.financeSheet(b)
	return b
}

func (r Report) groupsSheet(b *wb.Book) {
	amount := func(name string) wb.Column { return wb.Column{Name: name, Width: 13, Format: r.scale(), Sum: true} }
	last := "Ran out"
	if r.Running() {
		last = "Runs out"
	}
	t := b.Table(wb.Layout{
		Name: "Groups", Title: "All groups and pools", SumBy: "Pool", Empty: "No group has a balance in this quarter.",
		Note: "Balance = allocated − used + adjusted, as in the balances view. Red marks an overdrawn allocation; an owner may overdraw by design.",
		Columns: []wb.Column{
			{Name: "Group", Width: r.groupWidth()}, {Name: "Pool", Width: r.poolWidth()},
			amount("Allocated"), amount("Used"), amount("Adjusted"), amount("Balance"),
			{Name: "Share used", Width: 8, Format: wb.Percent}, {Name: last, Width: 12, Format: wb.Date}, {Name: "Unit", Width: 12},
		},
	})
	for _, s := range r.Statements {
		for _, p := range s.Pools {
			var runsOut wb.Cell
			if p.RunsOut != 0 {
				runsOut = wb.Time(r.Local(p.RunsOut))
			}
			t.Row(wb.Text(s.Name()), wb.Text(p.Pool), wb.Hours(p.Allocated), wb.Hours(p.Used), wb.Hours(p.Adjusted), p.BalanceCell("CDE", t.Next(), wb.Hundredths), p.Share(), runsOut, wb.Text(p.Unit))
		}
	}
}

func (r Report) groupWidth() float64 { return wb.Fit(20, r.Statements, (*statement.Statement).Name) }

func (r Report) poolWidth() float64 {
	return wb.Fit(11, r.Figures.Pools, func(p event.PoolTerms) string { return string(p.Pool) })
}

func (r Report) scale() wb.Format {
	var largest event.Amount
	for _, b := range r.Figures.Balances {
		largest = max(largest, b.Allocated, b.Used)
	}
	return statement.Scale(largest)
}

func (r Report) findingsSheet(b *wb.Book) {
	const most = 100
	advice := slices.SortedStableFunc(slices.Values(r.Figures.Advice), func(a, b figures.Advice) int { return cmp.Compare(b.AtStake, a.AtStake) })
	note := "The largest first. A user's jobs of one name share a line. Groups see their own lines, except those marked for staff."
	if len(advice) > most {
		note += fmt.Sprintf(" These are the first %d of %s and all about nodes or runaway jobs; the findings view has every job.", most, words.Count(len(advice), "line"))
	}
	t := b.Table(wb.Layout{
		Name: "Findings", Title: "The largest findings", Note: note, Empty: "No job showed measured waste.",
		Columns: slices.Insert(statement.AdviceColumns(), 2, wb.Column{Name: "Group", Width: 14, Wrap: true}),
	})
	for i, a := range advice {
		if i >= most && a.JobID != "" && a.Kind != "runaway" {
			continue
		}
		row := statement.AdviceRow(r.Period, a)
		if a.StaffOnly {
			row[0] = wb.Text(statement.Problem(a.Kind) + " (staff)").Bold()
		}
		t.Row(slices.Insert(row, 2, wb.Text(a.Group))...)
	}
}

func (r Report) qualitySheet(b *wb.Book) {
	t := b.Table(wb.Layout{
		Name: "Data quality", Title: "Data quality", Note: "What could make this quarter's figures wrong or incomplete. A dash means that nothing was found.",
		Columns: []wb.Column{
			{Name: "Check", Width: 36}, {Name: "Found", Width: 9, Format: wb.Whole}, {Name: "Effect", Width: 46, Wrap: true}, {Name: "What to do", Width: 46, Wrap: true},
		},
	})
	for _, c := range r.Checks {
		if c.Count == 0 {
			t.Row(wb.Text(c.Name).In(wb.Muted), wb.Count(c.Count).In(wb.Muted))
		} else {
			t.Row(wb.Text(c.Name).Bold(), wb.Count(c.Count).Bold().In(wb.Alert), wb.Text(c.Effect), wb.Text(c.Remedy))
		}
	}
}

// financeSheet is bare, for import: one row of headings, and no title or total. A site without prices gets the units alone.
func (r Report) financeSheet(b *wb.Book) {
	t := b.Table(wb.Layout{Name: "Finance", Columns: []wb.Column{
		{Name: "quarter", Width: 10}, {Name: "quarter_of_use", Width: 16}, {Name: "group_name", Width: r.groupWidth()}, {Name: "pool", Width: r.poolWidth()},
		{Name: "cost_centre", Width: wb.Fit(22, r.Figures.Costs, func(c figures.Cost) string { return c.CostCentre })},
		{Name: "percent", Width: 10, Format: "0.00"}, {Name: "units", Width: 14, Format: "0.0000"}, {Name: "unit", Width: 13},
		{Name: "price", Width: 10, Format: "0.00####"}, {Name: "cost", Width: 13, Format: "0.00"}, {Name: "currency", Width: 12}, {Name: "status", Width: 9},
	}})
	quarter, status := wb.Text(r.Quarter.String()), wb.Text("final")
	if r.Draft() {
		status = wb.Text("draft")
	}
	for _, c := range r.Figures.Costs {
		t.Row(quarter, wb.Text(c.Quarter.String()), wb.Text(c.Group), wb.Text(c.Pool), wb.Text(c.CostCentre), wb.Number(c.Percent), wb.Number(c.Units), wb.Text(c.Unit),
			wb.Parts(c.Micros, 1e6), wb.Number(c.Money().Float()).As(wb.Decimals(int(c.Decimals))[4:]), wb.Text(c.Code), status)
	}
	if len(r.Figures.Costs) > 0 {
		return
	}
	for _, s := range r.Statements {
		for _, p := range s.Pools {
			if units := s.NetUse(p); units != 0 {
				t.Row(quarter, quarter, wb.Text(s.Group), wb.Text(p.Pool), wb.Cell{}, wb.Number(100), wb.Hours(units), wb.Text(p.Unit), wb.Cell{}, wb.Cell{}, wb.Cell{}, status)
			}
		}
	}
}
