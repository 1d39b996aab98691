package scheduler_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"corehours/internal/calendar"
	"corehours/scheduler"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

const lab = "../testdata/scheduler/lab/"

// recorded reads what a real Slurm did with a workload. The rows are in the workload's order.
func recorded(t *testing.T, name string) (outcomes []scheduler.Outcome) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readText(t, lab+name))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range rows[1:] {
		var cells [4]calendar.Time
		for c := range cells {
			n, err := strconv.ParseInt(row[c], 10, 64)
			if cells[c] = calendar.Time(n); err != nil || c == 0 && int(n) != i+1 {
				t.Fatalf("%s: row %d is %v", name, i+2, row)
			}
		}
		outcomes = append(outcomes, scheduler.Outcome{Submit: cells[1], Start: cells[2], End: cells[3], Wait: cells[2].Sub(cells[1])})
	}
	return outcomes
}

// The documented error of the slurm policy is what the recordings give.
func TestAgainstRealSlurm(t *testing.T) {
	docs := readText(t, "../docs/scheduler.md")
	row := func(workload, what string, a, b []scheduler.Outcome) scheduler.Drift {
		d := scheduler.CompareStarts(a, b)
		line := fmt.Sprintf("| %s | %s | %d s | %.0f s | %d s | %.0f s and %.0f s |", workload, what, d.Median, d.Mean, d.P90,
			scheduler.Summarise(a).MeanWait(), scheduler.Summarise(b).MeanWait())
		if !strings.Contains(docs, line) {
			t.Errorf("docs/scheduler.md should have\n%s", line)
		}
		return d
	}
	for _, workload := range []string{"a", "b"} {
		first, second := recorded(t, workload+"-run1.csv"), recorded(t, workload+"-run2.csv")
		// The same scheduler on the same day: each run is simulated with the submit times at which Slurm really got the jobs.
		under := func(policy scheduler.Policy, real []scheduler.Outcome) []scheduler.Outcome {
			jobs := readJobs(t, readText(t, lab+workload+"-workload.csv"))
			for i := range jobs {
				jobs[i].Submit = int64(real[i].Submit)
			}
			result, _ := simulate(t, scheduler.Simulation{Cluster: readCluster(t, readText(t, lab+"slurm.conf")), Policy: policy}, jobs)
			return result.Outcomes
		}
		row(workload, "`slurm` against run 1", under(scheduler.Slurm, first), first)
		row(workload, "`slurm` against run 2", under(scheduler.Slurm, second), second)
		row(workload, "`easy` against run 1", under(scheduler.EASY, first), first)
		shift := first[0].Submit - second[0].Submit
		for i := range second {
			second[i].Start += shift
		}
		row(workload, "Run 2 against run 1", second, first)
	}
}
