package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// TestOrderRepetitionAndSplittingChangeNothing loads one history whole, and then shuffled, repeated and cut into several imports.
func TestOrderRepetitionAndSplittingChangeNothing(t *testing.T) {
	smallChunks(t, 40)
	const site = `[[group]]
name = "top"
accounts = ["a0"]
[[group.owns]]
nodes = "n[0-1]"
from = 2026-02-10
[[pool]]
name = "owner"
credit_downtime = true`
	r := rand.New(rand.NewPCG(5, 6))
	var final, earlier []event.Event
	for i := range 4 {
		name := fmt.Sprint("n", i)
		down := event.Outage{Cluster: "c", Node: name, Kind: event.Down, Start: dayTime(30 * (i + 1))}
		earlier = append(earlier, down)
		down.End = down.Start + 86400
		final = append(final, down,
			event.Association{Cluster: "c", Account: fmt.Sprint("a", i+1), Parent: fmt.Sprint("a", i%2*9)})
	}
	// An inventory says something of the nodes that it lacks, so each is loaded whole. n1 is bought late, and n3 retired.
	var inventories [][]event.Event
	for i, names := range [][]string{{"n0", "n2", "n3"}, {"n0", "n1", "n2", "n3"}, {"n0", "n1", "n2", "n3"}, {"n0", "n1", "n2"}} {
		var nodes []event.Event
		for _, name := range names {
			nodes = append(nodes, testNode(name, int64(100+50*i), dayTime(1+45*i)))
		}
		inventories = append(inventories, nodes)
	}
	for i := range 120 {
		run := testRun(fmt.Sprint(i/2+1), fmt.Sprint("a", r.IntN(5)), []string{"n0", "n[1-2]", "n[0-3]", "n3,gone"}[r.IntN(4)],
			1+r.Int64N(24), r.Int64N(200), year2026+calendar.Time(r.IntN(170*86400)), calendar.Seconds(2+r.IntN(400)))
		run.Suspended = calendar.Seconds(r.IntN(3600))
		running, pending := *run, event.Run{Cluster: "c", JobID: run.JobID, JobIDRaw: run.JobIDRaw, State: event.Pending, Submit: run.Submit, Unfinished: true}
		running.State, running.Unfinished, running.End = event.Running, true, run.Start+4000
		final, earlier = append(final, run), append(earlier, &running, &pending)
	}
	books := func(f *fixture) []string {
		if faults := f.faults(); len(faults) > 0 {
			t.Error(faults)
		}
		return slices.Concat(f.dump("from balances"), f.dump("select * exclude (run_id) from charges"), f.dump("select * exclude (run_id) from jobs"),
			f.dump("from node_utilisation"), f.dump("from node_events"), f.dump("from daily_usage"))
	}
	whole := newFixture(t, site)
	whole.load(slices.Concat(final, slices.Concat(inventories...))...)
	want, entries := books(whole), whole.dump("from books.entries")
	if counts := whole.load(slices.Concat(earlier, final)...); counts.New+counts.Changed != 0 || !slices.Equal(entries, whole.dump("from books.entries")) {
		t.Errorf("loading everything again gave %+v, or posted entries", counts)
	}
	for round := range 2 {
		events := slices.Concat(final, earlier, final[:60])
		r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		f := newFixture(t, site)
		parts := slices.AppendSeq(slices.Clone(inventories), slices.Chunk(events, []int{len(events), 70}[round]))
		r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		for _, part := range parts {
			f.load(part...)
		}
		for i, row := range books(f) {
			if i >= len(want) || row != want[i] {
				t.Fatalf("round %d:\ngot  %s\nwant %s", round, row, want[min(i, len(want)-1)])
			}
		}
		if len(books(f)) != len(want) {
			t.Fatalf("round %d lacks rows", round)
		}
	}
}
