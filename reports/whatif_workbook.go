package reports

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"corehours/reports/internal/workbook"
)

// The sheets of a what-if that the charts read.
const (
	whatIfWaits = "Waits"
	whatIfBills = "Bills"
)

// The columns of those sheets that the charts read.
const (
	whatIfWaitColumn   = 3
	whatIfChargeColumn = 4
)

// whatIfCharted is how many groups a chart can show legibly.
const whatIfCharted = 12

// WriteWorkbook writes the comparison: a page with the overall figures and charts, then every group's waits and bills.
func (w WhatIf) WriteWorkbook(to io.Writer) error {
	// Those whom the change touches most come first, and so are in the charts.
	groups := byEffect(w.Groups, func(g WhatIfGroup) WhatIfFigures { return g.MeanWait })
	pools := byEffect(w.Pools, func(p WhatIfPool) WhatIfFigures { return p.Charge })
	book := workbook.New("What if, on "+w.Cluster, "", time.Time{})
	w.summary(book)
	waitsSheet(book, groups)
	w.billsSheet(book, pools)
	return book.Write(to)
}

func byEffect[Row any](rows []Row, figures func(Row) WhatIfFigures) []Row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b Row) int {
		return cmp.Compare(math.Abs(figures(b).Effect()), math.Abs(figures(a).Effect()))
	})
}

// whatIfCells gives the recorded, unchanged and changed values, and the effect as a formula. The first stands in a given column.
func whatIfCells(f WhatIfFigures, per float64, format workbook.Format, column, row int) []workbook.Cell {
	var recorded workbook.Cell
	if f.Recorded != nil {
		recorded = workbook.Number(*f.Recorded / per).As(format)
	}
	positive, _, _ := strings.Cut(string(format), ";")
	signed := workbook.Format(fmt.Sprintf(`"+"%s;"−"%[1]s;"–"`, positive))
	formula := fmt.Sprintf("%s%d-%s%[2]d", workbook.Letter(column+2), row, workbook.Letter(column+1))
	return []workbook.Cell{
		recorded, workbook.Number(f.Unchanged / per).As(format), workbook.Number(f.Changed / per).As(format),
		workbook.Number(f.Effect() / per).As(signed).From(formula).Bold(),
	}
}

func (w WhatIf) summary(book *workbook.Book) {
	page := book.Page("Summary", 36, 16, 16, 16, 16)
	page.Title("What if", workbook.Text("SIMULATED").In(workbook.Warning))
	page.Lead(workbook.Text("What if " + strings.Join(w.Changes, ", and ") + "?"))
	page.Paragraph(workbook.Text("The jobs of " + w.Cluster + " from " + w.Period + ", simulated as the site is and with the change.").In(workbook.Muted))
	page.Gap(6)
	page.Head("Overall", "Recorded", "As it is", "Changed", "Effect")
	for _, m := range w.Overall {
		per, format := 1.0, workbook.Hundredths
		switch m.Unit {
		case WhatIfSeconds:
			m.Name, per, format = m.Name+" (minutes)", 60, workbook.Tenths
		case WhatIfFraction:
			format = "0.0%"
		case WhatIfCount:
			format = workbook.Whole
		}
		page.Row(append([]workbook.Cell{workbook.Text(m.Name)}, whatIfCells(m.WhatIfFigures, per, format, 1, page.Next())...)...)
	}
	page.Gap(8)
	page.Charts(12, whatIfChart("Mean wait in minutes", whatIfWaits, whatIfWaitColumn, len(w.Groups)))
	if len(w.Pools) > 0 {
		page.Charts(12, whatIfChart("Charge in "+w.Quarters, whatIfBills, whatIfChargeColumn, len(w.Pools)))
	}
	page.Heading("How far to trust this")
	for _, note := range w.Trust {
		page.Paragraph(workbook.Text(note))
	}
}

// whatIfChart sets a column of unchanged values beside the next, of changed ones.
func whatIfChart(title, sheet string, column, rows int) workbook.Chart {
	if rows > whatIfCharted {
		title += fmt.Sprintf(": the %d that change most", whatIfCharted)
	}
	first, last := workbook.HeadRow+1, workbook.HeadRow+min(rows, whatIfCharted)
	chart := workbook.Chart{Kind: workbook.Columns, Title: title, Categories: workbook.Cells(sheet, 0, first, last), Format: "#,##0"}
	for i, tone := range []workbook.Tone{workbook.Light, workbook.Accent} {
		chart.Series = append(chart.Series, workbook.Series{
			Name: workbook.Cells(sheet, column+i, workbook.HeadRow, workbook.HeadRow), Values: workbook.Cells(sheet, column+i, first, last), Tone: tone,
		})
	}
	return chart
}

func whatIfColumns(name string, format workbook.Format) (columns []workbook.Column) {
	for _, which := range []string{"recorded", "as it is", "changed"} {
		columns = append(columns, workbook.Column{Name: name + " " + which, Width: 11.5, Format: format})
	}
	return append(columns, workbook.Column{Name: "Effect on " + strings.ToLower(name), Width: 11.5, Format: format})
}

func waitsSheet(book *workbook.Book, groups []WhatIfGroup) {
	table := book.Table(workbook.Layout{
		Name: whatIfWaits, Title: "Waits and preemptions", Note: "Waits are means in minutes. The groups whose wait changes most come first.",
		Columns: slices.Concat([]workbook.Column{{Name: "Group", Width: 22}, {Name: "Jobs", Width: 10, Format: workbook.Whole}},
			whatIfColumns("Wait", workbook.Tenths), whatIfColumns("Preempted", workbook.Whole)),
	})
	for _, g := range groups {
		table.Row(slices.Concat([]workbook.Cell{workbook.Text(g.Group), workbook.Count(g.Jobs)},
			whatIfCells(g.MeanWait, 60, workbook.Tenths, whatIfWaitColumn-1, table.Next()),
			whatIfCells(g.Preemptions, 1, workbook.Whole, whatIfWaitColumn+3, table.Next()))...)
	}
}

func (w WhatIf) billsSheet(book *workbook.Book, pools []WhatIfPool) {
	table := book.Table(workbook.Layout{
		Name: whatIfBills, Title: "Charges and balances", Empty: "Nothing is charged.",
		Note: "Of " + w.Quarters + ". Balances are the books' own, moved by what each simulation charges and allocates differently.",
		Columns: slices.Concat([]workbook.Column{{Name: "Group and pool", Width: 26}, {Name: "Pool", Width: 10}, {Name: "Unit", Width: 12}},
			whatIfColumns("Charge", workbook.Whole), whatIfColumns("Balance", workbook.Whole)),
	})
	for _, p := range pools {
		table.Row(slices.Concat([]workbook.Cell{workbook.Text(p.Group + " (" + p.Pool + ")"), workbook.Text(p.Pool), workbook.Text(p.Unit)},
			whatIfCells(p.Charge, 1, workbook.Whole, whatIfChargeColumn-1, table.Next()),
			whatIfCells(p.Balance, 1, workbook.Whole, whatIfChargeColumn+3, table.Next()))...)
	}
}
