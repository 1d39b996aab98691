package ledger

import (
	"slices"
	"testing"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

func TestIdleTimeOfAReservationIsCharged(t *testing.T) {
	f := newFixture(t, "charge_idle_reservations = true\n[[group]]\nname = 'a'\nowns = [{ nodes = 'n0' }]\n")
	expect := func(want ...string) {
		t.Helper()
		got := f.dump("select group_name || ' ' || pool || ' ' || used::integer as b from balances where used <> 0")
		for i := range want {
			want[i] = "{'b': " + want[i] + "}"
		}
		if faults := f.faults(); !slices.Equal(got, want) || len(faults) > 0 {
			t.Errorf("got %v with the faults %v, want %v", got, faults, want)
		}
	}

	// Two days on a node of a's and a public one, for a and b. That is 2,304 core-hours, of which each has 576 on each node.
	class := event.Reservation{
		Cluster: "c", Name: "class", Span: calendar.Span{From: dayTime(1), Until: dayTime(3)}, CPUs: 48, NodeList: "n[0-1]", Accounts: "a,b",
	}
	f.load(testNode("n0", 128, 0), testNode("n1", 128, 0), testRun("1", "c", "n1", 1, 0, dayTime(5), 1), class)
	expect("a general 576", "a owner 576", "b general 576", "b guest 576", "c general 1")

	// A job of 240 core-hours comes late. It pays for itself, and so much less was idle.
	late := testRun("2", "b", "n1", 24, 0, dayTime(1), 10)
	late.Reservation = "class"
	f.load(late, class)
	expect("a general 516", "a owner 516", "b general 756", "b guest 516", "c general 1")
	if err := f.change(func(tx *Tx) error { _, err := tx.Undo(t.Context(), 0); return err }); err == nil {
		t.Error("idle time was undone as if staff had posted it")
	}

	f.text = "[[group]]\nname = 'a'\nowns = [{ nodes = 'n0' }]\n"
	f.load()
	expect("b general 240", "c general 1")
}
