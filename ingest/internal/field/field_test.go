package field

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"corehours/internal/calendar"
)

func TestClockAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "Europe/Berlin", "America/Denver", "Australia/Lord_Howe", "America/Santiago", "Asia/Kolkata"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		clock, site := NewClock(zone), calendar.Calendar{Zone: zone}
		for range 5000 {
			at := calendar.Time(1e8 + random.Int64N(4e9))
			if _, change := at.In(zone).ZoneBounds(); random.IntN(2) == 0 && !change.IsZero() {
				at = calendar.At(change).Add(calendar.Seconds(random.IntN(5*3600) - 9000))
			}
			twin, repeated := site.Twin(at)
			if !repeated {
				twin = at
			}
			text := at.In(zone).Format("2006-01-02T15:04:05")
			if got, err := clock.Read(text); err != nil || got != (Stamp{Early: min(at, twin), Late: max(at, twin), Local: true}) {
				t.Fatalf("%s in %s: %+v, %v; want %d and %d", text, name, got, err, at, twin)
			}
		}
	}
}

func TestWhole(t *testing.T) {
	for text, want := range map[string]int64{
		"7": 7, "12.0": 12, "3,600": 3600, "3.600": 3600, "1\u00a0234\u00a0567": 1234567, "2K": 2048, "1.50K": 1536, "3.6e3": 3600,
		"1.234567E+06": 1234567, "1.23457E+06": -1, "1.02K": -1, "24.000": -1, "1.5": -1, "-1": -1, "": -1, "NaN": -1,
	} {
		if got, err := Whole(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("Whole(%q) = %d, %v", text, got, err)
		}
	}
}

func TestMillis(t *testing.T) {
	for text, want := range map[string]int64{
		"00:00:00": 0, "01:31.654": 91654, "1:31.6": 91600, "02:00:01": 7201e3, "119-19:49:22": 10352962e3, "30:00:00": 108000e3,
		"0.5": 43200e3, "01:30": -1, "90": -1, "00:61:x": -1,
	} {
		if got, err := Millis(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("Millis(%q) = %d, %v", text, got, err)
		}
	}
}
