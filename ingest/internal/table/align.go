package table

import (
	"slices"
	"strings"
)

// align shares unquoted text among the columns, giving the spare delimiters to those whose values can hold them.
func (l *Layout) align(text string) *reading {
	spare := strings.Count(text, l.delimiter) + 1 - len(l.Columns)
	if spare < 0 || spare > mostSpare {
		return nil
	}
	pieces := strings.Split(text, l.delimiter)
	if spare == 0 || !l.Columns[len(l.Columns)-1].Kind.free() && len(l.dropEmptyTail(pieces)) == len(l.Columns) {
		if cells := pieces[:len(l.Columns)]; l.fit(cells) {
			return &reading{cells: cells}
		}
	}
	a := aligner{Layout: l, text: text, starts: make([]int, 1, len(pieces)+1), spare: spare}
	for i, piece := range pieces {
		a.starts = append(a.starts, a.starts[i]+len(piece)+len(l.delimiter))
	}
	if !a.solve() {
		return nil
	}
	// Every other reading lies between the one that spends the spare delimiters last and the one that spends them first.
	late, early := a.walk(func(*Kind) bool { return false }), a.walk(func(*Kind) bool { return true })
	for i, column := range l.Columns {
		if column.Vital && late[i] != early[i] {
			return &reading{cells: late, ambiguous: column.Name}
		}
	}
	if slices.Equal(late, early) {
		return &reading{cells: late}
	}
	return &reading{cells: a.walk(func(k *Kind) bool { return !k.free() })}
}

type aligner struct {
	*Layout
	text   string
	starts []int // of each piece between delimiters, and one past the last
	spare  int
	// open[c][s] says that columns c onward can take the rest of the text, when those before have spent s delimiters.
	open [][]bool
}

// value is what column c holds if the delimiters spent rise from one number to the other within it.
func (a *aligner) value(c, from, to int) string {
	return a.text[a.starts[c+from] : a.starts[c+to+1]-len(a.delimiter)]
}

// reach is the most delimiters that a value of column c can hold.
func (a *aligner) reach(c int) int {
	kind := a.Columns[c].Kind
	if kind.free() {
		return a.spare
	}
	if strings.Trim(a.delimiter, kind.Holds) != "" {
		return 0
	}
	return kind.Pieces - 1
}

func (a *aligner) takes(c, from, to int) bool {
	kind, value := a.Columns[c].Kind, a.value(c, from, to)
	if kind.free() {
		return true
	}
	// Only free text begins or ends with a delimiter.
	ragged := from < to && (strings.HasPrefix(value, a.delimiter) || strings.HasSuffix(value, a.delimiter))
	return !ragged && (value != "" || !kind.Filled) && kind.fits(value)
}

func (a *aligner) solve() bool {
	width := a.spare + 1
	a.open = slices.Collect(slices.Chunk(make([]bool, (len(a.Columns)+1)*width), width))
	a.open[len(a.Columns)][a.spare] = true
	for c := len(a.Columns) - 1; c >= 0; c-- {
		reach, free := a.reach(c), a.Columns[c].Kind.free()
		list := a.Columns[c].Kind.List && a.delimiter == ","
		for to := a.spare; to >= 0; to-- {
			if !a.open[c+1][to] {
				continue
			}
			for from := to; from >= max(0, to-reach); from-- {
				if a.takes(c, from, to) {
					a.open[c][from] = true
				} else if list {
					break
				}
			}
			if free {
				break
			}
		}
	}
	return a.open[0][0]
}

// walk follows one reading that solve found, with the values of some kinds as long as they can be, and the others as short.
func (a *aligner) walk(long func(*Kind) bool) []string {
	cells := make([]string, len(a.Columns))
	from := 0
	for c := range cells {
		to, step := from, 1
		if long(a.Columns[c].Kind) {
			to, step = min(a.spare, from+a.reach(c)), -1
		}
		for !a.open[c+1][to] || !a.takes(c, from, to) {
			to += step
		}
		if cells[c] = a.value(c, from, to); a.delimiter == CellBreak {
			cells[c] = strings.ReplaceAll(cells[c], CellBreak, "|") // what a spreadsheet cut it at
		}
		from = to
	}
	return cells
}
