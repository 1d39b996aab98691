package table

import (
	"strings"

	"corehours/ingest/internal/source"
)

// fixedRow reads a row of a fixed-width table. Widths count bytes, and a line break in a name counts as one of them.
func (r *reader) fixedRow(line source.Line) error {
	width := r.spans[len(r.spans)-1][1] + 1
	text, lines, open := line.Text, 1, line.Open
	for next := r.lines.Peek(1); next != nil && r.restOfRow(len(text), next.Text, width); next = r.lines.Peek(lines) {
		text, lines, open = text+"\n"+next.Text, lines+1, next.Open
	}
	r.lines.Skip(lines)
	if open && len(text) <= r.spans[len(r.spans)-1][0] {
		return r.fault(line, text, CutShort)
	}
	if len(strings.TrimRight(text, " ")) > width || !r.slice(text) {
		return r.fault(line, text, "the row does not line up with the fixed-width header; export with --parsable2")
	}
	return r.deliver(line, source.Clean(text), r.cells, open && len(text) < width-1)
}

// restOfRow reports whether a line completes a row of which so many bytes are read, or is a middle line of its name.
func (r *reader) restOfRow(read int, next string, width int) bool {
	if message, _ := source.Message(next); message || read >= width || read+1+len(next) > width {
		return false
	}
	for i, span := range r.spans {
		if span[0] <= read && read < span[1] {
			return r.Columns[i].Kind.free()
		}
	}
	return false
}

// slice cuts text into r.cells, and reports whether the gaps between columns are blank.
func (r *reader) slice(text string) bool {
	for i, span := range r.spans {
		if span[1] < len(text) && text[span[1]] != ' ' {
			return false
		}
		r.cells[i] = strings.Trim(source.Clean(text[min(span[0], len(text)):min(span[1], len(text))]), " ")
		if !r.Columns[i].Kind.free() && strings.Contains(r.cells[i], "\n") {
			return false
		}
	}
	return true
}
