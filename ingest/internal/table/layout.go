package table

import (
	"regexp"
	"slices"
	"strings"
)

// Layout is a table's columns and how they are set apart.
type Layout struct {
	Columns []Column

	delimiter string
	padded    bool     // blanks follow each delimiter, and are no part of free text
	spans     [][2]int // where the columns of a fixed-width table begin and end
	named     int      // the columns before any nameless ones at the end
	numbered  int      // a column whose kind is Numbered, or -1
}

// Fixed reports whether the table is fixed-width, where a value that is cut short ends in a plus sign.
func (l *Layout) Fixed() bool { return l.spans != nil }

// Index returns the place of the first of these columns that the table has, or -1.
func (l *Layout) Index(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(l.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
			return i
		}
	}
	return -1
}

// Cut reports whether a fixed-width table has cut this value of a column short.
func (l *Layout) Cut(column int, value string) bool {
	return l.Fixed() && strings.HasSuffix(value, "+") && len(value) >= l.spans[column][1]-l.spans[column][0]
}

// Indent counts the blanks before a value.
func (l *Layout) Indent(row *Row, column int) int {
	cell := row.Cells[column]
	if l.Fixed() {
		cell = row.Text[min(l.spans[column][0], len(row.Text)):]
	}
	return len(cell) - len(strings.TrimLeft(cell, " "))
}

func newLayout(columns []Column, delimiter string) *Layout {
	// sacct -p ends each line with a delimiter, and a spreadsheet fills the header to the width of the widest row.
	named := len(columns)
	for ; named > 1 && columns[named-1].Name == ""; named-- {
		columns[named-1].Kind = blank
	}
	numbered := slices.IndexFunc(columns, func(c Column) bool { return c.Kind.Numbered })
	return &Layout{Columns: columns, delimiter: delimiter, numbered: numbered, named: named}
}

var (
	usualDelimiters = []string{"|", "\x1f", "\t", ";", ",", CellBreak}
	marks           = regexp.MustCompile(`[^\w\s.:,=/\[\]+"-]+`)
	rule            = regexp.MustCompile(`^-+( +-+)* *$`)
	dashes          = regexp.MustCompile(`-+`)
)

const longestHeader = 16 << 10

// Header returns the layout that a line of headings announces, or nil. A fixed-width header has a rule on the next line.
func (s Schema) Header(line, next string) *Layout {
	if len(line) > longestHeader {
		return nil
	}
	line = strings.TrimPrefix(line, "\uFEFF")
	if rule.MatchString(next) {
		if layout := s.fixedHeader(line, next); layout != nil {
			return layout
		}
	}
	var best *Layout
	mostKnown := 1
	for _, delimiter := range s.delimiters(line) {
		if strings.Count(line, delimiter) < mostKnown {
			continue
		}
		headings := strings.Split(line, delimiter)
		columns, known := s.columns(headings)
		// A row that has jobs named User and Start is no header.
		if known > mostKnown && known > countFunc(headings, startsWithDigit) && (known >= 5 || known*2 >= len(headings)) &&
			!slices.ContainsFunc(headings, isProse) {
			best, mostKnown = newLayout(columns, delimiter), known
			best.padded = strings.HasPrefix(headings[1], " ")
		}
	}
	return best
}

// delimiters proposes the usual ones, and whatever stands between the first heading and a second.
func (s Schema) delimiters(line string) []string {
	const longestName, longestDelimiter = 24, 16
	found := slices.Concat(usualDelimiters, marks.FindAllString(line, 1))
	for end := min(len(line), longestName); end > 0; end-- {
		if kind, _ := s(strings.ToLower(line[:end])); kind != nil {
			for size := 1; size <= longestDelimiter && end+size < len(line); size++ {
				found = append(found, line[end:end+size])
			}
		}
	}
	return found
}

func (s Schema) fixedHeader(line, rule string) *Layout {
	var headings []string
	var spans [][2]int
	for _, span := range dashes.FindAllStringIndex(rule, -1) {
		spans = append(spans, [2]int(span))
		headings = append(headings, line[min(span[0], len(line)):min(span[1], len(line))])
	}
	columns, known := s.columns(headings)
	if known < 2 {
		return nil
	}
	return &Layout{Columns: columns, spans: spans, named: len(columns)}
}

// Named returns the layout of a table that has no header, with the delimiter under which most of its opening lines fit.
func (s Schema) Named(names, opening []string) *Layout {
	candidates := slices.Clone(usualDelimiters)
	for _, line := range opening[:min(len(opening), 3)] {
		candidates = append(candidates, marks.FindAllString(line, 3)...)
	}
	var best *Layout
	most := -1
	for _, delimiter := range append(candidates, " ") {
		for _, names := range [][]string{append(slices.Clone(names), ""), names} {
			columns, _ := s.columns(names)
			layout := newLayout(columns, delimiter)
			fitting := countFunc(opening, func(line string) bool {
				return strings.Count(line, delimiter) >= len(names)-1 && layout.read(line) != nil
			})
			if fitting > most {
				best, most = layout, fitting
			}
		}
	}
	if most == 0 {
		columns, _ := s.columns(names)
		return newLayout(columns, "|")
	}
	return best
}

// isProse tells a title that quotes the sacct command, columns and all, from a header.
func isProse(heading string) bool {
	return strings.Contains(heading, "sacct") || len(Trim(heading)) > 80
}

func startsWithDigit(text string) bool { return text != "" && text[0]-'0' <= 9 }

func countFunc(texts []string, holds func(string) bool) (n int) {
	for _, text := range texts {
		if holds(text) {
			n++
		}
	}
	return n
}
