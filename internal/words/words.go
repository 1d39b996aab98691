// Package words puts numbers, dates and lists into sentences, the same way in the terminal, statements and mail.
package words

import (
	"fmt"
	"math"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"corehours/internal/event"
)

var english = message.NewPrinter(language.English)

// Number writes a number with thousands separators and a fixed count of decimals.
func Number(n float64, decimals int) string {
	if math.Abs(n) < 0.5*math.Pow10(-decimals) {
		n = 0 // never -0.0
	}
	return english.Sprintf("%.*f", decimals, n)
}

// Short writes a number to at most four decimals, without trailing zeros.
func Short(n float64) string { return trimmed(n, 4) }

// Exact writes a number for a printed page: with as many decimals as it needs, up to some, and with a true minus sign.
func Exact(n float64, decimals int) string {
	return strings.Replace(trimmed(n, decimals), "-", "−", 1)
}

func trimmed(n float64, decimals int) string {
	text := Number(n, decimals)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "-0" {
		return "0"
	}
	return text
}

// Hours writes an amount as finely as a reader cares: a large one has no decimals.
func Hours(a event.Amount) string {
	switch size := max(a, -a); {
	case size >= 100*event.Hour:
		return Exact(a.Hours(), 0)
	case size >= event.Hour:
		return Exact(a.Hours(), 1)
	}
	return Exact(a.Hours(), 3)
}

// Percent writes part/whole, and never rounds something to nothing.
func Percent(part, whole event.Amount) string {
	percent := 100 * float64(part) / float64(max(whole, 1))
	if percent > 0 && percent < 0.5 {
		return "under 1%"
	}
	return Exact(percent, 0) + "%"
}

// Count writes "1 job" or "1,200 jobs".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(float64(n), 0) + " " + noun + "s"
}

// List writes "a, b and c".
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return fmt.Sprintf("%s and %s", strings.Join(items[:last], ", "), items[last])
	}
	return strings.Join(items, "")
}

// Day writes "3 March".
func Day(t time.Time) string { return t.Format("2 January") }

// Date writes "3 March 2026".
func Date(t time.Time) string { return t.Format("2 January 2006") }

// Inert keeps a spreadsheet from taking a cell of a CSV file for a formula.
func Inert(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
