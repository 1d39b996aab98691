package merge

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

const day, start = 86400, 20500 * 86400 // a midnight

var utc = calendar.Calendar{Zone: time.UTC}

func record(change func(*event.Run)) Record {
	r := event.Run{
		JobID: "5_1", JobIDRaw: "7", State: event.Completed, Account: "a", Name: "x", Submit: start, Start: start + 100, End: start + 3*day + 50,
		NodeList: "n1", Allocated: event.Resources{CPUs: 4, MemMiB: 1049088}, CPUMillis: 9000, MaxRSSKiB: 77, Tasks: 1,
	}
	change(&r)
	return Record{Run: r}
}

func fold(cal calendar.Calendar, records ...Record) event.Run {
	known := records[0]
	for _, r := range records[1:] {
		known = Records(&known, &r, cal)
	}
	known.Unsure = 0
	return known.Run
}

// TestViewsOfOneRunMeetInAnyOrder gives each set of views, shuffled and with repeats.
func TestViewsOfOneRunMeetInAnyOrder(t *testing.T) {
	whole := record(func(r *event.Run) { r.Suspended = 600 })
	window := func(from, until calendar.Time, suspended calendar.Seconds) Record {
		return record(func(r *event.Run) {
			if until < r.End {
				r.End, r.Unsure = until, event.EndCut
			}
			r.Start, r.Suspended = max(r.Start, from), suspended
		})
	}
	running := func(until calendar.Time) Record {
		return record(func(r *event.Run) { r.State, r.Unfinished, r.End, r.CPUMillis = event.Running, true, until, 5 })
	}
	like := func(change func(*event.Run)) Record { r := whole; change(&r.Run); return r }
	random := rand.New(rand.NewPCG(3, 4))
	for name, views := range map[string][]Record{
		"earlier views": {whole, running(start + day), running(start + 2*day), running(start + 90*day),
			record(func(r *event.Run) {
				*r = event.Run{JobID: "5_[1-3]", JobIDRaw: "7", State: event.Pending, Submit: start, Unfinished: true}
			})},
		"windows":                {window(0, start+day, 200), window(start+day, start+2*day, 0), window(start+2*day, start+9*day, 400)},
		"windows and the whole":  {whole, window(0, start+day, 200), window(start+day, start+9*day, 400)},
		"a window while it runs": {running(start + day), window(start+day, start+9*day, 600)},
		"a runaway's windows": {whole, running(start + 30*day), record(func(r *event.Run) {
			r.State, r.Unfinished, r.Start, r.End = event.Running, true, start+30*day, start+60*day
		})},
		"poorer exports": {whole,
			like(func(r *event.Run) { r.Allocated.MemMiB, r.Unsure = 1<<20, event.MemRounded }),
			like(func(r *event.Run) { r.Allocated.MemMiB, r.Unsure = 4000, event.MemRequested }),
			like(func(r *event.Run) { r.JobIDRaw, r.Name, r.CPUMillis, r.MaxRSSKiB, r.Tasks = r.JobID, "", 0, 0, 0 })},
	} {
		for range 200 {
			order := append(append([]Record{}, views...), views[random.IntN(len(views))])
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			if got := fold(utc, order...); got != whole.Run {
				t.Fatalf("%s, in the order\n%+v\ngot  %+v\nwant %+v", name, order, got, whole.Run)
			}
		}
	}
}

func TestTheLaterCorrectionWins(t *testing.T) {
	first := record(func(*event.Run) {})
	for name, corrected := range map[string]Record{
		"account":       record(func(r *event.Run) { r.Account = "b" }),
		"shorter":       record(func(r *event.Run) { r.End -= day }),
		"repaired":      record(func(r *event.Run) { r.End = r.Start }),
		"moved":         record(func(r *event.Run) { r.Start, r.End = r.Start+60, r.End+60 }),
		"a later day":   record(func(r *event.Run) { r.Start, r.End = r.Start+5*day, r.End+5*day }),
		"a later start": record(func(r *event.Run) { r.Start += 7997 }),
		"other nodes":   record(func(r *event.Run) { r.Start, r.NodeList = start+day, "n2" }),
		"memory":        record(func(r *event.Run) { r.Allocated.MemMiB = 1024 }),
	} {
		if fold(utc, first, corrected) != corrected.Run || fold(utc, corrected, first) != first.Run {
			t.Errorf("%s: the later import did not win", name)
		}
	}
}

func TestALongerViewKeepsTheSuspension(t *testing.T) {
	view := func(seconds, suspended calendar.Seconds) Record {
		return record(func(r *event.Run) { r.Unfinished, r.End, r.Suspended = true, r.Start.Add(seconds), suspended })
	}
	if got := fold(utc, view(5000, 3000), view(5010, 0)); got.RunSeconds() != 2010 {
		t.Errorf("got %+v", got)
	}
}

func TestAStartMovedByBootingIsNoWindow(t *testing.T) {
	booting := record(func(r *event.Run) { r.Unfinished, r.End = true, r.Start+400 })
	finished := record(func(r *event.Run) { r.Start += 187 })
	if got := fold(utc, booting, finished); got != finished.Run {
		t.Errorf("got %+v", got)
	}
}

func TestASureReadingOfTheRepeatedHourWins(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Berlin")
	first := calendar.At(time.Date(2025, 10, 26, 0, 10, 0, 0, time.UTC))
	guessed := record(func(r *event.Run) { r.Submit, r.Start, r.End, r.Unsure = first, first, first+600, event.HourRepeated })
	sure := record(func(r *event.Run) { r.Submit, r.Start, r.End = first+3600, first+3600, first+4200 })
	if cal := (calendar.Calendar{Zone: zone}); fold(cal, guessed, sure) != sure.Run || fold(cal, sure, guessed) != sure.Run {
		t.Errorf("got %+v and %+v", fold(cal, guessed, sure), fold(cal, sure, guessed))
	}
}
