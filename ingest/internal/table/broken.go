package table

import (
	"fmt"
	"slices"
	"strings"

	"corehours/ingest/internal/source"
)

// These bound the lines that are tried as parts of one row: all of them, and those that hold a delimiter.
const (
	mostLines = 20_000
	mostTries = 200
)

// The reasons to set aside a last row that is not all there, and one whose last value may not be.
const (
	CutShort      = "the file ends in the middle of this row; export it again"
	MayBeCutShort = "the file ends without a line end, so this row may be cut short; export it again, or add the line end if it is whole"
)

// brokenRow reads a row that has quotes, or delimiters or line breaks within its values, or is followed by part of a row.
func (r *reader) brokenRow(first source.Line) error {
	text, lines, found := r.gather(first.Text)
	if found == nil && first.Number >= r.barren {
		text, lines, found = r.lookAlike(first.Text)
	}
	if found == nil {
		return r.misfit(first)
	}
	last := *r.lines.Peek(lines - 1)
	r.lines.Skip(lines)
	if found.ambiguous != "" {
		return r.fault(first, text, "free text holds the delimiter, so the "+found.ambiguous+" column can be read in two ways; "+
			`export with --delimiter=$'\x1f', or with JobName as the last column and the only free text`)
	}
	if r.runTogether(found.cells) {
		return r.fault(first, text, "this seems to be two rows run together, as when an export that was cut short has another appended; export again")
	}
	if last.Open && found.moved {
		return r.fault(first, text, MayBeCutShort)
	}
	if lines > 1 && !found.quoted {
		r.src.Notes.At(first.Number, "read as one row with the lines below, since a name or other text holds a line break")
	}
	if strings.Contains(text, "sacct: error") {
		r.src.Warnings.At(first.Number, "this row holds an error message of sacct; if that is no part of the job's own text, export again")
	}
	return r.deliver(first, text, found.cells, last.Open && !found.quoted)
}

// runTogether reports whether free text has taken in what reads as the rest of this row, or as all of another.
func (r *reader) runTogether(cells []string) bool {
	for i, cell := range cells {
		if !r.Columns[i].Kind.free() || !strings.Contains(cell, r.delimiter) {
			continue
		}
		pieces := strings.Split(cell, r.delimiter)
		if len(pieces) >= r.named && HasRows([]string{cell}) || r.telling(i+1, pieces[1:]) >= 2 {
			return true
		}
	}
	return false
}

// telling counts the pieces that tellingly fit the columns from one onward, up to the first that does not fit.
func (r *reader) telling(from int, pieces []string) (n int) {
	for i, piece := range pieces[:min(len(pieces), len(r.Columns)-from)] {
		kind := r.Columns[from+i].Kind
		if !kind.fits(piece) {
			break
		}
		if kind.Telling && Trim(piece) != "" {
			n++
		}
	}
	return n
}

// gather joins lines until they make a row, and then for as long as the next can only be a part of it.
func (r *reader) gather(first string) (text string, lines int, found *reading) {
	text, lines, found = first, 1, r.read(first)
	if found == nil && r.lines.Peek(0).Number < r.barren {
		return text, lines, nil
	}
	joined, n := []byte(first), 1
	grown := false // lines without a delimiter have been added since the last reading
	for tries := 0; n < mostLines && tries < mostTries && len(joined) < source.MaxLine; n++ {
		if r.lines.Peek(n) == nil || !r.continues(n, first, found != nil) {
			break
		}
		next := source.Clean(r.lines.Peek(n).Text)
		joined = append(append(joined, '\n'), next...)
		switch {
		case r.empty(next) && (found != nil || next == ""):
		case !strings.Contains(next, r.delimiter) && !strings.Contains(next, `"`):
			if found != nil && r.Columns[len(r.Columns)-1].Kind.free() {
				lines, grown = n+1, true
			}
		default:
			tries++
			if longer := r.read(string(joined)); longer != nil {
				text, lines, found, grown = string(joined), n+1, longer, false
			}
		}
	}
	if found == nil && n > mostTries/4 {
		r.barren = r.lines.Peek(n - 1).Number
	}
	if grown {
		text = r.joined(lines)
		if longer := r.read(text); longer != nil {
			return text, lines, longer
		}
		return first, 1, r.read(first)
	}
	return text, lines, found
}

