package scheduler_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"corehours/ingest"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler"
)

func realRecord(t *testing.T) (r scheduler.Record) {
	t.Helper()
	for _, name := range []string{"conf/slurm.conf", "sacct-all-P.txt", "sacctmgr-event.txt"} {
		file, err := os.Open("../testdata/accounting/" + name)
		if err != nil {
			t.Fatal(err)
		}
		_, err = ingest.Read(file.Name(), file, ingest.Options{}, func(e event.Event) error {
			switch e := e.(type) {
			case *event.Run:
				r.Runs = append(r.Runs, *e)
			case event.Node:
				r.Nodes = append(r.Nodes, e)
			case event.Outage:
				r.Outages = append(r.Outages, e)
			}
			return nil
		})
		if _ = file.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func TestMomentsMatchARealSinfo(t *testing.T) {
	record := realRecord(t)
	for name, at := range map[string]time.Time{
		"sinfo-midway.txt": time.Date(2026, 9, 30, 10, 30, 13, 0, time.UTC),
		"sinfo-outage.txt": time.Date(2026, 9, 30, 14, 0, 5, 0, time.UTC), // in the next second, just after sinfo, kp005 came back
	} {
		want := map[string]string{}
		for _, line := range slices.Collect(strings.Lines(readText(t, "../testdata/scheduler/"+name)))[1:] {
			fields := strings.Fields(line)
			nodes, _ := hostlist.Expand(fields[5])
			for _, node := range nodes {
				want[node] = fields[4]
			}
		}
		status, err := record.At(calendar.At(at))
		if err != nil || len(status) != len(want) {
			t.Fatal(err, status)
		}
		for _, n := range status {
			if n.State != want[n.Name] {
				t.Errorf("%s: %+v, but sinfo says %s", name, n, want[n.Name])
			}
		}
	}
}

func TestARealHistoryFitsItsInventoryAndNoSmallerOne(t *testing.T) {
	record := realRecord(t)
	if conflicts, err := record.Audit(calendar.Always); err != nil || len(conflicts) > 0 {
		t.Fatal(err, conflicts)
	}
	record.Nodes[slices.IndexFunc(record.Nodes, func(n event.Node) bool { return n.Name == "kp001" })].CPUs = 20
	conflicts, err := record.Audit(calendar.Always)
	if err != nil || len(conflicts) == 0 || slices.ContainsFunc(conflicts, func(c scheduler.Conflict) bool { return !strings.HasPrefix(c.Node, "kp") }) {
		t.Fatal(err, conflicts)
	}
}

func TestOnlyCertainConflictsAreReported(t *testing.T) {
	node := func(name string, since calendar.Time, cpus int64) event.Node {
		return event.Node{Name: name, Since: since, Hardware: event.Hardware{Cores: cpus, CPUs: cpus, MemMiB: 1000}}
	}
	run := func(id, nodes string, start, end calendar.Time, cpus, mem int64) event.Run {
		return event.Run{JobID: id, NodeList: nodes, Submit: start, Start: start, End: end, Allocated: event.Resources{CPUs: cpus, MemMiB: mem}}
	}
	record := scheduler.Record{
		Nodes: []event.Node{node("a", 0, 4), node("b", 0, 4), node("b", 500, 8)},
		Runs: []event.Run{
			run("uneven", "a,b", 10, 20, 5, 100), run("beside", "b", 10, 20, 3, 100),
			run("first", "a", 30, 40, 4, 600), run("next", "a", 40, 50, 1, 600), run("memory", "a", 45, 50, 1, 600),
			run("early", "b", 60, 70, 8, 100), run("upgraded", "b", 600, 700, 8, 100), run("lost", "c", 80, 90, 1, 0),
		},
	}
	conflicts, err := record.Audit(calendar.Always)
	const want = `[{a memory 45 a has 400 of 1000 MiB free, not 600} {b early 60 b has 4 of 4 CPUs free, not 8} {c lost 80 the cluster has no node "c"}]`
	if got := fmt.Sprint(conflicts); err != nil || got != want {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
}
