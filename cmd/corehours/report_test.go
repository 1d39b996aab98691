package main

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/xuri/excelize/v2"
)

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// statementSite enters a new folder with the site of testdata/statements, and loads its first quarter.
func statementSite(t *testing.T) {
	archive, err := txtar.ParseFile(filepath.Join(testdataDir, "statements", "site.txtar"))
	noError(t, err)
	t.Chdir(t.TempDir())
	for _, f := range archive.Files {
		noError(t, os.WriteFile(f.Name, bytes.ReplaceAll(f.Data, []byte("ESC"), []byte{0x1b}), 0o600))
	}
	mustRun(t, "ingest", "first.txt", "events.txt")
}

func rewrite(t *testing.T, path string, oldNew ...string) {
	text, err := os.ReadFile(path)
	noError(t, err)
	noError(t, os.WriteFile(path, []byte(strings.NewReplacer(oldNew...).Replace(string(text))), 0o600))
}

// readBook is a workbook read back.
type readBook struct {
	*excelize.File
	t *testing.T
}

func openBook(t *testing.T, path string) readBook {
	f, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true})
	noError(t, err)
	t.Cleanup(func() { noError(t, f.Close()) })
	return readBook{f, t}
}

func (b readBook) rows(sheet string) [][]string {
	rows, err := b.GetRows(sheet, excelize.Options{RawCellValue: true})
	noError(b.t, err)
	return rows
}

// row returns the first row that starts with some cells.
func (b readBook) row(sheet string, start ...string) []string {
	b.t.Helper()
	for _, row := range b.rows(sheet) {
		if len(row) >= len(start) && slices.Equal(row[:len(start)], start) {
			return row
		}
	}
	b.t.Fatalf("%s has no row that starts with %q:\n%s", sheet, start, b.text(sheet))
	return nil
}

func (b readBook) text(sheets ...string) string {
	var text strings.Builder
	for _, sheet := range sheets {
		for _, row := range b.rows(sheet) {
			text.WriteString(strings.Join(row, "|") + "\n")
		}
	}
	return text.String()
}

func (b readBook) says(sheet string, phrases ...string) {
	b.t.Helper()
	for _, phrase := range phrases {
		if text := b.text(sheet); !strings.Contains(text, phrase) {
			b.t.Errorf("%s lacks %q:\n%s", sheet, phrase, text)
		}
	}
}

// sameNumbers compares to the 15 digits that a cell holds.
func sameNumbers(t *testing.T, what string, got, want []string) {
	t.Helper()
	for i := range want {
		a, errA := strconv.ParseFloat(got[i], 64)
		b, errB := strconv.ParseFloat(want[i], 64)
		if errA != nil || errB != nil || math.Abs(a-b) > 1e-13*max(1, math.Abs(b)) {
			t.Errorf("%s: got %q, want %q", what, got[:len(want)], want)
			return
		}
	}
}

// checkFormulas calculates every formula, and compares it with its cached value.
func (b readBook) checkFormulas() {
	formulas := 0
	for _, sheet := range b.GetSheetList() {
		for r, row := range b.rows(sheet) {
			for c, cached := range row {
				cell, _ := excelize.CoordinatesToCellName(c+1, r+1)
				if formula, _ := b.GetCellFormula(sheet, cell); formula != "" {
					value, err := b.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
					noError(b.t, err)
					sameNumbers(b.t, sheet+"!"+cell+" "+formula, []string{cached}, []string{value})
					formulas++
				}
			}
		}
	}
	if formulas < 10 {
		b.t.Errorf("only %d formulas", formulas)
	}
}

func tieToBalances(t *testing.T, b, centre readBook, quarter string) {
	labels := map[string]string{"owner": "Your nodes (owner), core-hours", "general": "Shared nodes (general), core-hours", "guest": "Others' nodes (guest), core-hours", "gpu": "gpu, GPU-hours"}
	rows := queryRows(t, "select pool, allocated, used, adjusted, balance from balances where group_name = 'smith' and quarter = '"+quarter+"'")
	for _, want := range rows {
		pool, used := want[0], want[2:3]
		sameNumbers(t, "Summary "+pool, b.row("Summary", labels[pool])[1:], want[1:])
		sameNumbers(t, "Groups "+pool, centre.row("Groups", "smith", pool)[2:], want[1:])
		sameNumbers(t, "Jobs "+pool, b.row("Jobs", "Total", "", "", pool)[8:], used)
		sameNumbers(t, "Users "+pool, b.row("Users", "Total")[slices.Index(b.row("Users", "User"), labels[pool]):], used)
		sameNumbers(t, "Daily "+pool, b.row("Daily", "Total")[slices.Index(b.row("Daily", "Day"), "That day ("+pool+")"):], used)
		if want[1] != "0.0" {
			sameNumbers(t, "Adjustments "+pool, b.row("Adjustments", "Total", pool)[2:], []string{want[1], want[3]})
		}
	}
	if len(rows) < 3 {
		t.Errorf("only %d balances", len(rows))
	}
	b.checkFormulas()
	centre.checkFormulas()
}

