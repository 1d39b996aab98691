package field

import (
	"time"

	"corehours/internal/calendar"
)

const (
	day    = 24 * 60 * 60
	isoDay = "2006-01-02T"
)

// Stamp is a time as an export gives it. The zero Stamp is unknown or never.
type Stamp struct {
	Early, Late calendar.Time // the two readings of a time in the repeated autumn hour; otherwise the same
	Local       bool          // it was printed without an offset
	Skipped     bool          // no clock in the site's zone ever showed it
	Coarse      bool          // a spreadsheet has dropped its seconds
}

// Exactly is the Stamp of an instant. Slurm's marks for "no value" give the zero Stamp.
func Exactly(t int64) Stamp {
	const first, last = 2 * day, 1<<32 - 2*day
	if t < first || t > last {
		return Stamp{}
	}
	return Stamp{Early: calendar.Time(t), Late: calendar.Time(t)}
}

// Known is false for Unknown and None.
func (s Stamp) Known() bool { return s.Early != 0 }

// Clock reads times, those without an offset as the site's clock showed them.
type Clock struct {
	zone  *time.Location
	order dateOrder

	// Clock readings from one to the other are far from any clock change, and have this offset.
	from, until, offset int64
	// The date read last, which most times share with the one before.
	today    string
	midnight int64
}

// NewClock returns a Clock for the site's zone.
func NewClock(zone *time.Location) *Clock { return &Clock{zone: zone} }

// Read reads a time in any spelling. Its error is an *AmbiguousDate where day and month cannot be told apart.
func (c *Clock) Read(text string) (Stamp, error) {
	if len(text) == len(time.DateTime) && text[:len(isoDay)] == c.today {
		if seconds, ok := timeOfDay(text[len(isoDay):]); ok {
			return c.local(c.midnight + seconds), nil
		}
	}
	if wall, ok := isoSeconds(text); ok {
		c.today, c.midnight = text[:len(isoDay)], wall-(wall%day+day)%day
		return c.local(wall), nil
	}
	if Never(text) {
		return Stamp{}, nil
	}
	if n, ok := Digits(text); ok && (n == 0 || len(text) == 9 || len(text) == 10) {
		return Exactly(n), nil
	}
	return c.respelled(text)
}

// Never reports whether text is one of the ways to give no time.
func Never(text string) bool {
	switch text {
	case "", "Unknown", "None", "unknown", "none", "UNKNOWN", "NONE", "N/A", "NA", "NaT":
		return true
	}
	return false
}

// local places a clock reading, given as seconds since 1970 on that clock.
func (c *Clock) local(wall int64) Stamp {
	if c.from <= wall && wall < c.until {
		stamp := Exactly(wall - c.offset)
		stamp.Local = true
		return stamp
	}
	before, after := c.offsetAt(wall-day), c.offsetAt(wall+day)
	early, late := wall-before, wall-after
	earlyHolds, lateHolds := c.offsetAt(early) == before, c.offsetAt(late) == after
	if lateHolds && !earlyHolds {
		early = late
	}
	stamp := Exactly(early)
	stamp.Local, stamp.Skipped = true, !earlyHolds && !lateHolds
	if lateHolds && stamp.Known() {
		stamp.Late = calendar.Time(late)
	}
	began, ends := time.Unix(early, 0).In(c.zone).ZoneBounds()
	c.from, c.until, c.offset = began.Unix()+day, ends.Unix()-day, c.offsetAt(early)
	if ends.IsZero() {
		c.until = int64(calendar.Forever)
	}
	return stamp
}

func (c *Clock) offsetAt(t int64) int64 {
	_, offset := time.Unix(t, 0).In(c.zone).Zone()
	return int64(offset)
}

// isoSeconds reads 2026-02-02T08:00:00, the spelling of nearly every row, much faster than time.Parse would.
func isoSeconds(text string) (int64, bool) {
	if len(text) != len(time.DateTime) || text[4] != '-' || text[7] != '-' || text[10] != 'T' && text[10] != ' ' {
		return 0, false
	}
	century, year := pair(text[0], text[1]), pair(text[2], text[3])
	days, isDate := daysSince1970(century*100+year, pair(text[5], text[6]), pair(text[8], text[9]))
	seconds, isTime := timeOfDay(text[11:])
	return days*day + seconds, isDate && isTime
}

func timeOfDay(text string) (int64, bool) {
	if len(text) != len(time.TimeOnly) || text[2] != ':' || text[5] != ':' {
		return 0, false
	}
	h, m, s := pair(text[0], text[1]), pair(text[3], text[4]), pair(text[6], text[7])
	return h*3600 + m*60 + s, h < 24 && m < 60 && s < 60
}

// pair reads two digits. Anything else gives a number too large for any part of a date.
func pair(tens, ones byte) int64 {
	if tens-'0' > 9 || ones-'0' > 9 {
		return 9999
	}
	return int64(tens-'0')*10 + int64(ones-'0')
}

var daysBefore = [...]int64{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// daysSince1970 takes the years that Slurm's 32-bit times can reach, in any zone.
func daysSince1970(year, month, date int64) (int64, bool) {
	if year < 1969 || year > 2106 || month < 1 || month > 12 || date < 1 {
		return 0, false
	}
	first, next := daysBefore[month-1], daysBefore[month]
	if year%4 == 0 && year != 2100 && month >= 2 {
		if next++; month > 2 {
			first++
		}
	}
	leapDays := (year - 1969) / 4
	if year > 2100 {
		leapDays--
	}
	return (year-1970)*365 + leapDays + first + date - 1, first+date <= next
}
