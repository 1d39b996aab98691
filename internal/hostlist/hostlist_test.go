package hostlist

import (
	"slices"
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"kp001":                "kp001",
		"kp[001-002,010],big1": "kp001 kp002 kp010 big1",
		"n[9-11]":              "n9 n10 n11",
		"r[1-2]n[0-1]-ib":      "r1n0-ib r1n1-ib r2n0-ib r2n1-ib",
		" a, b ,,c[1, 3]":      "a b c1 c3",
	} {
		names, err := Expand(list)
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("Expand(%q) = %q, %v; want %q", list, got, err, want)
		}
	}
}

func TestBadListsAreRefused(t *testing.T) {
	for list, want := range map[string]string{
		"n[1-999999999]":           "limit",
		"a[1-999]b[1-999]c[1-999]": "limit",
		"n[1-3":                    "never closed",
		"n[3-1]":                   "rising range",
		"n[]":                      "rising range",
		"n1|n2":                    "cannot be part",
	} {
		if _, err := Count(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Count(%q) = %v, want an error with %q", list, err, want)
		}
	}
}

func TestCompress(t *testing.T) {
	got := Compress(strings.Fields("n10 kp003 n9 kp001 head kp002 kp007 kp001 n"))
	if want := "head,kp[001-003,007],n,n[9-10]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("kp[001-003,9-11],r[1-2]n[0-1]x,7")
	f.Fuzz(func(t *testing.T, list string) {
		count, err := Count(list)
		if err != nil || count > 2000 {
			return
		}
		names, _ := Expand(list)
		if len(names) != count {
			t.Fatalf("%q has %d names, counted as %d", list, len(names), count)
		}
		again, err := Expand(Compress(names))
		if err != nil && len(list) > 200 {
			return // near the limit on a name's length, which only the first number of a bracket counts toward
		}
		slices.SortFunc(names, Compare)
		if !slices.Equal(again, slices.Compact(names)) {
			t.Fatalf("%q came back as %q, %v", list, again, err)
		}
	})
}
