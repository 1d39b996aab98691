package workbook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"
)

// Column is one column of a table.
type Column struct {
	Name   string
	Width  float64 // in characters
	Format Format  // empty for text
	Sum    bool
	Wrap   bool
}

// Fit returns a width for a column of names: enough for each row's, within reason.
func Fit[T any](least float64, rows []T, name func(T) string) float64 {
	const most = 60
	for _, row := range rows {
		least = max(least, float64(runewidth.StringWidth(name(row))+2))
	}
	return min(least, most)
}

// Layout describes a sheet that holds one table, with frozen headings and filters.
type Layout struct {
	Name    string // of the sheet
	Title   string // without one the headings are the first row, as other programs expect
	Note    string
	Empty   string // stands in place of the rows, if there are none
	Columns []Column
	SumBy   string // the column whose values each get a total of their own, as pools do; empty for one total
	PrintTo string // the last column that is printed, where all would be too small to read
	MaxRows int    // on one sheet; zero for as many as fit
}

func (l Layout) column(name string) int {
	return slices.IndexFunc(l.Columns, func(c Column) bool { return name != "" && c.Name == name })
}

// HeadRow is the row of the headings in a table that has a title.
const HeadRow = 3

// Table is a table that is written row by row. It continues on further sheets as needed.
type Table struct {
	book   *Book
	layout Layout
	sumBy  int
	part   int

	sheet *Sheet
	head  int
	sums  map[string][]Cell // on this sheet, by the text of the sumBy column
}

// Table starts a table on a new sheet. It ends when the next sheet starts.
func (b *Book) Table(layout Layout) *Table {
	const roomForTotals = 576
	layout.MaxRows = cmp.Or(layout.MaxRows, excelize.TotalRows-roomForTotals)
	t := &Table{book: b, layout: layout, sumBy: layout.column(layout.SumBy)}
	t.start()
	return t
}

// dress gives a cell the look of its column.
func (t *Table) dress(i int, c Cell) Cell {
	columns := t.layout.Columns
	switch {
	case columns[i].Format != "":
		c.style.align, c.style.format = right, cmp.Or(c.style.format, columns[i].Format)
	case i > 0 && (columns[i-1].Format != "" || columns[i-1].Wrap):
		c.style.align = indented
	}
	c.style.wrap = columns[i].Wrap
	return c
}

func (t *Table) start() {
	l := t.layout
	if t.part++; t.part > 1 {
		l.Name, l.Title = fmt.Sprintf("%s %d", l.Name, t.part), l.Title+", continued"
	}
	widths, heads, width, height := make([]float64, len(l.Columns)), make([]Cell, len(l.Columns)), 0.0, 0.0
	for i, c := range l.Columns {
		widths[i], width = c.Width, width+c.Width
		heads[i] = t.dress(i, Text(c.Name).Bold())
		heads[i].style.format, heads[i].style.role = "", filterHead
		height = max(height, heads[i].height(c.Width+1)+filterButton)
	}
	page := &excelize.PageLayoutOptions{Orientation: new("portrait"), FitToWidth: new(1), FitToHeight: new(0)}
	if width > 105 {
		page.Orientation = new("landscape")
	}
	s := t.book.sheet(l.Name, widths, page, t.layout.Title != "")
	t.sheet, t.head, t.sums, s.onEnd = s, 1, map[string][]Cell{}, t.end
	if t.layout.Title != "" {
		t.head = HeadRow
	}
	if t.book.err != nil {
		return
	}
	corner := fmt.Sprintf("B%d", t.head+1)
	t.book.check(s.stream.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: t.head, TopLeftCell: corner, ActivePane: "bottomRight"}))
	if t.head == HeadRow {
		s.Title(l.Title, Cell{})
		s.Paragraph(Text(l.Note).In(Muted))
	}
	s.write(filterHead, height, heads)
}

// Row adds a row. It may change the cells.
func (t *Table) Row(cells ...Cell) {
	if t.sheet.row-t.head == t.layout.MaxRows {
		t.start()
	}
	key := ""
	if t.sumBy >= 0 {
		key = cells[t.sumBy].text
	}
	sums := t.sums[key]
	if sums == nil {
		sums = make([]Cell, len(t.layout.Columns))
		t.sums[key] = sums
	}
	height := 0.0
	for i := range cells {
		column := &t.layout.Columns[i]
		if cells[i] = t.dress(i, cells[i]); column.Wrap {
			height = max(height, cells[i].height(column.Width)+2)
		}
		if column.Sum && cells[i].scale != 0 {
			sums[i] = Parts(sums[i].exact+cells[i].exact, cells[i].scale)
		}
	}
	t.sheet.write(line, height, cells)
}

// Next is the number of the row that is written next, for formulas.
func (t *Table) Next() int { return t.sheet.Next() }

func (t *Table) end() {
	s, f, columns := t.sheet, t.book.file, t.layout.Columns
	first, last := t.head+1, s.row
	t.book.check(f.SetDefinedName(&excelize.DefinedName{
		Name: "_xlnm.Print_Titles", RefersTo: fmt.Sprintf("'%s'!$%d:$%[2]d", s.name, t.head), Scope: s.name,
	}))
	if i := t.layout.column(t.layout.PrintTo); i >= 0 {
		area := fmt.Sprintf("'%s'!$A$1:$%s$%d", s.name, Letter(i), last+2+len(t.sums))
		t.book.check(f.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Area", RefersTo: area, Scope: s.name}))
	}
	if last < first {
		s.Gap(4)
		s.Paragraph(Text(t.layout.Empty))
		return
	}
	area := fmt.Sprintf("A%d:%s%d", t.head, Letter(len(columns)-1), last)
	t.book.check(f.AutoFilter(s.name, area, nil))
	t.book.check(f.AddIgnoredErrors(s.name, area, excelize.IgnoredErrorsNumberStoredAsText)) // job ids are text
	if !slices.ContainsFunc(columns, func(c Column) bool { return c.Sum }) {
		return
	}
	s.Gap(3) // Excel would sort and filter a total that touched the table
	span := func(i int) string { return fmt.Sprintf("%s%d:%[1]s%[3]d", Letter(i), first, last) }
	for _, key := range slices.Sorted(maps.Keys(t.sums)) {
		cells := t.sums[key]
		for i, c := range columns {
			switch {
			case i == t.sumBy:
				cells[i] = Text(key)
			case i == 0:
				cells[i] = Text("Total")
			case c.Sum && t.sumBy >= 0:
				cells[i] = Number(cells[i].number).From(fmt.Sprintf(`SUMIF(%s,"=%s",%s)`, span(t.sumBy), literal.Replace(key), span(i)))
			case c.Sum:
				cells[i] = Number(cells[i].number).From("SUM(" + span(i) + ")")
			}
			cells[i] = t.dress(i, cells[i])
		}
		s.write(total, 19, cells)
	}
}

// literal keeps text from being read as a pattern, inside a formula's quotes.
var literal = strings.NewReplacer(`"`, `""`, "~", "~~", "*", "~*", "?", "~?")
