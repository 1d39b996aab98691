package ledger

import (
	"slices"
	"strings"
	"testing"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
)

func TestVerifyCatchesATamperedRow(t *testing.T) {
	f := newFixture(t, "[[group]]\nname = 'a'\n[[group.owns]]\nnodes = 'n1'")
	q1, _ := calendar.ParseQuarter("2026Q1")
	f.load(testNode("n1", 128, 0), testRun("1", "a", "n1", 1, 96, dayTime(5), 1), testRun("2", "b", "n1", 20, 32, dayTime(5), 1))
	f.must(f.change(func(tx *Tx) error {
		f.must(tx.Transfer(t.Context(), "a", "b", q1, event.Owner, event.Hour))
		_, err := tx.Refund(t.Context(), []store.RunID{1}, Portion{Millionths: 500_000})
		f.must(err)
		_, err = tx.CloseQuarter(t.Context(), q1, Force)
		return err
	}))
	f.reopen()
	if faults := f.faults(); len(faults) > 0 {
		t.Fatal(faults)
	}
	for tampering, want := range map[string]string{
		"update books.run_rows set mem_mib = 1024 where run = 1":                       "job 1 on c: its stored charge is not what its record gives",
		"update books.charge_rows set amount = amount - 1 where run = 2":               "job 2 on c: its stored charge",
		"update books.charge_labels set group_name = 'z' where group_name = 'b'":       "job 2 on c: its stored charge",
		"delete from books.run_rows where run = 2":                                     "job 2 on c: it has a charge but no record",
		"update books.entry_rows set amount = 0 where run = 2":                         "job 2 on c: its entries for b in 2026Q1 guest are off from its charge by 20.0000",
		"update books.entry_rows set amount = 2 * amount where run = 1 and amount > 0": "refund for a in 2026Q1 owner: the entries are off by 9.0000",
		"update books.entry_rows set amount = 0 where run = 0 and amount < 0":          "the transfer in batch 2 sums to 1.0000",
		"update books.total_rows set amount = amount + 1 where kind = 'ownership'":     "ownership for a in 2026Q1 owner",
		"delete from books.total_rows where kind = 'transfer'":                         "a lost total",
		"update books.closed_rows set used = 0":                                        "not the one that the quarter was closed with",
		"update books.hardware set cores = 12":                                         "differs from the ledger",
	} {
		f.must(f.Conn.Exec(t.Context(), "begin; "+tampering))
		if faults := f.faults(); !slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains(fault, want) }) {
			t.Errorf("%s\ngot  %q\nwant %q", tampering, faults, want)
		}
		f.rollback()
	}
}
