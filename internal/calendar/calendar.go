// Package calendar names instants and the quarters that a site bills by.
package calendar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Time is an instant in Unix seconds, Slurm's own resolution. Zero means unknown or never.
type Time int64

// Seconds is a length of time.
type Seconds int64

// Forever is later than any instant that a ledger holds.
const Forever Time = 1 << 36

// At converts from the standard library's time.
func At(t time.Time) Time { return Time(t.Unix()) }

// In converts to the standard library's time.
func (t Time) In(zone *time.Location) time.Time { return time.Unix(int64(t), 0).In(zone) }

// Add returns the instant that comes s later.
func (t Time) Add(s Seconds) Time { return t + Time(s) }

// Sub returns the time from earlier to t.
func (t Time) Sub(earlier Time) Seconds { return Seconds(t - earlier) }

// Span is the time from From up to, but not including, Until.
type Span struct{ From, Until Time }

// Always spans all time.
var Always = Span{0, Forever}

// Length is zero for an empty span.
func (s Span) Length() Seconds { return max(0, s.Until.Sub(s.From)) }

// Holds reports whether t lies in the span.
func (s Span) Holds(t Time) bool { return s.From <= t && t < s.Until }

// Clip returns the part of s that lies in other.
func (s Span) Clip(other Span) Span { return Span{max(s.From, other.From), min(s.Until, other.Until)} }

// Quarter counts quarters, so that q+1 is the next. Zero means none.
type Quarter int32

var quarterName = regexp.MustCompile(`^\s*([12]\d{3})[- ]?[Qq]([1-4])\s*$`)

// ParseQuarter reads a name such as 2026Q1.
func ParseQuarter(text string) (Quarter, error) {
	m := quarterName.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%q is not a quarter; write it like 2026Q1", text)
	}
	year, _ := strconv.Atoi(m[1])
	return Quarter(year*4 + int(m[2][0]-'1')), nil
}

func (q Quarter) String() string { return strconv.Itoa(int(q/4)) + "Q" + strconv.Itoa(int(q%4+1)) }

// MarshalText writes the quarter's name.
func (q Quarter) MarshalText() ([]byte, error) { return []byte(q.String()), nil }

// UnmarshalText reads the quarter's name.
func (q *Quarter) UnmarshalText(text []byte) (err error) {
	*q, err = ParseQuarter(string(text))
	return err
}

// Calendar places quarters in time. A quarter is named for the year in which its Q1 begins.
type Calendar struct {
	Zone       *time.Location
	FirstMonth time.Month // of Q1; zero means January
}

func (c Calendar) shift() int { return max(int(c.FirstMonth), 1) - 1 }

// Quarter returns the quarter that holds t.
func (c Calendar) Quarter(t Time) Quarter {
	year, month, _ := t.In(c.Zone).Date()
	return Quarter((year*12 + int(month) - 1 - c.shift()) / 3)
}

// Span returns the real time that a quarter covers, clock changes included.
func (c Calendar) Span(q Quarter) Span { return Span{c.start(q), c.start(q + 1)} }

func (c Calendar) start(q Quarter) Time {
	months := int(q)*3 + c.shift()
	return c.Midnight(months/12, time.Month(months%12+1), 1)
}

// Midnight returns the first instant of a day, also where a clock change skips or repeats 00:00.
func (c Calendar) Midnight(year int, month time.Month, day int) Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, c.Zone)
	if t.Hour() > 12 {
		_, change := t.ZoneBounds()
		return At(change)
	}
	if twin, ok := c.Twin(At(t)); ok {
		return min(twin, At(t))
	}
	return At(t)
}

// Twin returns the other instant at which the clock read the same as at t, when t is in the repeated autumn hour.
func (c Calendar) Twin(t Time) (Time, bool) {
	local := t.In(c.Zone)
	_, offset := local.Zone()
	began, ends := local.ZoneBounds()
	if !began.IsZero() {
		_, before := began.Add(-time.Second).Zone()
		if twin := t - Time(before-offset); twin < At(began) {
			return twin, true
		}
	}
	if !ends.IsZero() {
		_, after := ends.Zone()
		if twin := t + Time(offset-after); twin >= At(ends) {
			return twin, true
		}
	}
	return 0, false
}

// ParseQuarters reads one quarter, or a range such as 2024Q1..2025Q4.
func ParseQuarters(text string) (first, last Quarter, err error) {
	from, to, isRange := strings.Cut(text, "..")
	if first, err = ParseQuarter(from); err != nil || !isRange {
		return first, first, err
	}
	if last, err = ParseQuarter(to); err == nil && last < first {
		err = fmt.Errorf("%s is before %s; name the earlier quarter first", last, first)
	}
	return first, last, err
}
