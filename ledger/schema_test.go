package ledger

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// withNextVersion makes this program one that has a further migration, until undo is called.
func withNextVersion(t *testing.T, migration string) (undo func()) {
	files, embedded := fstest.MapFS{}, store.Scripts
	err := fs.WalkDir(embedded, ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[path] = &fstest.MapFile{}
			files[path].Data, err = fs.ReadFile(embedded, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	files["sql/schema/"+string(rune('1'+store.Format()))+"/next.sql"] = &fstest.MapFile{Data: []byte(migration)}
	store.Scripts, undo = files, func() { store.Scripts = embedded }
	t.Cleanup(undo)
	return undo
}

func TestMigration(t *testing.T) {
	f := newFixture(t, "")
	f.load(testNode("n1", 128, 0), testRun("1", "a", "n1", 1, 96, dayTime(5), 1))
	before := f.dump("from charges")
	f.shut()

	undo := withNextVersion(t, "alter table books.outages add column ticket text; select error('broken');\n")
	if _, err := Open(t.Context(), Options{Dir: f.dir}); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Fatalf("a failing migration gave %v", err)
	}
	undo()
	undo = withNextVersion(t, "alter table books.outages add column ticket text;\n")
	old, err := store.OpenSnapshot(t.Context(), f.dir)
	f.must(err)
	if balances, err := figures.Balances(t.Context(), old.DB); len(balances) != 1 || errors.Join(err, old.Conn.Exec(t.Context(), "select ticket from books.outages"), old.Close()) != nil {
		t.Errorf("before any writer has migrated the ledger, a reader gets %v, %v", balances, err)
	}
	f.reopen()
	if after := f.dump("from charges"); !slices.Equal(before, after) || len(f.dump("select ticket from books.outages")) != 0 {
		t.Errorf("before %v, after %v", before, after)
	}
	f.shut()

	// To the present program, the ledger is now from a newer one.
	undo()
	path := store.Files(f.dir).Ledger
	untouched, _ := os.ReadFile(path)
	_, errLedger := Open(t.Context(), Options{Dir: f.dir})
	_, errSnapshot := store.OpenSnapshot(t.Context(), f.dir)
	for _, err := range []error{errLedger, errSnapshot} {
		if err == nil || !strings.Contains(err.Error(), "newer corehours") {
			t.Errorf("got %v", err)
		}
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, untouched) {
		t.Error("the newer ledger was changed")
	}
}

func TestALedgerPricedByALaterRevisionIsNotRepriced(t *testing.T) {
	f := newFixture(t, "")
	f.load(testNode("n1", 128, 0))
	f.must(f.Conn.Exec(t.Context(), "update books.batches set fingerprint = '9' || fingerprint"))
	if _, err := f.Begin(t.Context(), f.policy(), Change{}); err == nil || !strings.Contains(err.Error(), "newer corehours") {
		t.Errorf("got %v", err)
	}
}

func TestEveryViewAndColumnIsDescribed(t *testing.T) {
	columns, err := newFixture(t, "").Columns(t.Context())
	if err != nil || len(columns) < 100 {
		t.Fatal(len(columns), err)
	}
	for _, c := range columns {
		if c.ViewComment == "" || c.Comment == "" {
			t.Errorf("%s.%s has no comment", c.View, c.Name)
		}
	}
}

func TestRealAndSimulatedLedgersNeverMix(t *testing.T) {
	for _, simulated := range []bool{false, true} {
		opts := Options{Dir: t.TempDir(), Simulated: simulated}
		l, err := Open(t.Context(), opts)
		if err != nil || l.Close() != nil {
			t.Fatal(err)
		}
		opts.Simulated = !simulated
		if _, err := Open(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "simulat") {
			t.Errorf("got %v", err)
		}
	}
}
