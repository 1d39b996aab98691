package site

import (
	"fmt"
	"testing"
	"time"
)

func TestNoNightIsSkippedOrDoubled(t *testing.T) {
	// These change their clocks at 02:00, at midnight, and by half an hour.
	for _, name := range []string{"Europe/Berlin", "America/Denver", "America/Santiago", "Australia/Lord_Howe"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, hour := range []int{0, 1, 2, 3, 23} {
			schedule, err := ParseSchedule(fmt.Sprintf("15 %d * * *", hour))
			if err != nil {
				t.Fatal(err)
			}
			at := time.Date(2025, 12, 31, 23, 59, 0, 0, zone)
			for day := 1; day <= 365; day++ {
				// A pass may end within the hour that is repeated.
				at = schedule.Next(at.Add(time.Duration(day%3) * 7 * time.Second))
				if at.YearDay() != day || at.Hour() != hour && at.Hour() != hour+1 {
					t.Fatalf("%s, %s: the pass of day %d is at %s", name, schedule, day, at)
				}
				if again := schedule.Next(at.Add(50 * time.Minute)); again.Sub(at) < 22*time.Hour {
					t.Fatalf("%s, %s: a pass at %s and again at %s", name, schedule, at, again)
				}
			}
		}
	}
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for _, text := range []string{"", "nightly", "30 2 * *", "0 0 30 2 *", "CRON_TZ=UTC", "TZ=UTC 0 2 * * *", "60 2 * * *"} {
		if _, err := ParseSchedule(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
