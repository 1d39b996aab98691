package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"corehours/ingest/internal/source"
	"corehours/internal/event"
)

// Row is one row of a table. It is good until the next is read.
type Row struct {
	Line  int64
	Text  string
	Cells []string // one for each column, unless there is a Fault
	Fault string   // why it cannot be cut into cells; Cells are then its pieces, in order
	Open  bool     // the input ends in its last cell, which may therefore be cut short
}

// Cell returns a value without the blanks around it. It is empty for a column that the table lacks (-1).
func (r *Row) Cell(column int) string {
	if uint(column) >= uint(len(r.Cells)) {
		return ""
	}
	return Trim(r.Cells[column])
}

// Handler makes events of a table.
type Handler interface {
	// Begin is called for each header: several exports may be appended in one file.
	Begin(*Layout) error
	Row(*Row) error
}

// MostTitleLines is how far down a header is looked for.
const MostTitleLines = 50

// Find returns the layout of the first header among the opening lines, and the number of lines above it.
func (s Schema) Find(opening []string) (*Layout, int) {
	for i, line := range opening {
		next := ""
		if i+1 < len(opening) {
			next = opening[i+1]
		}
		if layout := s.Header(source.Clean(line), next); layout != nil {
			return layout, i
		}
	}
	return nil, 0
}

type reader struct {
	*Layout
	schema     Schema
	lines      *source.Lines
	src        *source.Source
	handler    Handler
	row        Row
	cells      []string
	unreadable int // lines; many may be set aside as one row
	// No row begins before this line: remembering that keeps a long stretch of other text from being searched again from each line.
	barren int64
}

// Read hands a table to a handler. The first layout is the one that Find gave, with the lines above its header, or one from Named.
func Read(src *source.Source, lines *source.Lines, schema Schema, first *Layout, above int, to Handler) error {
	r := &reader{schema: schema, lines: lines, src: src, handler: to}
	if err := r.begin(first); err != nil {
		return err
	}
	for range above {
		if err := r.title(*lines.Peek(0)); err != nil {
			return err
		}
		lines.Skip(1)
	}
	for lines.Peek(0) != nil {
		if err := r.next(); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (r *reader) begin(layout *Layout) error {
	r.Layout, r.cells = layout, make([]string, len(layout.Columns))
	return r.handler.Begin(layout)
}

// title deals with a line above the header.
func (r *reader) title(line source.Line) error {
	if message, _ := source.Message(line.Text); message {
		return r.message(line)
	}
	switch {
	case r.empty(line.Text):
	case r.opens(line.Text) || HasRows([]string{line.Text}) && strings.Count(line.Text, cmp.Or(r.delimiter, " ")) > 3:
		return r.fault(line, line.Text, "this row stands above the header; give its columns with --columns, or move the header up")
	default:
		r.src.Notes.At(line.Number, "skipped as a title above the header")
	}
	return nil
}

func (r *reader) message(line source.Line) error {
	if _, failure := source.Message(line.Text); failure {
		return r.fault(line, line.Text, source.FailureReason)
	}
	r.src.Warnings.At(line.Number, fmt.Sprintf("Slurm said %.200q", line.Text))
	return nil
}

func (r *reader) fault(line source.Line, text, reason string) error {
	r.unreadable += 1 + strings.Count(text, "\n")
	if r.unreadable > event.MaxRejects {
		return event.TooManyRejects(r.src.Name, line.Number, reason)
	}
	r.row = Row{Line: line.Number, Text: source.Clean(text), Fault: reason}
	if !r.Fixed() {
		r.row.Cells = strings.SplitN(r.row.Text, r.delimiter, len(r.Columns)+1)
	}
	return r.handler.Row(&r.row)
}

// zeroed is more than a stray NUL: it stands where data was.
const zeroed = "\x00\x00\x00\x00\x00\x00\x00\x00"

// next deals with the next line and any that continue it.
func (r *reader) next() error {
	line := *r.lines.Peek(0)
	if !r.Fixed() {
		if r.plain(line.Text) {
			r.lines.Skip(1)
			return r.deliver(line, line.Text, r.cells, line.Open)
		}
	}
	if strings.Contains(line.Text, zeroed) {
		r.lines.Skip(1)
		return r.fault(line, line.Text, "the file has a block of NUL bytes here, as after a crash, so rows may be missing; export the same period again")
	}
	if !r.Fixed() {
		line.Text = source.Clean(line.Text)
	}
	if message, _ := source.Message(line.Text); message {
		r.lines.Skip(1)
		return r.message(line)
	}
	if r.empty(line.Text) {
		r.lines.Skip(1)
		return nil
	}
	if layout := r.headerAt(0); layout != nil {
		if r.lines.Skip(1); layout.Fixed() {
			r.lines.Skip(1)
		}
		return r.begin(layout)
	}
	if r.Fixed() {
		return r.fixedRow(line)
	}
	return r.brokenRow(line)
}

func (r *reader) deliver(line source.Line, text string, cells []string, open bool) error {
	if r.padded {
		for i := range cells {
			cells[i] = Trim(cells[i])
		}
	}
	r.row = Row{Line: line.Number, Text: text, Cells: cells, Open: open}
	return r.handler.Row(&r.row)
}

// empty is true of a line without values, and of the fence around text copied from a chat.
func (r *reader) empty(text string) bool {
	return strings.Trim(text, " \t\r\x00\",;"+r.delimiter) == "" || strings.HasPrefix(text, "```") && len(text) < 16
}

func (r *reader) headerAt(n int) *Layout {
	text, next := r.lines.Peek(n).Text, ""
	if hasTimes(text, 1) {
		return nil
	}
	if line := r.lines.Peek(n + 1); line != nil {
		next = line.Text
	}
	layout := r.schema.Header(source.Clean(text), next)
	// Two words of a job's name, such as "start end", are no reason to read the rest of the file differently.
	if layout == nil || len(layout.Columns) < min(len(r.Columns), 5) && (layout.delimiter != r.delimiter || len(layout.Columns) < 3) {
		return nil
	}
	return layout
}

// hasTimes reports whether text holds at least n times of day, as rows do and names seldom.
func hasTimes(text string, n int) bool {
	for i := 1; i+5 < len(text); i++ {
		if text[i] == ':' && text[i+3] == ':' && startsWithDigit(text[i-1:]) && startsWithDigit(text[i+4:]) {
			if n--; n == 0 {
				return true
			}
		}
	}
	return false
}

var severalTimes = regexp.MustCompile(`\b1\d{9}\b.+\b1\d{9}\b|\b[345]\d{4}\.\d.+\b[345]\d{4}\.\d|\d:\d\d.+\d:\d\d.+\d:\d\d`)

// HasRows reports whether any of the lines holds several times, as a job's row does.
func HasRows(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return severalTimes.MatchString(line[:min(len(line), longestHeader)]) })
}
