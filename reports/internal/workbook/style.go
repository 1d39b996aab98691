package workbook

import "github.com/xuri/excelize/v2"

// Tone is the colour of text or of a chart's series.
type Tone uint8

// The tones. Blue and orange stay apart for the colour-blind, and in grey print.
const (
	Plain Tone = iota
	Muted
	Accent
	Light
	Warning
	Alert
	Faint
)

var colours = [...]string{Plain: "1F2933", Muted: "66717E", Accent: "1D4E89", Light: "7FB2E0", Warning: "D9822B", Alert: "B3261E", Faint: "D9DEE4"}

type alignment uint8

const (
	left alignment = iota
	right
	indented // text that follows a column of numbers
)

// role is a cell's place on the page.
type role uint8

const (
	plain role = iota
	title
	heading
	head
	filterHead
	line
	total
	prose
	lead
	banner
)

// filterButton is the points left free under a heading, where the spreadsheet draws its filter's button.
const filterButton = 10

type style struct {
	role   role
	tone   Tone
	align  alignment
	bold   bool
	wrap   bool
	format Format
}

func (s style) fontSize() float64 {
	switch s.role {
	case title:
		return 22
	case heading, lead:
		return 12
	}
	return 10.5
}

func (b *Book) styleID(s style) int {
	id, ok := b.styles[s]
	if !ok {
		var err error
		id, err = b.file.NewStyle(s.excel())
		b.styles[s] = id
		b.check(err)
	}
	return id
}

func solid(colour string) excelize.Fill {
	return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
}

func (s style) excel() *excelize.Style {
	e := &excelize.Style{
		Font:      &excelize.Font{Family: "Calibri", Size: s.fontSize(), Bold: s.bold, Color: colours[s.tone]},
		Alignment: &excelize.Alignment{Horizontal: "left", Vertical: "center", WrapText: s.wrap},
	}
	if s.format != "" {
		e.CustomNumFmt = new(string(s.format))
	}
	switch s.align {
	case right:
		e.Alignment.Horizontal = "right"
	case indented:
		e.Alignment.Indent = 1
	}
	rule := func(side string, tone Tone) []excelize.Border {
		return []excelize.Border{{Type: side, Color: colours[tone], Style: 1}}
	}
	switch s.role {
	case title:
		e.Font.Bold = true
	case heading:
		e.Font.Bold, e.Font.Color, e.Alignment.Vertical, e.Border = true, colours[Accent], "bottom", rule("bottom", Accent)
	case head, filterHead:
		e.Font.Bold, e.Font.Color, e.Fill, e.Alignment.WrapText = true, "FFFFFF", solid(colours[Accent]), true
		if s.role == filterHead {
			e.Alignment.Vertical = "top"
		}
	case line:
		e.Border = rule("bottom", Faint)
	case total:
		e.Font.Bold, e.Fill = true, solid("EEF2F7")
	case prose:
		e.Alignment.Vertical = "top"
	case banner:
		e.Fill, e.Font.Color = solid("FDF0D5"), "7A4A00"
	}
	return e
}
