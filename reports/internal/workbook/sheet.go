package workbook

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"
)

// Sheet is a sheet that is written row by row.
type Sheet struct {
	book   *Book
	name   string
	stream *excelize.StreamWriter
	widths []float64
	row    int // the last written
	onEnd  func()

	cells  []excelize.Cell // reused from row to row
	values []any
	last   []styled // by column: most rows look like the one above
}

type styled struct {
	style style
	id    int
}

const rowHeight = 17 // points

// Page starts a sheet that prints as one upright page. The widths are those of its columns, in characters; about 100 fill the page.
func (b *Book) Page(name string, widths ...float64) *Sheet {
	return b.sheet(name, widths, &excelize.PageLayoutOptions{Orientation: new("portrait"), FitToWidth: new(1), FitToHeight: new(1)}, true)
}

func (b *Book) sheet(name string, widths []float64, layout *excelize.PageLayoutOptions, dressed bool) *Sheet {
	b.endSheet()
	f := b.file
	if b.sheets++; b.sheets == 1 {
		b.check(f.SetSheetName("Sheet1", name))
	} else {
		_, err := f.NewSheet(name)
		b.check(err)
	}
	// All this must precede the stream, which writes the head of the sheet at once.
	footer := strings.ReplaceAll(fmt.Sprintf("%.110s", Clean(b.footer)), "&", "&&")
	b.check(f.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true), DefaultRowHeight: new(float64(rowHeight)), CustomHeight: new(true)}))
	b.check(f.SetSheetView(name, 0, &excelize.ViewOptions{ShowGridLines: new(!dressed)}))
	b.check(f.SetPageLayout(name, layout))
	b.check(f.SetPageMargins(name, &excelize.PageLayoutMarginsOptions{
		Left: new(0.55), Right: new(0.55), Top: new(0.55), Bottom: new(0.7), Header: new(0.3), Footer: new(0.35), Horizontally: new(true),
	}))
	b.check(f.SetHeaderFooter(name, &excelize.HeaderFooterOptions{OddFooter: `&L&8&"Calibri,Regular"` + footer + `&R&8&"Calibri,Regular"&A, page &P`}))
	s := &Sheet{book: b, name: name, widths: widths, cells: make([]excelize.Cell, len(widths)), values: make([]any, len(widths)), last: make([]styled, len(widths))}
	for i, width := range widths {
		b.check(f.SetColWidth(name, Letter(i), Letter(i), width))
	}
	var err error
	s.stream, err = f.NewStreamWriter(name)
	b.check(err)
	b.open = s
	return s
}

func (b *Book) endSheet() {
	if s := b.open; s != nil && b.err == nil {
		if s.onEnd != nil {
			s.onEnd()
		}
		b.check(s.stream.Flush())
	}
	b.open = nil
}

// Letter names a column, counted from 0.
func Letter(column int) string {
	name, _ := excelize.ColumnNumberToName(column + 1)
	return name
}

// Cells names a range of one column for a chart. Rows count from 1, and columns from 0.
func Cells(sheet string, column, firstRow, lastRow int) string {
	return fmt.Sprintf("'%s'!$%s$%d:$%[2]s$%[4]d", strings.ReplaceAll(sheet, "'", "''"), Letter(column), firstRow, lastRow)
}

// Next is the number of the row that is written next, for formulas.
func (s *Sheet) Next() int { return s.row + 1 }

// write adds a row, in which every cell has the role. A height of zero is the usual one.
func (s *Sheet) write(r role, height float64, cells []Cell) {
	if s.row++; s.book.err != nil {
		return
	}
	for i := range s.widths {
		var c Cell
		if i < len(cells) {
			c = cells[i]
		}
		if c.style.role == plain {
			c.style.role = r
		}
		if s.values[i] = nil; c.kind == empty && (c.style.role == plain || c.style.role == prose) {
			continue
		}
		if s.last[i].style != c.style || s.last[i].id == 0 {
			s.last[i] = styled{c.style, s.book.styleID(c.style)}
		}
		s.cells[i] = excelize.Cell{StyleID: s.last[i].id, Formula: c.formula}
		switch s.values[i] = &s.cells[i]; {
		case c.kind == text:
			s.cells[i].Value = c.text
		case c.kind == number && c.number == math.Trunc(c.number) && math.Abs(c.number) < 1e15:
			s.cells[i].Value = int64(c.number) // which excelize writes more quickly
		case c.kind == number:
			s.cells[i].Value = c.number
		}
	}
	s.book.check(s.stream.SetRow("A"+strconv.Itoa(s.row), s.values, excelize.RowOpts{Height: min(height, excelize.MaxRowHeight)}))
}

