package ingest_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"corehours/ingest"
	"corehours/internal/calendar"
	"corehours/internal/event"
)

const recordings = "../testdata/accounting/"

// The smallest useful table, and the parts of its rows.
const (
	header = "JobID|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES"
	who    = "|u1|smith|shared|"
	anHour = "COMPLETED|2026-02-02T08:00:00|2026-02-02T08:00:00|2026-02-02T09:00:00|3600"
	where  = "|kp001|cpu=2,mem=96G,node=1"
	rest   = who + anHour + where
)

// result is all that came of reading a file.
type result struct {
	ingest.Summary
	runs    []event.Run
	rejects []event.Reject
	others  []event.Event
}

func tryRead(text string, opts ingest.Options) (got result, err error) {
	got.Summary, err = ingest.Read("jobs.txt", strings.NewReader(text), opts, func(e event.Event) error {
		switch e := e.(type) {
		case *event.Run:
			got.runs = append(got.runs, *e)
		case event.Reject:
			got.rejects = append(got.rejects, e)
		default:
			got.others = append(got.others, e)
		}
		return nil
	})
	slices.SortStableFunc(got.runs, func(a, b event.Run) int {
		return cmp.Or(cmp.Compare(len(a.JobIDRaw), len(b.JobIDRaw)), cmp.Compare(a.JobIDRaw, b.JobIDRaw), cmp.Compare(a.Submit, b.Submit))
	})
	return got, err
}

func readWith(t testing.TB, text string, opts ingest.Options) result {
	t.Helper()
	got, err := tryRead(text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func read(t testing.TB, text string) result {
	t.Helper()
	return readWith(t, text, ingest.Options{})
}

func lines(texts ...string) string { return strings.Join(texts, "\n") + "\n" }

func recorded(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(recordings + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	z, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func utc(t testing.TB, text string) calendar.Time {
	t.Helper()
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		t.Fatal(err)
	}
	return calendar.At(at)
}

func (r result) run(t testing.TB, jobID string) event.Run {
	t.Helper()
	i := slices.IndexFunc(r.runs, func(run event.Run) bool { return run.JobID == jobID })
	if i < 0 {
		t.Fatalf("no run of job %s; rejects: %+v", jobID, r.rejects)
	}
	return r.runs[i]
}

func (r result) warns(part string) bool {
	return strings.Contains(strings.Join(r.Warnings, "\n"), part)
}

func sameRuns(t testing.TB, got result, want []event.Run) {
	t.Helper()
	if len(got.runs) != len(want) || len(got.rejects) > 0 {
		t.Fatalf("%d runs, want %d; rejects: %+v", len(got.runs), len(want), got.rejects)
	}
	for i := range want {
		if got.runs[i] != want[i] {
			t.Errorf("got  %+v\nwant %+v", got.runs[i], want[i])
		}
	}
}
