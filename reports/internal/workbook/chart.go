package workbook

import (
	"strconv"

	"github.com/xuri/excelize/v2"
)

// ChartKind is the shape of a chart.
type ChartKind uint8

// The kinds of chart.
const (
	DailyLines  ChartKind = iota // over days
	Columns                      // upright, side by side
	StackedBars                  // lying, each the whole of its category
)

// Chart shows ranges of cells, which Cells names. They may be on a sheet that is written later.
type Chart struct {
	Kind       ChartKind
	Title      string
	Categories string
	Format     Format
	Series     []Series
}

// Series is one line, or one colour of bars.
type Series struct {
	Name, Values string // Name is a cell too
	Tone         Tone
	Dashed       bool
}

// Charts sets charts side by side across the page, over a number of rows.
func (s *Sheet) Charts(rows int, charts ...Chart) {
	const pixelsPerChar, pixelsPerRow = 8, 20 // as excelize reckons when it anchors a chart to cells
	width := int(s.width(0, len(s.widths)-1)*pixelsPerChar) / len(charts)
	for i, c := range charts {
		e := c.excel()
		e.Dimension = excelize.ChartDimension{Width: uint(width - 4), Height: uint(rows*pixelsPerRow - 4)}
		column, offset := 0, i*width
		for ; offset >= int(s.widths[column]*pixelsPerChar); column++ {
			offset -= int(s.widths[column] * pixelsPerChar)
		}
		e.Format = excelize.GraphicOptions{OffsetX: offset, AltText: Clean(c.Title)}
		s.book.check(s.book.file.AddChart(s.name, Letter(column)+strconv.Itoa(s.Next()), e))
	}
	for range rows {
		s.Gap(rowHeight)
	}
}

func (c Chart) excel() *excelize.Chart {
	font := excelize.Font{Family: "Calibri", Size: 9, Color: colours[Muted]}
	e := &excelize.Chart{
		Type: [...]excelize.ChartType{DailyLines: excelize.Line, Columns: excelize.Col, StackedBars: excelize.BarPercentStacked}[c.Kind],
		Title: excelize.ChartTitle{Paragraph: []excelize.RichTextRun{
			{Text: Clean(c.Title), Font: &excelize.Font{Family: "Calibri", Size: 10.5, Bold: true, Color: colours[Plain]}},
		}},
		Legend:       excelize.ChartLegend{Position: "bottom", Font: &font},
		XAxis:        excelize.ChartAxis{Font: font, TickLabelPosition: excelize.ChartTickLabelLow, ReverseOrder: c.Kind == StackedBars},
		YAxis:        excelize.ChartAxis{Font: font, MajorGridLines: true, NumFmt: excelize.ChartNumFmt{CustomNumFmt: string(c.Format)}},
		Border:       excelize.LineOptions{Type: excelize.LineNone},
		ShowBlanksAs: "gap",
		VaryColors:   new(false),
		GapWidth:     new(uint(50)),
	}
	if c.Kind == DailyLines {
		// LibreOffice breaks level labels into single letters to fit them all. Slanted ones it thins out.
		e.XAxis.TickLabelSkip, e.XAxis.Alignment.TextRotation, e.XAxis.NumFmt.CustomNumFmt = 14, -30, string(DayOfYear)
	}
	for _, s := range c.Series {
		series := excelize.ChartSeries{
			Name: s.Name, Categories: c.Categories, Values: s.Values, Fill: solid(colours[s.Tone]),
			Line: excelize.LineOptions{Width: 2.25}, Marker: excelize.ChartMarker{Symbol: "none"},
		}
		if s.Dashed {
			series.Line = excelize.LineOptions{Width: 1.25, Dash: excelize.LineDashDash}
		}
		e.Series = append(e.Series, series)
	}
	return e
}
