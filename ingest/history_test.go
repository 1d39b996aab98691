package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"corehours/ingest"
	"corehours/internal/event"
)

// charged keeps what every form of the recorded history must agree on. Its exports were taken seconds apart.
func charged(runs []event.Run) []event.Run {
	runs = slices.Clone(runs)
	for i := range runs {
		r := &runs[i]
		r.Cluster, r.Constraints, r.Reservation, r.Unsure = "", "", "", 0
		r.CPUMillis, r.MaxRSSKiB, r.Tasks, r.BatchStep = 0, 0, 0, ""
		if r.Unfinished {
			r.End, r.Suspended = 0, 0
		}
		if r.JobID == "23" { // 1049088M, which prints as 1.00T
			r.Allocated.MemMiB, r.Requested.MemMiB = 0, 0
		}
		if r.JobID == "37" { // sacct prints its name in the locale's encoding
			r.Name = ""
		}
	}
	return runs
}

func TestEveryFormOfTheHistoryGivesTheSameRuns(t *testing.T) {
	short := recorded(t, "sacct-short-P-X.txt")
	want := charged(read(t, short).runs)
	if len(want) != 85 {
		t.Fatalf("%d runs, want 85", len(want))
	}
	headings, _, _ := strings.Cut(short, "\n")
	for name, steps := range map[string]int64{
		"sacct-short-P.txt": 86, "sacct-all-P.txt": 86, "sacct-all-P-comma.txt.gz": 86, "sacct-all-P-delimiter.txt.gz": 86,
		"sacct-all-P-epoch.txt.gz": 86, "sacct-all-trailing-X.txt.gz": 0, "sacct-short-P-X-noheader.txt": 0, "sacct.json": 86,
	} {
		t.Run(name, func(t *testing.T) {
			got := readWith(t, recorded(t, name), ingest.Options{Columns: strings.Split(headings, "|")})
			got.runs = charged(got.runs)
			if sameRuns(t, got, want); got.Steps != steps || got.warns("-D") {
				t.Errorf("%d steps, want %d; warnings %q", got.Steps, steps, got.Warnings)
			}
		})
	}
}

func TestRecordedRuns(t *testing.T) {
	got := read(t, recorded(t, "sacct-all-P.txt"))
	for id, name := range map[string]string{"33": "pipe|in|name", "36": "line one\nline two", "44": "trailing|", "45": " spaces "} {
		if run := got.run(t, id); run.Name != name {
			t.Errorf("job %s is named %q, want %q", id, run.Name, name)
		}
	}
	if run := got.run(t, "48"); run.Constraints != "ht|highmem" || run.Cluster != "lab" {
		t.Errorf("a comment and constraints that both hold the delimiter: %+v", run)
	}
	if run := got.run(t, "59"); run.RunSeconds() != 7197 || run.Suspended != 3600 {
		t.Errorf("suspended: %+v", run)
	}
	if run := got.run(t, "78"); !run.Unfinished || run.RunSeconds() != 2699 {
		t.Errorf("still suspended: %+v", run)
	}
	if run := got.run(t, "32"); run.Started() || run.Allocated != (event.Resources{}) || run.Requested.GPUs != 4 || run.End == 0 {
		t.Errorf("never started: %+v", run)
	}
	if run := got.run(t, "19"); run.Allocated != (event.Resources{Nodes: 1, CPUs: 4, MemMiB: 16384, GPUs: 2}) {
		t.Errorf("typed GPUs: %+v", run.Allocated)
	}
	if run := got.run(t, "23"); run.Unsure != event.MemRounded || !got.warns("--noconvert") {
		t.Errorf("rounded memory: %+v, warnings %q", run, got.Warnings)
	}
}

func TestStepsFoldIntoTheirRun(t *testing.T) {
	for _, name := range []string{"sacct-all-P.txt", "sacct-all-P-epoch.txt.gz", "sacct.json"} {
		// The job's own row already has the sum of its four steps, 311 ms, each of which is cut to whole milliseconds.
		run := read(t, recorded(t, name)).run(t, "26")
		if run.CPUMillis < 309 || run.CPUMillis > 311 || run.MaxRSSKiB != 11444 || run.Tasks != 4 {
			t.Errorf("%s: %d ms, %d KiB, %d tasks", name, run.CPUMillis, run.MaxRSSKiB, run.Tasks)
		}
	}
}

func TestOnlyTheEdgeOfAWindowIsDoubted(t *testing.T) {
	for name, want := range map[string][]string{
		"sacct-window-q3-truncated.txt": {"74", "75"}, "sacct-window-hour-truncated.txt": {"59"},
		"sacct-window-q4-truncated.txt": nil, "sacct-window-q3.txt": nil, "sacct-window-hour.txt": nil, "sacct-short-P.txt": nil,
	} {
		var cut []string
		for _, run := range read(t, recorded(t, name)).runs {
			if run.Unsure&event.EndCut != 0 {
				cut = append(cut, run.JobID)
			}
		}
		if !slices.Equal(cut, want) {
			t.Errorf("%s: %v may be cut, want %v", name, cut, want)
		}
	}
	got := read(t, recorded(t, "sacct-window-q4-truncated.txt"))
	if pending := got.run(t, "82"); pending.Start != 0 || pending.End != 0 || !pending.Unfinished {
		t.Errorf("pending under --truncate: %+v", pending)
	}
	if running := got.run(t, "77"); !running.Unfinished || running.End != utc(t, "2026-11-01 10:00:13") {
		t.Errorf("running under --truncate: %+v", running)
	}
}

func TestAnExportWithoutDuplicatesIsWarnedOf(t *testing.T) {
	if got := read(t, recorded(t, "sacct-short-P-X-no-duplicates.txt")); !got.warns("-D (--duplicates)") {
		t.Errorf("warnings %q", got.Warnings)
	}
	for _, name := range []string{"sacct-midway.txt", "sacct-window-q4.txt", "sacct-window-hour.txt"} {
		if got := read(t, recorded(t, name)); got.warns("-D") {
			t.Errorf("%s: warnings %q", name, got.Warnings)
		}
	}
}

func TestLocalTimesAcrossTheAutumnChange(t *testing.T) {
	want := read(t, recorded(t, "sacct-short-P-X.txt"))
	denver := recorded(t, "sacct-short-P-X-denver.txt")
	got := readWith(t, denver, ingest.Options{Zone: zone(t, "America/Denver")})
	for i, run := range got.runs {
		sure := run.Unsure&event.HourRepeated == 0
		if truth := want.runs[i]; sure && (run.Submit != truth.Submit || run.Start != truth.Start || run.End != truth.End) {
			t.Errorf("got %+v, want %+v", run, truth)
		}
	}
	if got.run(t, "76").Unsure != 0 || got.run(t, "77").Unsure != event.HourRepeated || got.warns("time zone") {
		t.Errorf("Elapsed settles job 76 and nothing settles 77; warnings %q", got.Warnings)
	}
	wrong := read(t, denver)
	if run := wrong.run(t, "76"); run.RunSeconds() != 1797 || !wrong.warns("time zone") {
		t.Errorf("read in the wrong zone: %d seconds, warnings %q", run.RunSeconds(), wrong.Warnings)
	}
}
