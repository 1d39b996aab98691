package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corehours/ingest"
	"corehours/internal/calendar"
	"corehours/internal/event"
)

func TestWhatTheTimesOfARecordMean(t *testing.T) {
	const none = "-"
	for _, c := range []struct {
		name                                          string
		state, submit, start, end, elapsed, suspended string

		seconds calendar.Seconds
		doubts  event.Uncertainty
		says    string // part of a warning or of the reason for a reject
	}{
		{"suspended", "COMPLETED", "02-02T00:00", "02-02T00:00", "02-02T05:00", "7200", "03:00:00", 7200, 0, ""},
		{"suspended, by Elapsed alone", "COMPLETED", "02-02T00:00", "02-02T00:00", "02-02T05:00", "7200", none, 7200, 0, ""},
		{"resized, Start repeated", "COMPLETED", "02-02T13:00", "02-02T12:00", "02-02T16:00", "14400", none, 10800, 0, "-D"},
		{"resized, Elapsed from then", "COMPLETED", "02-02T13:00", "02-02T12:00", "02-02T16:00", "10800", none, 10800, 0, "-D"},
		{"resized and running", "RUNNING", "02-02T13:00", "02-02T12:00", "", "7200", none, 3600, event.SuspensionOutside | event.LimitUnknown, "-D"},
		{"ended, but without an End", "CANCELLED by 7", "02-02T08:00", "02-02T08:00", "", "17", none, 17, event.SuspensionOutside | event.LimitUnknown, ""},
		{"running, without Elapsed", "RUNNING", "02-02T08:00", "02-02T08:00", "", none, "00:00:00", 0, event.LimitUnknown, "only once it ends"},
		{"Elapsed too long", "COMPLETED", "02-02T08:00", "02-02T08:00", "02-02T09:00", "5000", none, 3600, 0, "disagrees"},
		{"Elapsed too short", "COMPLETED", "02-02T08:00", "02-02T08:00", "02-02T09:00", "1000", "00:00:00", 3600, 0, "disagrees"},
		{"Suspended past all reason", "CANCELLED", "02-02T08:00", "02-02T08:00", "02-02T09:00", "600", "400-00:00:00", 600, 0, "longer than the run"},
		{"into the repeated hour", "COMPLETED", "10-25T01:00", "10-25T01:00", "10-25T02:30", "9000", none, 9000, 0, ""},
		{"out of its second pass", "COMPLETED", "10-25T01:00", "10-25T02:30", "10-25T04:00", "5400", none, 5400, 0, ""},
		{"across it", "COMPLETED", "10-25T02:40", "10-25T02:40", "10-25T02:10", "1800", none, 1800, 0, ""},
		{"across it, without Elapsed", "COMPLETED", "10-25T02:40", "10-25T02:40", "10-25T02:10", none, "00:00:00", 1800, 0, "hour off"},
		{"within it", "COMPLETED", "10-25T01:00", "10-25T02:10", "10-25T02:40", "1800", none, 1800, event.HourRepeated, ""},
		{"within it, settled by Submit", "COMPLETED", "10-25T02:50", "10-25T02:10", "10-25T02:40", "1800", none, 1800, 0, ""},
		{"across the skipped hour", "COMPLETED", "03-29T01:30", "03-29T01:30", "03-29T03:30", "3600", "00:00:00", 3600, 0, ""},
		{"in the skipped hour", "COMPLETED", "03-29T01:30", "03-29T01:30", "03-29T02:30", "3600", "00:00:00", 3600, 0, "time zone"},
		{"another zone's change", "COMPLETED", "03-08T01:30", "03-08T01:30", "03-08T03:30", "3600", "00:00:00", 3600, 0, "time zone"},
		{"End before Start", "COMPLETED", "02-04T08:00", "02-04T09:00", "02-04T08:00", "0", none, -1, 0, "before it starts"},
		{"End before Submit", "COMPLETED", "02-05T08:00", "02-04T08:00", "02-04T09:00", "3600", none, -1, 0, "before it was submitted"},
		{"ran, but has no Start", "COMPLETED", "02-04T08:00", "", "02-04T09:00", "3600", none, -1, 0, "no Start"},
		{"no Submit", "COMPLETED", "", "02-04T08:00", "02-04T09:00", "3600", none, -1, 0, "no Submit"},
		{"no such day", "COMPLETED", "02-30T08:00", "02-30T08:00", "02-30T09:00", "3600", none, -1, 0, "not a date"},
	} {
		t.Run(c.name, func(t *testing.T) {
			head, row := "JobID|User|Account|Partition|NodeList|AllocTRES|State|Submit|Start|End", "1"+who+where[1:]+"|"+c.state
			for _, at := range []string{c.submit, c.start, c.end} {
				row += "|" + strings.Replace("2026-"+at+":00", "2026-:00", "Unknown", 1)
			}
			for name, value := range map[string]string{"ElapsedRaw": c.elapsed, "Suspended": c.suspended} {
				if value != none {
					head, row = head+"|"+name, row+"|"+value
				}
			}
			got := readWith(t, lines(head, row), ingest.Options{Zone: zone(t, "Europe/Berlin")})
			if c.seconds < 0 {
				if len(got.runs) > 0 || !strings.Contains(got.rejects[0].Reason, c.says) {
					t.Fatalf("got %+v", got)
				}
				return
			}
			run := got.run(t, "1")
			if run.RunSeconds() != c.seconds || run.Unsure != c.doubts || !got.warns(c.says) || c.says == "" && got.Warnings != nil {
				t.Errorf("%d seconds, doubts %b, warnings %q", run.RunSeconds(), run.Unsure, got.Warnings)
			}
		})
	}
}

