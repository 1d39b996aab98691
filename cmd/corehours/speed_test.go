package main

import (
	"database/sql"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"corehours/internal/app/ask"
	"corehours/internal/app/explain"
	"corehours/ledger/query"
	"corehours/ledger/store"
)

var speedJobs = flag.Int64("jobs", 1_000_000, "the jobs in BenchmarkScale's smaller ledger; the larger has ten times as many")

const quarterSeconds = 7_600_000

// BenchmarkScale measures, in one run, the ratios that docs/performance.md gives. Run it with -benchtime 1x on a quiet machine.
func BenchmarkScale(b *testing.B) {
	small, large := loadLedger(b, 1), loadLedger(b, 10)
	floor := median(3, func(int) time.Duration {
		db := openPlain(b, filepath.Join(b.TempDir(), "floor.duckdb"))
		return timed(func() {
			execute(b, db, fmt.Sprintf("create table t as from read_csv('%s/jobs.txt', delim = '|', quote = '', header = true); checkpoint", small.dir))
			_ = db.Close()
		})
	})
	report := func(name string, ours, theirs time.Duration) {
		b.Logf("%s: %v against %v", name, ours.Round(time.Millisecond), theirs.Round(time.Millisecond))
		b.ReportMetric(float64(ours)/float64(theirs), name)
	}
	report("ingest/read_csv", small.took, floor)
	report("10x-ingest/ingest", large.took, small.took)
	b.ReportMetric(float64(small.peakMiB), "MiB")
	b.ReportMetric(float64(large.peakMiB), "10x-MiB")
	info, _ := os.Stat(store.Files(large.dir).Ledger)
	b.ReportMetric(float64(info.Size())/float64(10**speedJobs), "MB/million-jobs")
	askQuestions(b, large.dir, report)
	report("10x-night/night", large.night(b), small.night(b))
}

// loaded is a ledger of some quarters, and what it took to load.
type loaded struct {
	dir      string
	quarters int64
	took     time.Duration
	peakMiB  int64
}

func loadLedger(b *testing.B, quarters int64) loaded {
	l := loaded{dir: b.TempDir(), quarters: quarters}
	writeLargeSite(b, l.dir)
	writeJobs(b, l.dir+"/jobs.txt", jobSpec{first: 1, count: quarters * *speedJobs, seconds: quarters * quarterSeconds})
	syscall.Sync() // or the export's own writing is timed too
	l.took, l.peakMiB = l.ingest(b, "jobs.txt")
	return l
}

func (l loaded) ingest(b *testing.B, file string) (took time.Duration, peakMiB int64) {
	cmd := exec.Command("corehours", "ingest", file)
	cmd.Dir = l.dir
	took = timed(func() {
		if said, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, said)
		}
	})
	return took, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
}

// night loads 20,000 jobs that follow the ledger's last, less the time of one plain copy of the ledger.
func (l loaded) night(b *testing.B) time.Duration {
	return median(5, func(i int) time.Duration {
		n := int64(i)
		writeJobs(b, l.dir+"/night.txt", jobSpec{first: 1 + l.quarters**speedJobs + 20_000*n, count: 20_000, after: l.quarters*quarterSeconds + 86400*n, seconds: 86400})
		took, _ := l.ingest(b, "night.txt")
		return took - timed(func() {
			from, _ := os.Open(store.Files(l.dir).Ledger)
			to, _ := os.Create(l.dir + "/copy.part")
			if _, err := io.Copy(to, from); err != nil || to.Sync() != nil || to.Close() != nil || from.Close() != nil || os.Rename(to.Name(), l.dir+"/copy") != nil {
				b.Fatal("cannot copy the ledger", err)
			}
		})
	})
}

// askQuestions puts three questions to the open snapshot, and to a plain table of its charges.
func askQuestions(b *testing.B, dir string, report func(string, time.Duration, time.Duration)) {
	plain, ctx := openPlain(b, dir+"/plain.duckdb"), b.Context()
	defer plain.Close()
	execute(b, plain, fmt.Sprintf("attach '%s/usage.duckdb' as usage (read_only); create table charges as from usage.charges; checkpoint; detach usage", dir))
	snapshot, err := store.OpenSnapshot(ctx, dir)
	if err != nil {
		b.Fatal(err)
	}
	defer snapshot.Close()
	job := fmt.Sprint(*speedJobs*4 + 12345)
	explainJob := func() error {
		runs, err := (&jobFlags{}).find(ctx, snapshot.DB, snapshot.Calendar, job)
		if err != nil {
			return err
		}
		explainer, err := explain.New(ctx, snapshot.DB, "")
		if err != nil {
			return err
		}
		return explainer.Write(ctx, io.Discard, job, runs)
	}
	const usage = "select group_name, sum(core_hours) from charges where quarter = '2021Q2' group by 1"
	for _, q := range []struct {
		name, plain string
		ours        func() error
	}{
		{"balance", "select quarter, group_name, pool, sum(core_hours) from charges where quarter = '2021Q2' group by all", func() error {
			return ask.Balance{Quarter: 2021*4 + 1}.Answer(ctx, snapshot, io.Discard)
		}},
		{"explain", fmt.Sprintf("from charges where job_id = '%s' or job_id_raw = '%[1]s'", job), explainJob},
		// Less than explain is asked, and the generated ids sort as text, so that DuckDB skips nearly all of the plain table.
		{"explain-by-shown-id", fmt.Sprintf("from charges where job_id = '%s'", job), explainJob},
		{"usage", usage, func() error { return query.Run(ctx, snapshot, usage, func(arrow.RecordBatch) error { return nil }) }},
	} {
		report(q.name+"/plain", median(9, func(int) time.Duration {
			return timed(func() {
				if err := q.ours(); err != nil {
					b.Fatal(err)
				}
			})
		}), median(9, func(int) time.Duration { return timed(func() { execute(b, plain, q.plain) }) }))
	}
}

func openPlain(b *testing.B, path string) *sql.DB {
	db, err := sql.Open("duckdb", path)
	if err != nil {
		b.Fatal(err)
	}
	return db
}

func execute(b *testing.B, db *sql.DB, query string) {
	if _, err := db.Exec(query); err != nil {
		b.Fatal(err)
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func median(n int, measure func(int) time.Duration) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		times[i] = measure(i)
	}
	slices.Sort(times)
	return times[n/2]
}