func TestStatements(t *testing.T) {
	statementSite(t)
	mustRun(t, "refund", "3", "--percent", "10", "--reason", "slow switch")
	mustRun(t, "close", "2026Q1")
	mustRun(t, "report", "--quarter", "2026Q1", "--out", "out/q1")
	smith, centre := openBook(t, "out/q1/smith.xlsx"), openBook(t, "out/q1/_centre.xlsx")

	t.Run("ties to the books", func(t *testing.T) {
		tieToBalances(t, smith, centre, "2026Q1")
		for _, want := range queryRows(t, "select group_name, pool, cost_centre, cost from costs where quarter = '2026Q1'") {
			sameNumbers(t, "Finance", centre.row("Finance", "2026Q1", "2026Q1", want[0], want[1], want[2])[9:], want[3:])
		}
		sameNumbers(t, "Nodes", smith.row("Nodes", "kp003")[3:], []string{"4008", "0", "0", "3432", "576"})
		sameNumbers(t, "a job's arithmetic", smith.row("Jobs", "1")[4:], []string{"24", "0.0416666666666667", "0.75", "2111", "37998"})
	})
	t.Run("explains itself", func(t *testing.T) {
		smith.says("Summary", "Research & Computing", "Final: the quarter was closed on 15 January 2027",
			"1 node × 24 cores × 2,159 hours + 1 node × 24 cores × 167 hours (25 March to 31 March) = 55,824 core-hours",
			"24,394 over the allocation, which does no harm", "would have cost 44,331 of the 55,824 allocated; memory added 35,887", "grant 1234")
		smith.says("Adjustments", "slow switch")
		smith.says("Advice", "Job 3 held 48 cores and kept 4.0 busy")
		smith.says("Summary", "All use in the general and gpu pools is billed", "What is left in the general pool lapses")
		smith.says("Jobs", "priced by GPU nodes", "this quarter's part")
		smith.says("Rules", "GPU nodes|1|Charge per hour = GPUs, on each node.")
		if strings.Contains(smith.text("Summary"), "DRAFT") {
			t.Error("a closed quarter is marked as a draft")
		}
	})
	t.Run("keeps text as text, and to the group", func(t *testing.T) {
		smith.says("Jobs", "|=SUM(A1:A9)|", "|␛[31m_x0041_<b>|")
		for _, secret := range []string{"secret", "9001", "jones"} {
			if strings.Contains(smith.text(smith.GetSheetList()...), secret) {
				t.Errorf("smith's statement holds %q", secret)
			}
		}
		files, _ := filepath.Glob("out/*/*")
		if outside, _ := filepath.Glob("out/*.xlsx"); len(outside) > 0 || !slices.Equal(files, []string{"out/q1/%2E.%2Fup.xlsx", "out/q1/_centre.xlsx", "out/q1/jones.xlsx", "out/q1/smith.xlsx"}) {
			t.Errorf("files: %q and %q", files, outside)
		}
	})

	mustRun(t, "ingest", "second.txt")
	mustRun(t, "transfer", "smith", "jones", "100", "--quarter", "2026Q2", "--reason", "agreed")
	mustRun(t, "report")
	t.Run("an open quarter", func(t *testing.T) {
		draft := openBook(t, "statements/2026Q2/smith.xlsx")
		tieToBalances(t, draft, openBook(t, "statements/2026Q2/_centre.xlsx"), "2026Q2")
		// 4,770 are left on 11 May, and 144 go each day.
		draft.says("Summary", "DRAFT", "The data reach to 11 May 2026, 00:00 CEST", "lasts until 13 June", "Previous quarters", "correction to 2026Q1 +918")
		draft.says("Adjustments", "late record of the job", "newer record of the job", "Transfer to jones", "agreed")
		openBook(t, "statements/2026Q2/jones.xlsx").says("Adjustments", "Transfer from smith")
	})

	t.Run("a closed quarter never changes", func(t *testing.T) {
		rewrite(t, "corehours.toml", "Research & Computing", "Another name", "0.015", "0.5", "percent = 56", "percent = 6", "percent = 44", "percent = 94",
			`nodes = "kp002"`, `nodes = "kp[004-005]"`, `formula = "gpus"`, `formula = "2 * gpus"`, `name = "../up"`, `name = "down"`)
		rewrite(t, "slurm.conf", "RealMemory=131072", "RealMemory=200000")
		rewrite(t, "events.txt", "kp003", "kp001")
		mustRun(t, "reprice")
		mustRun(t, "ingest", "--as-of", "2026-01-15", "slurm.conf", "events.txt")
		mustRun(t, "refund", "1", "--reason", "goodwill")
		mustRun(t, "report", "--quarter", "2026Q1", "--out", "again")
		before, _ := filepath.Glob("out/q1/*")
		for _, path := range before {
			was, _ := os.ReadFile(path)
			if is, err := os.ReadFile(filepath.Join("again", filepath.Base(path))); err != nil || !bytes.Equal(was, is) {
				t.Errorf("%s changed: %v", path, err)
			}
		}
	})
}

