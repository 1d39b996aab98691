package workbook

import (
	"math"
	"strings"
	"time"

	"corehours/internal/event"
)

// Format is an Excel number format.
type Format string

// The formats. A minus is a real one, which a reader does not miss.
const (
	Dash        Format = `"–";"–";"–"`
	Whole       Format = `#,##0;"−"#,##0;"–"`
	Tenths      Format = `#,##0.0;"−"#,##0.0;"–"`
	Hundredths  Format = `#,##0.00;"−"#,##0.00;"–"`
	Fine        Format = `#,##0.0000`
	Percent     Format = `0%`
	FinePercent Format = `0.00%`
	Date        Format = `d mmm yyyy`
	DayOfYear   Format = `d mmm`
	DateTime    Format = `yyyy-mm-dd hh:mm`
)

// Decimals is the format with a fixed number of them, as for money.
func Decimals(n int) Format { return Format(strings.TrimSuffix("#,##0."+strings.Repeat("0", n), ".")) }

// Cell is a value and its look. The zero Cell is empty.
type Cell struct {
	kind    cellKind
	text    string
	number  float64
	exact   int64 // number, in parts of which one holds scale; totals are summed from this
	scale   float64
	formula string
	style   style
}

type cellKind uint8

const (
	empty cellKind = iota
	text
	number
)

// Text is text, whatever it looks like.
func Text[S ~string](s S) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{kind: text, text: Clean(string(s))}
}

// Number is a number that is not summed. Its column gives its format, or As does.
func Number(n float64) Cell { return Cell{kind: number, number: n, style: style{align: right}} }

// Parts is n parts of which scale make one, such as cents. Its totals are exact.
func Parts(n int64, scale float64) Cell {
	c := Number(float64(n) / scale)
	c.exact, c.scale = n, scale
	return c
}

// Count is a whole number.
func Count[N int | int64](n N) Cell { return Parts(int64(n), 1) }

// Hours is an amount in core-hours, or in its pool's unit.
func Hours(a event.Amount) Cell { return Parts(int64(a), float64(event.Hour)) }

// Ratio is part/whole, or empty if there is no whole.
func Ratio[N ~int64](part, whole N) Cell {
	if whole <= 0 {
		return Cell{}
	}
	return Number(float64(part) / float64(whole))
}

// Time is a moment as the clock of its own zone shows it.
func Time(t time.Time) Cell {
	const daysBefore1970 = 25569
	_, offset := t.Zone()
	// Rounded up, since a spreadsheet shows a hair under 04:00 as 03:59.
	return Number(math.Ceil((daysBefore1970+float64(t.Unix()+int64(offset))/86400)*1e9) / 1e9)
}

// As gives a number its format.
func (c Cell) As(format Format) Cell { c.style.format = format; return c }

// From makes the cell a formula, such as B2-C2. Its value stays, for previews that do not calculate.
func (c Cell) From(formula string) Cell { c.formula = formula; return c }

// In gives the cell a tone.
func (c Cell) In(tone Tone) Cell { c.style.tone = tone; return c }

// Bold sets the cell in bold.
func (c Cell) Bold() Cell { c.style.bold = true; return c }

// Right sets text to the right, to stand with numbers.
func (c Cell) Right() Cell { c.style.align = right; return c }
