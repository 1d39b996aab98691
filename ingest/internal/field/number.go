// Package field reads single values as Slurm prints them and as spreadsheets save them again.
package field

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/slurmvalue"
)

// Digits reads a number of up to 15 digits and nothing else.
func Digits(text string) (n int64, ok bool) {
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, text != "" && len(text) <= 15
}

var (
	grouped   = regexp.MustCompile(`^[1-9]\d{0,2}([,.' \x{a0}\x{202f}]\d{3})+$`)
	decimal   = regexp.MustCompile(`^\d+(\.\d+)?([eE][-+]?\d{1,3})?$`)
	inBinaryK = regexp.MustCompile(`^(\d{1,6})(\.50)?K$`)
)

// Whole reads a count: 3600, or 3,600 or 3600.0 from a spreadsheet, or 2K and 1.50K, which sacct prints for 2048 and 1536.
// It refuses what has lost digits, such as 1.02K and 1.23457E+06.
func Whole(text string) (int64, error) {
	if n, ok := Digits(text); ok {
		return n, nil
	}
	if m := inBinaryK.FindStringSubmatch(text); m != nil {
		n, _ := Digits(m[1])
		if m[2] != "" {
			return n*1024 + 512, nil
		}
		return n * 1024, nil
	}
	if grouped.MatchString(text) {
		if len(text) <= len("999.000") && strings.HasSuffix(text, ".000") {
			return 0, fmt.Errorf("%q may have a decimal point or a thousands point; save numbers without either", text)
		}
		if n, ok := Digits(strings.Map(onlyDigit, text)); ok {
			return n, nil
		}
	}
	if value, ok := Decimal(text); ok && value == math.Trunc(value) && value < 1e15 {
		mantissa, _, scientific := strings.Cut(strings.ToLower(text), "e")
		if !scientific || value < 1e5 || len(strings.Map(onlyDigit, mantissa)) >= len(strconv.Itoa(int(value))) {
			return int64(value), nil
		}
	}
	if strings.HasSuffix(text, "K") {
		return 0, fmt.Errorf("%.40q is rounded; export with --noconvert", text)
	}
	return 0, fmt.Errorf("%.40q is not a whole number", text)
}

func onlyDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}

// Decimal reads an unsigned number with a decimal point or comma.
func Decimal(text string) (float64, bool) {
	text = strings.Replace(text, ",", ".", 1)
	if !decimal.MatchString(text) {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// Duration reads [D-]HH:MM:SS, or the time of day or fraction of a day that a spreadsheet makes of it.
func Duration(text string) (calendar.Seconds, error) {
	days, clock := int64(0), text
	if dash := len(text) - len("-00:00:00"); dash > 0 && dash < 7 && text[dash] == '-' {
		if n, ok := Digits(text[:dash]); ok {
			days, clock = n, text[dash+1:]
		}
	}
	if seconds, ok := timeOfDay(clock); ok {
		return calendar.Seconds(days*day + seconds), nil
	}
	if m := spelledClock.FindStringSubmatch(text); m != nil && m[3] != "" {
		if seconds, ok := clockSeconds(m[1:]); ok {
			return calendar.Seconds(seconds), nil
		}
	}
	if strings.Count(text, ":") == 2 {
		if seconds, err := slurmvalue.Seconds(text); err == nil {
			return calendar.Seconds(seconds), nil
		}
	}
	if value, ok := Decimal(text); ok && value < 1 {
		return calendar.Seconds(math.Round(value * day)), nil
	}
	return 0, fmt.Errorf("%.40q is not a length of time such as 01:30:00 or 2-12:00:00", text)
}

// Millis reads CPU time, which sacct prints as MM:SS.mmm while it is below an hour.
func Millis(text string) (int64, error) {
	if n := len("00:00.000"); len(text) == n && text[2] == ':' && text[5] == '.' {
		seconds, ok := timeOfDay("00:" + text[:5])
		if millis, whole := Digits(text[6:]); ok && whole {
			return seconds*1000 + millis, nil
		}
	}
	if clock, fraction, ok := strings.Cut(text, "."); ok && strings.Contains(clock, ":") {
		seconds, err := slurmvalue.Seconds(clock)
		if millis, whole := Digits((fraction + "000")[:3]); err == nil && whole {
			return seconds*1000 + millis, nil
		}
	}
	seconds, err := Duration(text)
	return int64(seconds) * 1000, err
}