func TestTwoRecordsOfOneRunKeepTheirOrder(t *testing.T) {
	for _, others := range []int{0, 40} {
		rows := []string{header, "1" + rest}
		for id := range others {
			rows = append(rows, fmt.Sprint(2+id)+rest)
		}
		rows = append(rows, "1"+who+"COMPLETED|2026-02-02T08:00:00|2026-02-02T08:00:00|2026-02-02T08:30:00|1800"+where)
		got := read(t, lines(rows...))
		if len(got.runs) != others+2 || got.runs[0].RunSeconds() != 3600 || got.runs[1].RunSeconds() != 1800 {
			t.Errorf("with %d between: %+v", others, got.runs[:2])
		}
	}
}

func TestEachAppendedWindowHasItsOwnEdge(t *testing.T) {
	got := read(t, lines(
		header, "1"+who+"COMPLETED|2026-02-02T08:00:00|2026-02-02T23:00:00|2026-02-03T00:00:00|3600"+where,
		header, "1"+who+"COMPLETED|2026-02-02T08:00:00|2026-02-03T00:00:00|2026-02-03T01:00:00|3600"+where))
	if doubts := []event.Uncertainty{got.runs[0].Unsure, got.runs[1].Unsure}; !slices.Equal(doubts, []event.Uncertainty{event.EndCut, 0}) {
		t.Errorf("doubts %v", doubts)
	}
}

func TestResourcesWithoutAllocTRES(t *testing.T) {
	const head = "JobID|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|NodeList|NCPUS|ReqMem|CPUTimeRAW|AllocGRES"
	for cells, want := range map[string]event.Resources{
		"kp[003-004]|8|1000Mc||":             {Nodes: 2, CPUs: 8, MemMiB: 8000},
		"kp[003-004]|8|4Gn||gpu:v100:2":      {Nodes: 2, CPUs: 8, MemMiB: 8192, GPUs: 2},
		"kp005|8|62.50G||":                   {Nodes: 1, CPUs: 8, MemMiB: 64000},
		"kp006|8|2147486648Mn||":             {Nodes: 1, CPUs: 8, MemMiB: 24000},
		"kp[01-64]|1.50K|0n||":               {Nodes: 64, CPUs: 1536},
		"kp[01-64]|1.02K|1Mc|3744000|":       {Nodes: 64, CPUs: 1040, MemMiB: 1040},
		"kp[01-64]|1.02K|1Mc||":              {},
		"kp006|8|2048.00Tn||":                {},
		"n[1-999999999]|8|1G||":              {},
		"kp006|0|1G||":                       {},
		"kp006|999999999999|1G||":            {},
		"kp006|99999999|2000000000Mc||":      {},
		"|8|1G||":                            {},
		"kp[003-004|8|1G||":                  {},
		"kp001|8|a lot||":                    {},
		"kp[003-004],big01|3|300M||mps:100,": {Nodes: 3, CPUs: 3, MemMiB: 300},
	} {
		got := read(t, lines(head, "1"+who+anHour+"|"+cells))
		if want == (event.Resources{}) {
			if len(got.rejects) != 1 || len(got.runs) != 0 {
				t.Errorf("%s is not set aside: %+v", cells, got)
			}
		} else if run := got.run(t, "1"); run.Allocated != want || run.Unsure&event.MemRequested == 0 {
			t.Errorf("%s: %+v", cells, run)
		}
	}
}
