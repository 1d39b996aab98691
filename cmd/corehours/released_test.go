package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"corehours/ledger/store"
)

// TestReleasedLedgersOpenWhole asks a ledger of each released format what its views showed then:
// through the old snapshot, and again once a writer has migrated it.
func TestReleasedLedgersOpenWhole(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testdataDir, "ledgers", "*.duckdb.gz"))
	released := store.Format() - 1 // the newest format is still being written
	if len(paths) < released {
		t.Fatalf("%d ledgers are kept for %d released formats", len(paths), released)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			views, err := txtar.ParseFile(strings.TrimSuffix(path, ".duckdb.gz") + ".txtar")
			noError(t, err)
			writeFiles(t, "usage.duckdb", gunzip(t, path))
			ask := func() {
				for _, view := range views.Files {
					columns, _, _ := strings.Cut(string(view.Data), "\n")
					query := `select "` + strings.ReplaceAll(columns, ",", `", "`) + `" from ` + view.Name + " order by all"
					if got := mustRun(t, "sql", "--format", "csv", query); got != string(view.Data) {
						t.Errorf("%s shows\n%s\nand showed\n%s", view.Name, got, view.Data)
					}
				}
			}
			ask()
			mustRun(t, "restore", "usage.duckdb")
			ask()
			mustRun(t, "verify")
			mustRun(t, "report", "--quarter", "2026Q1")

			// The first change prices by today's rules, and leaves what closed quarters were billed.
			closed := func() string {
				return mustRun(t, "sql", "--format", "csv", "from balances where closed order by all") +
					mustRun(t, "sql", "--format", "csv", "from costs where quarter in (select quarter from balances where closed) order by all")
			}
			before := closed()
			rewrite(t, "corehours.toml", "slurm_conf =", "# slurm_conf =")
			mustRun(t, "reprice")
			mustRun(t, "verify")
			if after := closed(); after != before {
				t.Errorf("closed quarters show\n%s\nand showed\n%s", after, before)
			}
		})
	}
}

func gunzip(t *testing.T, path string) string {
	file, err := os.Open(path)
	noError(t, err)
	defer file.Close()
	r, err := gzip.NewReader(file)
	noError(t, err)
	data, err := io.ReadAll(r)
	noError(t, err)
	return string(data)
}
