package table

import (
	"encoding/csv"
	"strings"
	"unicode/utf8"
)

// mostSpare bounds the work on one row: the delimiters that its values may hold between them.
const mostSpare = 2000

// reading is a row's text shared out among the columns.
type reading struct {
	cells     []string
	quoted    bool
	moved     bool   // its cells stood in other columns
	ambiguous string // a vital column that could be read in two ways
}

// read returns the reading under which every value fits its column, or nil.
// Spreadsheets quote values and Slurm does not, so the delimiter says which reading to try first.
func (l *Layout) read(text string) *reading {
	bySpreadsheet := l.delimiter == "," || l.delimiter == ";" || l.delimiter == "\t"
	if !bySpreadsheet {
		if r := l.align(text); r != nil {
			return r
		}
	}
	cells := l.unquote(text)
	if len(cells) == len(l.Columns) && l.fit(cells) {
		return &reading{cells: cells, quoted: strings.HasSuffix(text, `"`)}
	}
	if bySpreadsheet {
		if r := l.align(text); r != nil {
			return r
		}
	}
	if cells == nil && (bySpreadsheet || l.delimiter == CellBreak) && strings.Count(text, l.delimiter) < len(l.Columns)+mostSpare {
		cells = strings.Split(text, l.delimiter)
	}
	return l.rejoin(cells)
}

// CellBreak stands between the cells of a workbook's row. XML cannot hold it.
const CellBreak = "\x1e"

// rejoin reads a row that a spreadsheet, opening sacct's output, has also cut at each | in a name.
// Its later cells have moved right, into the nameless columns if there are any.
func (l *Layout) rejoin(cells []string) *reading {
	if len(cells) < len(l.Columns) {
		return nil
	}
	joined := Layout{Columns: l.Columns[:l.named], delimiter: CellBreak}
	for len(cells) > l.named && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	// Empty cells at the end may be the row's own, or only filling.
	for empty := 0; empty < l.named && len(cells)+empty <= l.named+mostSpare; empty++ {
		if r := joined.align(strings.Join(cells, CellBreak) + strings.Repeat(CellBreak, empty)); r != nil {
			r.cells, r.moved = append(r.cells, make([]string, len(l.Columns)-l.named)...), true
			return r
		}
		if l.Columns[l.named-1-empty].Kind.Filled || l.Columns[l.named-1-empty].Vital {
			break
		}
	}
	return nil
}

// unquote reads text as one CSV record. It returns nil where nothing is quoted, or the quotes are not those of CSV.
func (l *Layout) unquote(text string) []string {
	comma, size := utf8.DecodeRuneInString(l.delimiter)
	if size != len(l.delimiter) || !strings.Contains(text, `"`) {
		return nil
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.TrimLeadingSpace = comma, l.padded && comma != '\t'
	cells, err := r.Read()
	if err != nil || r.InputOffset() < int64(len(text)) {
		return nil
	}
	return l.dropEmptyTail(cells)
}

func (l *Layout) dropEmptyTail(cells []string) []string {
	for len(cells) > len(l.Columns) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// fit reports whether each of the cells fits the column in its place.
func (l *Layout) fit(cells []string) bool {
	for i, cell := range cells {
		if !l.Columns[i].Kind.fits(cell) {
			return false
		}
	}
	return true
}