// merge joins the cells of the last row from one column to another.
func (s *Sheet) merge(first, last int) {
	if s.book.err == nil && last > first {
		s.book.check(s.stream.MergeCell(Letter(first)+strconv.Itoa(s.row), Letter(last)+strconv.Itoa(s.row)))
	}
}

func (s *Sheet) width(first, last int) (sum float64) {
	for _, w := range s.widths[first : last+1] {
		sum += w
	}
	return sum
}

// height is what a cell's text needs when wrapped. Spreadsheets do not fit the rows of merged cells, and previews fit none.
func (c Cell) height(width float64) float64 {
	size := c.style.fontSize()
	// A column's unit is the width of a digit at 11 points; the letters of prose are narrower.
	room := (width - 1.5) * 11 / size * 1.1
	if c.style.bold {
		room *= 0.96
	}
	lines, used := 1.0, -1.0
	for word := range strings.FieldsSeq(c.text) {
		n := float64(runewidth.StringWidth(word))
		if used >= 0 && used+1+n > room {
			lines, used = lines+1, -1
		}
		for used += 1 + n; used > room; used -= room {
			lines++
		}
	}
	return max(rowHeight, math.Ceil(lines*size*1.28+4))
}

// Title writes the sheet's title. A mark, such as DRAFT, stands at the right.
func (s *Sheet) Title(name string, mark Cell) {
	cells := make([]Cell, len(s.widths))
	cells[0] = Text(name).In(Accent)
	if mark.kind != empty {
		cells[len(cells)-1] = mark.Right()
	}
	for i := range cells {
		if cells[i].kind != empty {
			cells[i].style.role = title
		}
	}
	last := len(cells) - 1
	if mark.kind != empty {
		last--
	}
	height := cells[0].height(s.width(0, last))
	if cells[0].style.wrap = height > 40; !cells[0].style.wrap {
		s.write(plain, 32, cells)
		return
	}
	s.write(plain, height, cells)
	s.merge(0, last)
}

// Heading starts a part of a page.
func (s *Sheet) Heading(name string) {
	s.write(heading, 28, []Cell{Text(name)})
	s.merge(0, len(s.widths)-1)
	s.Gap(4)
}

// Gap leaves some points empty.
func (s *Sheet) Gap(points float64) { s.write(plain, points, nil) }

// paragraph wraps text over the columns from first on, as far as a screen shows them.
func (s *Sheet) paragraph(r role, first int, cells ...Cell) {
	last := len(s.widths) - 1
	for last > first && s.width(first, last) > 150 {
		last--
	}
	height := 0.0
	for i := range cells {
		cells[i].style.role, cells[i].style.wrap = r, true
		width := s.widths[i]
		if i == first {
			width = s.width(first, last)
		}
		height = max(height, cells[i].height(width))
	}
	if r == banner {
		height += 5
	}
	s.write(plain, height, cells)
	s.merge(first, last)
}

// Paragraph writes text across the page.
func (s *Sheet) Paragraph(c Cell) { s.paragraph(prose, 0, c) }

// Lead is a paragraph in larger type, for what matters most.
func (s *Sheet) Lead(c Cell) { s.paragraph(lead, 0, c) }

// Banner is a paragraph on a band of colour, for what must not be missed.
func (s *Sheet) Banner(c Cell) { s.paragraph(banner, 0, c) }

// Item is a paragraph with a label in the first column.
func (s *Sheet) Item(label string, c Cell) { s.paragraph(prose, 1, Text(label).Bold(), c) }

// Head writes the headings of a small table: the first to the left, and the others over numbers.
func (s *Sheet) Head(names ...string) {
	cells, height := make([]Cell, len(names)), 20.0
	for i, name := range names {
		if cells[i] = Text(name).Bold(); i > 0 {
			cells[i] = cells[i].Right()
		}
		height = max(height, cells[i].height(s.widths[i]))
	}
	s.write(head, height, cells)
}

// Row writes a line of a small table. Text that is too long for its column wraps.
func (s *Sheet) Row(cells ...Cell) { s.wrapped(line, 1, cells) }

// WideRow is a Row whose first cell covers some columns.
func (s *Sheet) WideRow(columns int, cells ...Cell) { s.wrapped(line, columns, cells) }

// Total writes the last line of a small table.
func (s *Sheet) Total(cells ...Cell) { s.wrapped(total, 1, cells) }

func (s *Sheet) wrapped(r role, firstCovers int, cells []Cell) {
	height := 19.0
	for i := range cells {
		if needed := cells[i].height(s.width(i, max(i, firstCovers-1))); needed > rowHeight+1 {
			cells[i].style.wrap, height = true, max(height, needed)
		}
	}
	s.write(r, height, cells)
	s.merge(0, firstCovers-1)
}
