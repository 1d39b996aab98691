package site

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule is a cron schedule, read on a wall clock.
type Schedule struct {
	text  string
	times cron.Schedule
}

// ParseSchedule reads the five fields of a crontab line, or a name such as @daily.
func ParseSchedule(text string) (Schedule, error) {
	text = strings.Join(strings.Fields(text), " ")
	if strings.Contains(text, "TZ=") {
		return Schedule{}, fmt.Errorf("the schedule %q names a time zone; leave that out, as the site's timezone applies", text)
	}
	times, err := cron.ParseStandard(sundayAsZero(text))
	if err != nil {
		return Schedule{}, fmt.Errorf(`%q is not a schedule (%w); write minute, hour, day, month and weekday (0 to 7), like "30 2 * * *"`, text, err)
	}
	// The library looks five years ahead, and these hold a 29 February.
	if times.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return Schedule{}, fmt.Errorf("the schedule %q names a day that never comes", text)
	}
	return Schedule{text, times}, nil
}

func (s Schedule) String() string { return s.text }

// Next returns the first time due after t, on the clock of t's zone. A time that a clock change skips is due as the clock
// jumps, and one that it repeats is due once; the library would drop the first and give the second twice.
func (s Schedule) Next(t time.Time) time.Time {
	if _, interval := s.times.(cron.ConstantDelaySchedule); interval {
		return s.times.Next(t)
	}
	for wall := sameReading(t, time.UTC); ; {
		wall = s.times.Next(wall)
		due := sameReading(wall, t.Location())
		began, ends := due.ZoneBounds()
		if shown := sameReading(due, time.UTC); shown.Before(wall) {
			due = ends
		} else if shown.After(wall) {
			due = began
		}
		if due.After(t) {
			return due
		}
	}
}

// sameReading returns the instant at which a clock in zone reads as t does.
func sameReading(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// sundayAsZero spells out weekdays that reach 7, which is Sunday to cron and unknown to the library.
func sundayAsZero(schedule string) string {
	fields := strings.Fields(schedule)
	if len(fields) != 5 {
		return schedule
	}
	fields[4] = toSeven.ReplaceAllStringFunc(fields[4], func(item string) string {
		m := toSeven.FindStringSubmatch(item)
		first, _ := strconv.Atoi(cmp.Or(m[2], "7"))
		step, _ := strconv.Atoi(m[3])
		var days []string
		for day := first; day <= 7; day += max(1, step) {
			days = append(days, strconv.Itoa(day%7))
		}
		return m[1] + strings.Join(days, ",")
	})
	return strings.Join(fields, " ")
}

var toSeven = regexp.MustCompile(`(^|,)(?:([0-7])-)?7(?:/(\d))?\b`)
