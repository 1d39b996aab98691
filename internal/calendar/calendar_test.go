package calendar

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func zoned(t *testing.T, name string, first time.Month) Calendar {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return Calendar{zone, first}
}

func TestQuarters(t *testing.T) {
	for _, c := range []struct {
		zone           string
		first          time.Month
		quarter, start string
		hours          Seconds
	}{
		{"America/Denver", 0, "2026Q1", "2026-01-01 00:00", 2159},
		{"Europe/Berlin", time.January, "2026q4", "2026-10-01 00:00", 2209},
		{"America/Detroit", time.July, "2026-Q3", "2027-01-01 00:00", 2159},
		{"Europe/London", time.February, "2026Q4", "2026-11-01 00:00", 2208},
		{"America/Asuncion", 0, "2023Q4", "2023-10-01 01:00", 2207}, // midnight was skipped
	} {
		cal := zoned(t, c.zone, c.first)
		q, err := ParseQuarter(c.quarter)
		span := cal.Span(q)
		if start := span.From.In(cal.Zone).Format("2006-01-02 15:04"); err != nil || start != c.start || span.Length() != c.hours*3600 {
			t.Errorf("%+v: starts %s and lasts %d s, %v", c, start, span.Length(), err)
		}
		if cal.Quarter(span.From-1) != q-1 || cal.Quarter(span.From) != q || cal.Quarter(span.Until-1) != q || cal.Quarter(span.Until) != q+1 {
			t.Errorf("%+v: the edges are in the wrong quarters", c)
		}
	}
}

func TestTwinShowsTheSameClock(t *testing.T) {
	for zone, want := range map[string]int{"Europe/Berlin": 8, "Australia/Lord_Howe": 4, "UTC": 0} {
		cal, found := zoned(t, zone, 0), 0
		for at := cal.Midnight(2026, 1, 1); at < cal.Midnight(2027, 1, 1); at += 900 {
			if twin, ok := cal.Twin(at); ok {
				if found++; twin == at || twin.In(cal.Zone).Format(time.DateTime) != at.In(cal.Zone).Format(time.DateTime) {
					t.Errorf("%s is no twin of %s", twin.In(cal.Zone), at.In(cal.Zone))
				}
			}
		}
		if found != want {
			t.Errorf("%s: %d quarter-hours have twins, want %d", zone, found, want)
		}
	}
}
