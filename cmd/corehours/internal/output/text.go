// Package output shows results in a terminal, or writes them for other programs.
package output

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Text makes users' text safe for one line of a terminal: control characters are shown as escapes, not obeyed.
func Text(text string) string {
	if !strings.ContainsFunc(text, steers) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if steers(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Lines is Text for a message of several lines.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Text(line)
	}
	return strings.Join(lines, "\n")
}

var english = message.NewPrinter(language.English)

// Number writes a number with thousands separators and a fixed count of decimals.
func Number(n float64, decimals int) string {
	if math.Abs(n) < 0.5*math.Pow10(-decimals) {
		n = 0 // never -0.0
	}
	return english.Sprintf("%.*f", decimals, n)
}

// Short writes a number to at most four decimals, without trailing zeros.
func Short(n float64) string { return strings.TrimSuffix(strings.TrimRight(Number(n, 4), "0"), ".") }

// Count writes "1 row" or "1,200 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprintf("%d %s", n, noun)
}
