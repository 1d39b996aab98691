package slurmvalue

import "testing"

func TestSeconds(t *testing.T) {
	for text, want := range map[string]int64{
		"90": 5400, "1:30": 90, "1:30:00": 5400, "2-12": 216000, "2-0:30": 174600, "365-00:00:01": 31536001,
		"": -1, "1:2:3:4": -1, "-5": -1, "1h": -1,
	} {
		if got, err := Seconds(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("Seconds(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestMiB(t *testing.T) {
	for text, want := range map[string]int64{
		"4000": 4000, "62.50G": 64000, "1tb": 1 << 20, "2252800K": 2200, "0": 0,
		"": -1, "G": -1, "-1G": -1, "1e3M": -1, "NaN": -1, "99999999P": -1,
	} {
		if got, err := MiB(text); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("MiB(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("1-02:03:04")
	f.Add("62.50G")
	f.Fuzz(func(t *testing.T, text string) {
		if seconds, err := Seconds(text); err == nil && seconds < 1<<40 {
			if again, _ := Seconds(Clock(seconds)); again != seconds {
				t.Errorf("%q is %d s, but %d s after Clock", text, seconds, again)
			}
		}
		if mib, err := MiB(text); err == nil && mib < 1<<40 {
			if again, _ := MiB(Size(mib)); again != mib {
				t.Errorf("%q is %d MiB, but %d after Size", text, mib, again)
			}
		}
	})
}
