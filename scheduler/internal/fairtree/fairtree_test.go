package fairtree

import (
	"testing"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

func use(t *Tree, account, user string, from calendar.Time, cpuSeconds float64) {
	m := t.User(account, user)
	m.Use(from, cpuSeconds)
	m.Use(from+1, -cpuSeconds)
}

func expectRanks(t *testing.T, tree *Tree, want map[name]int) {
	t.Helper()
	for n, rank := range want {
		if got := tree.Factor(tree.User(n.account, n.user)); got != float64(rank)/float64(len(want)) {
			t.Errorf("%v has the factor %v, want %d/%d", n, got, rank, len(want))
		}
	}
}

func TestAnAccountsStandingComesBeforeItsUsers(t *testing.T) {
	tree := New([]event.Association{
		{Account: "lab", Parent: "science", Shares: 1},
		{Account: "science", Parent: "root", Shares: 9},
		{Account: "arts", Parent: "root", Shares: 1},
		{Account: "lab", User: "none", Shares: 0},
	}, 0)
	// Science has used four times as much, on nine times the shares.
	use(tree, "lab", "heavy", 0, 700)
	use(tree, "lab", "light", 0, 100)
	use(tree, "arts", "busy", 0, 200)
	tree.User("arts", "idle")
	tree.Decay(10)
	expectRanks(t, tree, map[name]int{{"lab", "light"}: 5, {"lab", "heavy"}: 4, {"lab", "none"}: 3, {"arts", "idle"}: 2, {"arts", "busy"}: 1})
}

func TestTiedAccountsPoolTheirUsers(t *testing.T) {
	tree := New(nil, 0)
	use(tree, "a", "1", 0, 10)
	use(tree, "a", "2", 0, 90)
	use(tree, "b", "3", 0, 50)
	use(tree, "b", "4", 0, 50)
	tree.Decay(10)
	expectRanks(t, tree, map[name]int{{"a", "1"}: 4, {"b", "3"}: 3, {"b", "4"}: 3, {"a", "2"}: 1})
}

func TestOldUsageFades(t *testing.T) {
	for recent, want := range map[float64]int{240: 1, 260: 2} {
		tree := New(nil, 100)
		use(tree, "old", "u", 0, 1000)
		tree.Decay(1)
		tree.Decay(200)
		use(tree, "new", "u", 200, recent)
		tree.Decay(201)
		expectRanks(t, tree, map[name]int{{"old", "u"}: want, {"new", "u"}: 3 - want})
	}
}

func TestALoopOfAccountsLosesNobody(t *testing.T) {
	tree := New([]event.Association{{Account: "a", Parent: "b", Shares: 1}, {Account: "b", Parent: "a", Shares: 1}}, 0)
	expectRanks(t, tree, map[name]int{{"a", "u"}: 1})
}
