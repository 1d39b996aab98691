package table

import (
	"math/bits"
	"strings"

	"corehours/ingest/internal/source"
)

// plain cuts a line that is beyond doubt a whole row into r.cells: it is clean text without quotes, it has a cell
// for each column, and so has the next line. Nearly all the time of an import is spent on such rows.
func (r *reader) plain(text string) bool {
	if r.numbered < 0 || r.delimiter == CellBreak { // a workbook leaves out empty cells, so their number proves nothing
		return false
	}
	cut, ascii := cutAtByte(text, r.delimiter, r.cells)
	if !ascii {
		cut = strings.IndexByte(text, '"') < 0 && source.Clean(text) == text && cutAtString(text, r.delimiter, r.cells)
	}
	if !cut || !startsWithDigit(Trim(r.cells[r.numbered])) {
		return false
	}
	for _, cell := range r.cells[r.named:] {
		if cell != "" {
			return false
		}
	}
	next := r.lines.Peek(1)
	return next == nil || strings.Count(next.Text, r.delimiter) >= len(r.cells)-1
}

func cutAtString(text, delimiter string, cells []string) bool {
	last := len(cells) - 1
	if strings.Count(text, delimiter) != last {
		return false
	}
	for i := range last {
		cells[i], text, _ = strings.Cut(text, delimiter)
	}
	cells[last] = text
	return true
}

// cutAtByte is cutAtString for a delimiter of one byte and ASCII text without quotes or NUL, and reports whether they are so.
// It looks at eight bytes at a time, because cells are too short for a search for each to pay.
func cutAtByte(text, delimiter string, cells []string) (cut, ascii bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if len(delimiter) != 1 || delimiter[0] > 127 || len(text) < 8 {
		return false, false
	}
	// In a word of ASCII, this sets the high bit of each byte that is zero.
	zeros := func(word uint64) uint64 { return ^(word + 0x7f*ones) & highs }
	wanted, n, start := uint64(delimiter[0])*ones, 0, 0
	for at := 0; at < len(text); at += 8 {
		from := min(at, len(text)-8)
		b := text[from : from+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if word&highs|zeros(word)|zeros(word^'"'*ones) != 0 {
			return false, false
		}
		// The last word overlaps the one before it.
		for found := zeros(word^wanted) >> (8 * uint(at-from) & 63); found != 0; found &= found - 1 {
			if n == len(cells)-1 {
				return false, true
			}
			end := at + bits.TrailingZeros64(found)>>3
			cells[n], n, start = text[start:end], n+1, end+1
		}
	}
	cells[n] = text[start:]
	return n == len(cells)-1, true
}
