package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// pricedSite has a price and payers that change in mid-quarter. Its jobs come in two files, of which the second is late.
func pricedSite(t *testing.T, r *rand.Rand, currency string) {
	t.Chdir(t.TempDir())
	change, split := fmt.Sprintf("2026-02-%02d", 1+r.IntN(28)), fmt.Sprintf("2026-01-%02d", 2+r.IntN(28))
	part := 1 + r.IntN(98)
	site := fmt.Sprintf(`timezone = "UTC"
currency = %q
cluster = [{ name = "kp", slurm_conf = "slurm.conf" }]
pool = [{ name = "general", price = 1.%04d, until = %s }, { name = "general", price = 2.%04d, from = %[3]s }]
[[group]]
name = "g0"
email = "g0@example.org"
cost_centre = [{ name = "old", percent = 100, until = %[5]s },
  { name = "x", percent = %[6]d, from = %[5]s, email = "x@example.org" }, { name = "y", percent = %[7]d, from = %[5]s }]
`, currency, r.IntN(10000), change, r.IntN(10000), split, part, 100-part)
	noError(t, os.WriteFile("corehours.toml", []byte(site), 0o600))
	noError(t, os.WriteFile("slurm.conf", []byte("NodeName=n1 CPUs=24 RealMemory=1000\nPartitionName=p Nodes=n1\n"), 0o600))
	for n, name := range []string{"jobs.txt", "late.txt"} {
		text := "JobID|User|Account|Partition|State|Submit|Start|End|Suspended|NodeList|AllocTRES\n"
		for i := range 12 {
			start := 1767225600 + i*7*86400 + r.IntN(86400)
			text += fmt.Sprintf("%d|u|g%d|p|COMPLETED|%d|%[3]d|%d|00:00:00|n1|cpu=%d,mem=%dM\n",
				100*n+i+1, i%2, start, start+r.IntN(9*86400), 1+r.IntN(24), 1+r.IntN(1000))
		}
		noError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	mustRun(t, "ingest", "jobs.txt")
}

// TestEveryFormGivesOneTotal bills a quarter month by month, then its late jobs and refunds in the next.
func TestEveryFormGivesOneTotal(t *testing.T) {
	for seed, currency := range []string{"JPY", "EUR", "KWD"} {
		t.Run(currency, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 5))
			pricedSite(t, r, currency)
			mustRun(t, "invoice", "--month", "2026-01", "--out", "january")
			mustRun(t, "refund", "1", "--percent", strconv.Itoa(1+r.IntN(99)), "--reason", "slow")
			mustRun(t, "close", "2026Q1", "--force")
			mustRun(t, "invoice", "--quarter", "2026Q1", "--out", "2026Q1")
			first := queryRows(t, "select sum(cost) from costs where quarter = '2026Q1'")[0][0]
			rewrite(t, "corehours.toml", "price = 1.", "price = 7.")
			mustRun(t, "ingest", "late.txt")
			mustRun(t, "refund", "6", "--reason", "outage")
			mustRun(t, "close", "2026Q2", "--force")
			mustRun(t, "invoice", "--quarter", "2026Q2", "--out", "2026Q2")
			mustRun(t, "export", "--format", "focus", "--out", "focus")
			mustRun(t, "verify")
			if now := queryRows(t, "select sum(cost) from costs where quarter = '2026Q1'")[0][0]; now != first {
				t.Errorf("the closed quarter cost %s, and now %s", first, now)
			}

			journals := []string{"january/journal.csv", "2026Q1/journal.csv", "2026Q2/journal.csv"}
			want := thousandths(t, queryRows(t, "select sum(cost) from costs")[0][0])
			for form, got := range map[string]int64{
				"the invoices":   thousandths(t, queryRows(t, "select sum(total) from invoices")[0][0]),
				"the journal":    sumColumn(t, "amount", func(row string) bool { return !strings.Contains(row, "income:") }, journals...),
				"its other side": -sumColumn(t, "amount", func(row string) bool { return strings.Contains(row, "income:") }, journals...),
				"the FOCUS file": sumColumn(t, "BilledCost", func(string) bool { return true }, "focus/focus.csv"),
				"the statements": statementCosts(t, "2026Q1") + statementCosts(t, "2026Q2"),
			} {
				if got != want || want <= 0 {
					t.Errorf("%s: %d thousandths, but the costs view has %d", form, got, want)
				}
			}
		})
	}
}

func thousandths(t *testing.T, text string) int64 {
	value, err := strconv.ParseFloat(text, 64)
	noError(t, err)
	return int64(math.Round(1000 * value))
}

func sumColumn(t *testing.T, name string, pick func(row string) bool, paths ...string) (sum int64) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		noError(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		noError(t, err)
		for _, row := range rows[1:] {
			if pick(strings.Join(row, ",")) {
				sum += thousandths(t, row[slices.Index(rows[0], name)])
			}
		}
	}
	return sum
}

// statementCosts sums the lines of each group's table of costs.
func statementCosts(t *testing.T, quarter string) (sum int64) {
	mustRun(t, "report", "--quarter", quarter, "--out", "out")
	for _, group := range []string{"g0", "g1"} {
		for _, row := range openBook(t, "out/"+group+".xlsx").rows("Summary") {
			if len(row) == 7 && row[4] == "core-hours" {
				sum += thousandths(t, row[6])
			}
		}
	}
	return sum
}

func TestInvoicesAreMailedOnceToTheirPayers(t *testing.T) {
	pricedSite(t, rand.New(rand.NewPCG(1, 1)), "EUR")
	if page := mustRun(t, "explain", "11"); !strings.Contains(page, " EUR, paid by x (") {
		t.Errorf("explain gives no cost:\n%s", page)
	}
	box := newMailbox(t, "none")
	box.configure(unencrypted)
	mustRun(t, "close", "2026Q1", "--force")
	mustRun(t, "invoice", "--quarter", "2026Q1", "--out", "first")
	mustRun(t, "send", "--invoices")
	letters := box.expect("g0", "x", "g0")
	mustRun(t, "send", "--invoices")
	box.expect()

	mustRun(t, "invoice", "--quarter", "2026Q1", "--out", "again")
	again, err := os.ReadFile("again/INV-000002-g0.pdf")
	noError(t, err)
	if !slices.Equal(again, letters[1].workbook) {
		t.Error("the invoice that was mailed differs from the one that is written again")
	}
}
