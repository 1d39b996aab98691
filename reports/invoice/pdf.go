package invoice

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusanscondensed"
	"codeberg.org/go-fonts/dejavu/dejavusanscondensedbold"
	"codeberg.org/go-pdf/fpdf"

	"corehours/internal/money"
	"corehours/internal/words"
)

// Lengths are in millimetres, on A4.
const (
	margin     = 20.0
	pageWidth  = 170.0
	pageBottom = 270.0
	lineHeight = 5.2
)

var columns = []struct {
	heading, align string
	width          float64
}{{"Description", "L", 68}, {"Quantity", "R", 27}, {"Unit", "L", 25}, {"Rate", "R", 22}, {"Amount", "R", 28}}

type page struct{ *fpdf.Fpdf }

// PDF returns the same bytes each time.
func (b Bill) PDF() ([]byte, error) {
	p := page{fpdf.New("P", "mm", "A4", "")}
	p.SetCatalogSort(true)
	p.SetCreationDate(b.issued().UTC())
	p.SetModificationDate(b.issued().UTC())
	p.AddUTF8FontFromBytes("sans", "", dejavusanscondensed.TTF)
	p.AddUTF8FontFromBytes("sans", "B", dejavusanscondensedbold.TTF)
	title := printable(strings.TrimSpace(b.Kind() + " " + b.Number))
	p.SetTitle(title, true)
	p.SetMargins(margin, margin, margin)
	p.SetFooterFunc(func() {
		p.SetY(-15)
		p.quiet()
		p.CellFormat(0, lineHeight, fmt.Sprintf("%s, page %d", title, p.PageNo()), "", 0, "R", false, 0, "")
	})
	p.AddPage()
	p.head(b)
	p.lines(b)
	p.totals(b)
	p.notes(b)
	var file bytes.Buffer
	err := p.Output(&file)
	return file.Bytes(), err
}

// printable replaces what would fail the whole document.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0xFFFF || unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func (p page) font(style string, size float64) {
	p.SetFont("sans", style, size)
	p.SetTextColor(20, 25, 35)
}

func (p page) quiet() {
	p.font("", 8.5)
	p.SetTextColor(95, 100, 110)
}

// text wraps within a column, and moves down.
func (p page) text(x, width float64, align, text string) {
	if text = strings.TrimSpace(text); text != "" {
		p.SetX(x)
		p.MultiCell(width, lineHeight, printable(text), "", align, false)
	}
}

// beside runs steps that each start at the same height, and ends below the longest.
func (p page) beside(steps ...func()) {
	top, bottom := p.GetY(), p.GetY()
	for _, step := range steps {
		p.SetY(top)
		step()
		bottom = max(bottom, p.GetY())
	}
	p.SetY(bottom)
}

func (p page) rule() {
	p.SetDrawColor(190, 195, 205)
	p.Line(margin, p.GetY()+1, margin+pageWidth, p.GetY()+1)
	p.Ln(2.5)
}

func (p page) head(b Bill) {
	const left, right = 95.0, margin + 100
	p.beside(func() {
		p.font("B", 12)
		p.text(margin, left, "L", cmp.Or(b.Centre, "Computing centre"))
		p.font("", 10)
		p.text(margin, left, "L", b.Issuer)
	}, func() {
		p.font("B", 20)
		p.text(right, 70, "R", b.Kind())
	})
	p.Ln(14)
	facts := [][2]string{{"Number", cmp.Or(b.Number, "none yet")}, {"Date", words.Date(b.issued())}, {"Period", b.dates()}}
	if !b.Draft() && b.Total().Coins > 0 {
		facts = append(facts, [2]string{"Due", words.Date(b.issued().AddDate(0, 0, b.DueDays))})
	}
	p.beside(func() {
		p.quiet()
		p.text(margin, left, "L", "Billed to")
		p.font("B", 10)
		p.text(margin, left, "L", b.IssuedTo)
		p.font("", 10)
		if b.CostCentre != "" {
			p.text(margin, left, "L", "Cost centre "+b.CostCentre)
		}
		p.text(margin, left, "L", b.Payer)
	}, func() {
		for _, fact := range facts {
			p.quiet()
			p.SetX(right)
			p.Cell(16, lineHeight, fact[0])
			p.font("", 10)
			p.text(right+16, 54, "R", fact[1])
		}
	})
	p.Ln(12)
}

func (p page) row(cells ...string) {
	var steps []func()
	x := margin
	for i, c := range columns {
		at := x
		steps = append(steps, func() { p.text(at, c.width, c.align, cells[i]) })
		x += c.width
	}
	p.beside(steps...)
	p.rule()
}

func (p page) lines(b Bill) {
	headings := func() {
		p.font("B", 9.5)
		var names []string
		for _, c := range columns {
			names = append(names, c.heading)
		}
		p.row(names...)
		p.font("", 9.5)
	}
	headings()
	for _, line := range b.Lines {
		if p.GetY() > pageBottom-4*lineHeight {
			p.AddPage()
			headings()
		}
		p.row(b.describe(line), quantity(line.OwnUnits()), line.Unit, line.Number(), line.Money().Number())
	}
}

func (p page) totals(b Bill) {
	sum := func(label string, amount money.Sum) {
		p.SetX(margin + 70)
		p.Cell(55, lineHeight, printable(label))
		p.text(margin+125, 45, "R", amount.String())
		p.Ln(1)
	}
	p.Ln(2)
	if b.TaxMillionths > 0 {
		p.font("", 10)
		sum("Before tax", b.Total())
		sum(fmt.Sprintf("%s, %s%%", b.TaxName, percent(b.TaxMillionths)), b.tax())
	}
	p.font("B", 11)
	sum("Total", b.gross())
}

func (p page) notes(b Bill) {
	p.Ln(10)
	p.font("", 10)
	if b.Draft() {
		p.text(margin, pageWidth, "L", "This is a draft. Its figures may change, and it is not to be paid.")
	} else if b.Total().Coins < 0 {
		p.text(margin, pageWidth, "L", "This amount is in your favour.")
	}
	p.text(margin, pageWidth, "L", b.Terms)
	p.Ln(2)
	p.quiet()
	p.text(margin, pageWidth, "L", fmt.Sprintf(
		"Quantities are use less refunds, and less what was invoiced before for %s. The group's statement lists every job.", b.Quarter))
}
