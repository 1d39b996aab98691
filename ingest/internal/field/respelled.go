package field

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// AmbiguousDate is a date such as 01/02/2026 in a file that nowhere shows whether day or month comes first.
type AmbiguousDate struct{ Text string }

func (a *AmbiguousDate) Error() string {
	return fmt.Sprintf("the date %q may have the day or the month first; save dates as 2026-01-31 08:00:00", a.Text)
}

type dateOrder uint8

const (
	dayFirst dateOrder = 1 << iota
	monthFirst
	yearFirst // of two digits
)

const clockPattern = `(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]0+)?)?[ \x{202f}]?([AaPp][Mm])?`

var (
	spelledClock = regexp.MustCompile(`^` + clockPattern + `$`)
	spelledTime  = regexp.MustCompile(`^(?:[A-Za-z]{3},? )?(\d{1,4}|[A-Za-z]{3,9})([-/. ])\s?(\d{1,2}|[A-Za-z]{3,9})[-/., ]\s?(\d{1,4})(?:T|,? +|-)` +
		clockPattern + ` ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$`)
	shortDate = regexp.MustCompile(`(?:^|[^\d./-])(\d\d)[-/.]\d\d[-/.](\d\d)[-T ]\d\d:\d\d`)
	yearLast  = regexp.MustCompile(`(?:^|[^\d/-])(\d{1,2})[-/](\d{1,2})[-/](?:\d\d|\d{4}),? \d{1,2}:\d\d`)
)

// Learn looks through the opening lines of a file for dates that show whether day or month comes first.
func (c *Clock) Learn(opening func(lines int) []string) {
	if slices.ContainsFunc(opening(100), shortDate.MatchString) && yearsComeFirst(opening(50_000)) {
		c.order = yearFirst
		return
	}
	if !slices.ContainsFunc(opening(100), yearLast.MatchString) {
		return
	}
	for _, line := range opening(50_000) {
		for _, m := range yearLast.FindAllStringSubmatch(line, -1) {
			first, _ := Digits(m[1])
			second, _ := Digits(m[2])
			c.learn(first, second)
		}
	}
}

// yearsComeFirst tells 26.02.03 from 03.02.26: an export has more days than years.
func yearsComeFirst(lines []string) bool {
	firsts, lasts := map[string]bool{}, map[string]bool{}
	for _, line := range lines {
		for _, m := range shortDate.FindAllStringSubmatch(line, -1) {
			firsts[m[1]], lasts[m[2]] = true, true
		}
	}
	years := slices.Sorted(maps.Keys(firsts))
	return len(lasts) > len(firsts) && years[0] > "12" // else they may be months
}

func (c *Clock) learn(first, second int64) {
	if first > 12 && first <= 31 && second <= 12 {
		c.order |= dayFirst
	}
	if second > 12 && second <= 31 && first <= 12 {
		c.order |= monthFirst
	}
}

// LooksLikeTime reports whether text has the shape of a time, without asking which.
func LooksLikeTime(text string) bool {
	if _, ok := isoSeconds(text); ok || Never(text) {
		return true
	}
	if value, ok := Decimal(text); ok {
		return isSerial(value) || value >= 1e8 && value < 1e10
	}
	return spelledTime.MatchString(text)
}

// A spreadsheet counts days since 1899. These lie between 1995 and 2091.
func isSerial(value float64) bool { return value > 35000 && value < 70000 }

// respelled reads a time with an offset, or one that a spreadsheet has rewritten.
func (c *Clock) respelled(text string) (Stamp, error) {
	if value, ok := Decimal(text); ok && isSerial(value) {
		const daysTo1970 = 25569
		wall := (value - daysTo1970) * day
		stamp := c.local(int64(math.Round(wall)))
		stamp.Coarse = math.Abs(wall-math.Round(wall)) > 0.1
		return stamp, nil
	}
	if n, err := Whole(text); err == nil && n >= 1e8 && n < 1<<32 {
		return Exactly(n), nil
	}
	if m := spelledTime.FindStringSubmatch(text); m != nil {
		year, month, date, certain := c.date(m[1], m[2], m[3], m[4])
		days, isDate := daysSince1970(year, month, date)
		seconds, isTime := clockSeconds(m[5:])
		if isDate && isTime && seconds < day {
			if !certain {
				return Stamp{}, &AmbiguousDate{text}
			}
			stamp := c.place(days*day+seconds, m[9])
			stamp.Coarse = m[7] == ""
			return stamp, nil
		}
	}
	return Stamp{}, fmt.Errorf("%.40q is not a date and time such as 2026-01-31T08:00:00", text)
}

func (c *Clock) date(a, separator, b, z string) (year, month, date int64, certain bool) {
	first, firstIsNumber := Digits(a)
	second, secondIsNumber := Digits(b)
	year, _ = Digits(z)
	if len(a) == 4 && firstIsNumber {
		if !secondIsNumber {
			second = monthNamed(b)
		}
		return first, second, year, true
	}
	if c.order == yearFirst && firstIsNumber && secondIsNumber && len(z) == 2 {
		return 2000 + first, second, year, true
	}
	if len(z) == 2 {
		year += 2000
	}
	switch {
	case !firstIsNumber:
		return year, monthNamed(a), second, true
	case !secondIsNumber:
		return year, monthNamed(b), first, true
	case separator == "-" && len(z) == 2: // the year may come first as well
		return year, min(first, second), max(first, second), false
	case separator == "." || first == second:
		return year, second, first, true
	}
	c.learn(first, second)
	if second > 12 || first <= 12 && c.order == monthFirst {
		return year, first, second, true
	}
	return year, second, first, first > 12 || c.order == dayFirst
}

func monthNamed(name string) int64 {
	at := strings.Index("jan feb mar apr may jun jul aug sep oct nov dec ", strings.ToLower(name[:3])+" ")
	if at < 0 {
		return 0
	}
	return int64(at/4 + 1)
}

// clockSeconds takes the four groups of clockPattern.
func clockSeconds(parts []string) (int64, bool) {
	h, _ := Digits(parts[0])
	m, _ := Digits(parts[1])
	s, _ := Digits(parts[2])
	if half := strings.ToUpper(parts[3]); half != "" {
		if h > 12 {
			return 0, false
		}
		if h %= 12; half == "PM" {
			h += 12
		}
	}
	return h*3600 + m*60 + s, m < 60 && s < 60
}

func (c *Clock) place(wall int64, offset string) Stamp {
	if offset == "" {
		return c.local(wall)
	}
	digits := strings.Map(onlyDigit, offset) + "0000"
	east := pair(digits[0], digits[1])*3600 + pair(digits[2], digits[3])*60
	if offset[0] == '-' {
		east = -east
	}
	return Exactly(wall - east)
}
