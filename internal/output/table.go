package output

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

var numeric = regexp.MustCompile(`^([-+]?[\d,]*\.?\d+%?|-?)$`)

// Table prints rows for a person. Columns of numbers stand to the right, and every cell goes through Text.
func Table(w io.Writer, heading []string, rows [][]string) error {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options.DrawBorder, style.Format.Header = false, text.FormatDefault
	style.Box.PaddingLeft, style.Box.PaddingRight, style.Box.MiddleVertical, style.Box.MiddleSeparator = "", "", "  ", "  "
	t.SetStyle(style)
	t.AppendHeader(tableRow(heading))
	columns := make([]table.ColumnConfig, len(heading))
	for i := range columns {
		columns[i] = table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight}
	}
	for _, row := range rows {
		t.AppendRow(tableRow(row))
		for i, cell := range row {
			if !numeric.MatchString(cell) {
				columns[i].Align, columns[i].AlignHeader = text.AlignLeft, text.AlignLeft
			}
		}
	}
	t.SetColumnConfigs(columns)
	for line := range strings.Lines(t.Render()) {
		if _, err := fmt.Fprintln(w, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

func tableRow(cells []string) table.Row {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		row[i] = Text(cell)
	}
	return row
}
