package collect

import (
	"testing"

	"pgregory.net/rapid"

	"corehours/internal/calendar"
	"corehours/ledger/store"
)

// Passes come at any times and fail at any window. The first that succeeds must leave nothing out.
func TestPlansLeaveNoGap(t *testing.T) {
	const origin = calendar.Time(1000 * day)
	rapid.Check(t, func(t *rapid.T) {
		longest := calendar.Seconds(rapid.IntRange(1, 30).Draw(t, "window")) * day
		sweep := Sweep{calendar.Span{From: origin, Until: origin.Add(90 * day)}, origin.Add(97 * day), rapid.Bool().Draw(t, "whole")}
		p := plan{first: origin, now: origin}
		for range rapid.IntRange(1, 20).Draw(t, "passes") {
			p.now, p.since = p.now.Add(calendar.Seconds(rapid.IntRange(1, 40*24).Draw(t, "hours"))*3600), 0
			if rapid.IntRange(0, 5).Draw(t, "backfill") == 0 {
				p.since = origin.Add(-calendar.Seconds(rapid.IntRange(1, 200).Draw(t, "days back")) * day)
			}
			if p.now >= sweep.After {
				p.sweeps = []Sweep{sweep}
			}
			windows, before := p.windows(longest), p.askedWithin(calendar.Always)
			done := min(len(windows), rapid.IntRange(0, 2*len(windows)).Draw(t, "windows done"))
			for i, w := range windows[:done] {
				if w.Length() == 0 || w.Length() > longest || w.Until > p.now || i > 0 && w.From < windows[i-1].Until {
					t.Fatalf("bad window %v of %v", w, windows)
				}
				p.covered = append(p.covered, store.Covering{Span: w, Asked: p.now})
			}
			if done < len(windows) {
				continue
			}
			if all := p.askedWithin(calendar.Always); len(all) != 1 || all[0].From > origin || all[0].Until != p.now {
				t.Fatalf("covered only %v", all)
			}
			asked := join(windows)
			if n := len(before); n > 0 && asked[len(asked)-1].From > max(before[0].From, before[n-1].Until.Add(-overlap)) {
				t.Fatalf("%v does not overlap %v", asked, before)
			}
			late := p.askedWithin(calendar.Span{From: sweep.After, Until: calendar.Forever})
			if p.sweeps != nil && len(join(uncovered(sweep.Span, late))) > 0 {
				t.Fatalf("after the grace days, only %v was asked for", late)
			}
		}
	})
}

func TestAnOrdinaryNightAsksForTwoDays(t *testing.T) {
	const now = calendar.Time(1000 * day)
	p := plan{now: now}
	for nights := calendar.Seconds(30); nights > 0; nights-- {
		then := now.Add(-nights * day)
		p.covered = append(p.covered, store.Covering{Span: calendar.Span{From: then.Add(-2 * day), Until: then}, Asked: then})
	}
	if got := p.windows(7 * day); len(got) != 1 || got[0] != (calendar.Span{From: now.Add(-2 * day), Until: now}) {
		t.Errorf("asked for %v", got)
	}
}
