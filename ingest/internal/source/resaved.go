package source

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

var quotedWhole = regexp.MustCompile(`^"[^"|]*\|.*"$`)

// Unwrap undoes what a spreadsheet does to a table of bars that it takes for CSV: it quotes whole lines,
// or cuts them at commas and fills the shorter ones up with more. Other lines are returned as they are.
func Unwrap(lines *Lines) *Lines {
	opening := lines.Opening(20)
	header := slices.IndexFunc(opening, func(line string) bool { return strings.Count(line, "|") >= 3 })
	if header < 0 || strings.Contains(strings.TrimRight(opening[header], ","), ",") {
		return lines
	}
	if !strings.HasSuffix(opening[header], ",") && !slices.ContainsFunc(opening[header:min(header+2, len(opening))], quotedWhole.MatchString) {
		return lines
	}
	return NewLines(func() (Line, error) {
		next := lines.Peek(0)
		if next == nil {
			return Line{}, cmp.Or(lines.Err(), io.EOF)
		}
		line := *next
		lines.Skip(1)
		if cells, err := csv.NewReader(strings.NewReader(line.Text)).Read(); err == nil {
			line.Text = strings.Join(cells, ",")
		}
		line.Text = strings.TrimRight(line.Text, ",")
		return line, nil
	})
}