// lookAlike reads a row that breaks off in free text, and whose rest happens to begin as a row does.
// Where the rest is even a whole row alone, taking it so would let a job's name choose the account, or whatever else precedes the name.
func (r *reader) lookAlike(first string) (text string, lines int, found *reading) {
	free := slices.IndexFunc(r.Columns, func(c Column) bool { return c.Kind.free() })
	cells := strings.SplitN(first, r.delimiter, len(r.Columns))
	if free < 0 || len(cells) <= free || !r.fit(cells[:free]) {
		return "", 0, nil
	}
	if len(cells) > free+1 && r.telling(free+1, cells[free+1:len(cells)-1]) > 0 {
		return "", 0, nil // it went on past the free text, so it was cut short
	}
	n, size := 1, 0
	for ; n < mostTries && size < source.MaxLine && r.lines.Peek(n) != nil && r.continues(n, first, false); n++ {
		size += len(r.lines.Peek(n).Text)
	}
	if r.lines.Peek(n) == nil {
		return "", 0, nil
	}
	text = r.joined(n + 1)
	if found = r.read(text); found == nil || r.read(source.Clean(r.lines.Peek(n).Text)) == nil {
		return text, n + 1, found
	}
	chosen := slices.IndexFunc(r.Columns[:free], func(c Column) bool { return c.Vital && !c.Kind.Numbered })
	if chosen < 0 {
		return "", 0, nil
	}
	return text, n + 1, &reading{ambiguous: r.Columns[chosen].Name}
}

func (r *reader) joined(lines int) string {
	parts := make([]string, lines)
	for n := range parts {
		parts[n] = source.Clean(r.lines.Peek(n).Text)
	}
	return strings.Join(parts, "\n")
}

// continues reports whether line n may belong to the row that began with first. Where that row is whole without it,
// anything that could be a damaged row of its own does not: that is set aside, never hidden in a name.
func (r *reader) continues(n int, first string, whole bool) bool {
	line := *r.lines.Peek(n)
	text := source.Clean(line.Text)
	if text == "" {
		return true
	}
	if message, _ := source.Message(text); message || strings.HasPrefix(text, "```") && whole {
		return false
	}
	if !whole && r.Columns[0].Kind.free() && !r.damagedRow(first) && (n == 1 || !r.damagedRow(r.lines.Peek(n-1).Text)) {
		return r.headerAt(n) == nil // the line break is in the first column, so the rest looks like a whole row
	}
	if whole && (r.damagedRow(text) || line.Open && (strings.Contains(text, r.delimiter) || r.opens(text+r.delimiter))) {
		return false
	}
	return !r.opens(text) && r.read(text) == nil && r.headerAt(n) == nil
}

func (r *reader) damagedRow(text string) bool {
	return r.opens(text) || hasTimes(text, 2) || strings.Count(text, r.delimiter)*2 >= len(r.Columns)
}

// opens reports whether text begins as a row does: the cells before its last fit their columns, one of them tellingly.
func (r *reader) opens(text string) bool {
	if r.Fixed() {
		return false
	}
	cells := strings.SplitN(text, r.delimiter, len(r.Columns))
	telling := false
	for i, cell := range cells[:len(cells)-1] {
		kind := r.Columns[i].Kind
		if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cell = cell[1 : len(cell)-1]
		}
		if !kind.fits(cell) {
			return false
		}
		telling = telling || kind.Telling && Trim(cell) != ""
	}
	return telling
}

// misfit deals with a line that fits the columns neither alone nor with those below.
func (r *reader) misfit(line source.Line) error {
	cells := r.unquote(line.Text)
	if cells == nil {
		cells = strings.SplitN(line.Text, r.delimiter, len(r.Columns)+1)
	}
	if len(cells) == len(r.Columns) && !line.Open && !r.quotedWord(cells) {
		// The handler can name the value that is wrong, or may not need it.
		r.lines.Skip(1)
		return r.deliver(line, line.Text, cells, false)
	}
	lines := 1
	for ; lines < mostLines && r.lines.Peek(lines) != nil; lines++ {
		next := r.lines.Peek(lines).Text
		if next == "" || len(next) > 200 || strings.Contains(next, r.delimiter) || !r.continues(lines, line.Text, true) {
			break
		}
	}
	text := r.joined(lines)
	r.lines.Skip(lines)
	if line.Open {
		return r.fault(line, text, CutShort)
	}
	return r.fault(line, text, fmt.Sprintf("the row has %d fields for %d columns, and its values do not line up with them",
		strings.Count(line.Text, r.delimiter)+1, len(r.Columns)))
}

// quotedWord finds the stray quote that would otherwise become part of an account's name.
func (r *reader) quotedWord(cells []string) bool {
	for i, column := range r.Columns {
		if column.Vital && strings.Contains(cells[i], `"`) {
			return true
		}
	}
	return false
}