func TestCorrectionIsBilledAsInItsQuarter(t *testing.T) {
	statementSite(t)
	rewrite(t, "corehours.toml", `{ name = "grant 1234", percent = 56 }, { name = "institute", percent = 44 }`,
		`{ name = "old grant", percent = 100, until = 2026-04-01 }, { name = "new grant", percent = 100, from = 2026-04-01 }`,
		"price = 0.015", "price = 0.015\ncarry_over = true\ncarry_over_cap = 1000")
	mustRun(t, "close", "2026Q1")
	mustRun(t, "ingest", "second.txt")
	mustRun(t, "report", "--quarter", "2026Q1")
	mustRun(t, "report", "--quarter", "2026Q2")
	openBook(t, "statements/2026Q1/smith.xlsx").says("Summary", "1,000 core-hours carry over to the next quarter, and the rest lapses")
	// Job 3 shrinks by 1,157.7 core-hours and job 8 adds 240: 917.7 less at 0.015. In the quarter, 6,048 at 0.015 and 96 GPU-hours at 0.40.
	smith := openBook(t, "statements/2026Q2/smith.xlsx")
	smith.says("Summary", "The cost is 115.35 EUR, after a credit of 13.77 EUR for 2026Q1.", "1,000 core-hours carried over")
	sameNumbers(t, "the old grant", smith.row("Summary", "Paid by old grant")[6:], []string{"-13.77"})
	sameNumbers(t, "the new grant", smith.row("Summary", "Paid by new grant")[6:], []string{"129.12"})
}

func TestAdvicePromisesOnlyWhatCanBeSaved(t *testing.T) {
	statementSite(t)
	const noSaving = "but not lower this charge"
	advice := func(quarter string) readBook {
		mustRun(t, "report", "--quarter", quarter, "--out", "out")
		return openBook(t, "out/smith.xlsx")
	}
	noError(t, os.WriteFile("idle.txt", []byte("JobID|User|Account|Partition|State|Submit|Start|End|NodeList|AllocTRES|TotalCPU|JobName\n"+
		"20|ada|smith|shared|COMPLETED|2026-03-31T00:00:00|2026-03-31T00:00:00|2026-04-04T00:00:00|kp005|cpu=11,mem=1G,node=1|96:00:00|straddle\n"), 0o600))
	mustRun(t, "ingest", "idle.txt")
	// Ten idle cores, for one day in the first quarter and three in the second.
	sameNumbers(t, "the first quarter's part", advice("2026Q1").row("Advice", "Idle cores", "240")[1:], []string{"240"})
	second := advice("2026Q2")
	sameNumbers(t, "the second quarter's part", second.row("Advice", "Idle cores")[1:], []string{"720"})
	second.says("Summary", "About 720 core-hours went to idle cores")
	if strings.Contains(second.text("Advice"), noSaving) {
		t.Errorf("fewer cores would cost less:\n%s", second.text("Advice"))
	}

	rewrite(t, "corehours.toml", "[[pool]]\nname = \"gpu\"", "[[rule]]\nnodes = \"kp005\"\nwhole_node = true\nfactor = 0.5\n\n[[pool]]\nname = \"gpu\"")
	mustRun(t, "ingest", "idle.txt")
	second = advice("2026Q2")
	if second.says("Advice", noSaving); strings.Contains(second.text("Summary"), "went to idle cores") {
		t.Errorf("a whole node costs the same with fewer cores:\n%s", second.text("Summary"))
	}

	mustRun(t, "refund", "20", "--reason", "our fault")
	advice("2026Q2").says("Advice", "Nothing to suggest")
}
