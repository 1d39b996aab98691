// Package sheet reads a small table that someone keeps in a spreadsheet, saved as CSV or xlsx.
package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"corehours/internal/textfile"
)

const (
	maxBytes      = 32 << 20
	mostTitleRows = 30
)

// Column is one that the reader looks for. Headings match whatever their letter case, blanks and punctuation.
type Column struct {
	Name   string
	Also   []string // other headings for it
	Needed bool
}

// Table is the rows under a header, without the empty ones.
type Table struct {
	Name string
	Rows []Row

	places    map[string]int
	separator rune // zero in a workbook
	marks     map[string]rune
	order     *dateOrder
}

// Row is one row of a table.
type Row struct {
	Line  int
	cells []string
	table *Table
}

// Open reads the table in a file.
func Open(path string, columns []Column) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, columns)
}

// Read finds the header among the first rows, in the first sheet that has one.
func Read(name string, r io.Reader, columns []Column) (*Table, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxBytes>>20)
	}
	read := readText
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		read = readWorkbook
	}
	candidates, err := read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, t := range candidates {
		t.Name = name
		if t.findHeader(columns) {
			return t, t.checkRows()
		}
	}
	var needed []string
	for _, c := range columns {
		if c.Needed {
			needed = append(needed, c.Name)
		}
	}
	return nil, fmt.Errorf("%s: no row has the headings %s; put them above their columns", name, strings.Join(needed, ", "))
}

func readWorkbook(data []byte) ([]*Table, error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true, UnzipSizeLimit: 8 * maxBytes})
	if err != nil {
		return nil, fmt.Errorf("it is no workbook that can be read; save it as xlsx or CSV: %w", err)
	}
	defer book.Close()
	var tables []*Table
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name)
		if err != nil {
			return nil, err
		}
		t := &Table{}
		for i, cells := range rows {
			t.add(i+1, cells)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// readText gives the table under each separator, for the header to choose.
func readText(data []byte) ([]*Table, error) {
	data, err := io.ReadAll(textfile.Decode(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	var tables []*Table
	for _, separator := range ",;\t|" {
		t := &Table{separator: separator}
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.LazyQuotes = true
		reader.TrimLeadingSpace = separator != '\t'
		for cells, err := reader.Read(); err == nil; cells, err = reader.Read() { // with lazy quotes, only the end stops it
			line, _ := reader.FieldPos(0)
			t.add(line, cells)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (t *Table) add(line int, cells []string) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > 0 {
		t.Rows = append(t.Rows, Row{line, cells, t})
	}
}

func plain(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func (t *Table) findHeader(columns []Column) bool {
	for i, row := range t.Rows[:min(len(t.Rows), mostTitleRows)] {
		t.places = row.placesOf(columns)
		if t.places == nil {
			continue
		}
		t.places[""] = len(row.cells)
		// Exports that were pasted together repeat the header.
		t.Rows = slices.DeleteFunc(t.Rows[i+1:], func(other Row) bool { return slices.Equal(other.cells, row.cells) })
		return true
	}
	return false
}

func (r Row) placesOf(columns []Column) map[string]int {
	places := map[string]int{}
	for _, c := range columns {
		for _, heading := range slices.Backward(append([]string{c.Name}, c.Also...)) {
			if at := slices.IndexFunc(r.cells, func(cell string) bool { return plain(cell) == plain(heading) }); at >= 0 {
				places[c.Name] = at
			}
		}
		if _, found := places[c.Name]; c.Needed && !found {
			return nil
		}
	}
	return places
}

func (t *Table) checkRows() error {
	for _, row := range t.Rows {
		if t.separator != 0 && len(row.cells) > t.places[""] {
			return row.Errorf("the row has more cells than the header; put a value that holds %q in double quotes", t.separator)
		}
		for name := range t.places {
			if name != "" && !utf8.ValidString(row.Text(name)) {
				return row.Errorf("%s is not UTF-8; save the file as CSV in UTF-8, or as xlsx", name)
			}
		}
	}
	return nil
}

// Text returns a cell. It is empty where the table lacks the column.
func (r Row) Text(column string) string {
	at, found := r.table.places[column]
	if !found || at >= len(r.cells) {
		return ""
	}
	return r.cells[at]
}

// Errorf gives a fault the row's file and line.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.table.Name, r.Line, fmt.Errorf(format, args...))
}
