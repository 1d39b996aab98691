package reports

import (
	"archive/zip"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/pricing"
)

var (
	utc      = calendar.Calendar{Zone: time.UTC}
	first, _ = calendar.ParseQuarter("2026Q1")
)

// seededBooks publishes a quarter of seeded jobs on 1,000 nodes. A few groups run most of them, and a tenth waste something.
func seededBooks(t testing.TB, seed uint64, groups, jobs int) (dir string) {
	policy := &pricing.Policy{Calendar: utc}
	for g := range groups {
		name := fmt.Sprintf("group%03d", g)
		policy.Groups = append(policy.Groups, pricing.Group{
			Name: name, Accounts: []string{name}, Awards: []pricing.Award{{Quarter: first, Pool: event.General, Amount: 50_000 * event.Hour}},
			Owns: []pricing.NodeSet{{Cluster: "c", Nodes: []string{fmt.Sprintf("n%03d", g)}, Span: calendar.Always}},
		})
	}
	dir = t.TempDir()
	l, err := ledger.Open(t.Context(), ledger.Options{Dir: dir})
	must(t, err)
	tx, err := l.Begin(t.Context(), ledger.Policy{Calendar: utc, Pricer: func(f event.Facts) (ledger.Pricer, error) { return pricing.New(policy, f) }},
		ledger.Change{Time: utc.Span(first + 1).Until.In(time.UTC)})
	must(t, err)
	for _, read := range []func(event.Sink) error{seededNodes, func(to event.Sink) error { return seededRuns(to, seed, groups, jobs) }} {
		_, err = tx.Load(t.Context(), ledger.Source{Read: func(to event.Sink) (records.Reading, error) { return records.Reading{}, read(to) }})
		must(t, err)
	}
	_, err = tx.Commit(t.Context())
	must(t, err)
	must(t, l.Close())
	return dir
}

func seededNodes(to event.Sink) (err error) {
	for i := 0; i < 1000 && err == nil; i++ {
		n := event.Node{Cluster: "c", Name: fmt.Sprintf("n%03d", i), Hardware: event.Hardware{Cores: 32, CPUs: 32, MemMiB: 192_000}, Weight: 1}
		if i >= 990 {
			n.MemMiB, n.Weight = 1_500_000, 10
		}
		err = to(n)
	}
	return err
}

func seededRuns(to event.Sink, seed uint64, groups, jobs int) (err error) {
	random, span := rand.New(rand.NewPCG(seed, 0)), utc.Span(first)
	for i := 0; i < jobs && err == nil; i++ {
		group, node, id := int(float64(groups)*random.Float64()*random.Float64()), random.IntN(999), strconv.Itoa(1_000_000+i)
		start := span.From.Add(span.Length() * calendar.Seconds(i) / calendar.Seconds(jobs))
		seconds, cpus := 1+int64(7200*random.ExpFloat64()), int64(1)<<random.IntN(6)
		r := event.Run{
			Cluster: "c", JobID: id, JobIDRaw: id, State: event.Completed, Partition: "batch", NodeList: fmt.Sprintf("n%03d", node),
			Account: fmt.Sprintf("group%03d", group), User: fmt.Sprintf("user%03d%d", group, random.IntN(6)), Name: "sweep-" + strconv.Itoa(random.IntN(20)),
			Submit: start, Start: start, End: start.Add(calendar.Seconds(seconds)), Tasks: 1,
			Allocated: event.Resources{Nodes: 1, CPUs: cpus, MemMiB: 4000 << random.IntN(5)},
		}
		if i%20 == 0 {
			r.NodeList, r.Allocated.Nodes, r.Allocated.CPUs = fmt.Sprintf("n[%03d-%03d]", node, node+1), 2, 64
		}
		r.Requested, r.CPUMillis, r.MaxRSSKiB = r.Allocated, 950*seconds*r.Allocated.CPUs, 800*r.Allocated.MemMiB
		if random.IntN(10) == 0 {
			r.CPUMillis, r.MaxRSSKiB = r.CPUMillis/8, r.MaxRSSKiB/8
		}
		err = to(&r)
	}
	return err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type cost struct{ wall, cpu time.Duration }

func (c *cost) add(work func()) {
	cpu := func() time.Duration {
		var u syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u)
		return time.Duration(u.Utime.Nano() + u.Stime.Nano())
	}
	wallBefore, cpuBefore := time.Now(), cpu()
	work()
	c.wall, c.cpu = c.wall+time.Since(wallBefore), c.cpu+cpu()-cpuBefore
}

// BenchmarkStatements writes 300 statements covering a million jobs and the centre's workbook, from opening the snapshot on.
// It sets that against excelize's stream writer alone, given the same cells ready in memory, with no styles, charts or syncing.
func BenchmarkStatements(b *testing.B) {
	dir, out := seededBooks(b, 1, 300, 1_000_000), b.TempDir()
	debug.FreeOSMemory()
	errPeak := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o200) // Linux forgets the peak of the set-up
	var ours, bare cost
	var paths []string
	for b.Loop() {
		ours = cost{}
		ours.add(func() {
			snap, err := store.OpenSnapshot(b.Context(), dir)
			must(b, err)
			paths, err = Write(b.Context(), snap, first, out, Options{})
			must(b, err)
			must(b, snap.Close())
		})
	}
	if status, err := os.ReadFile("/proc/self/status"); err == nil && errPeak == nil {
		kib, _ := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
		b.ReportMetric(kib/1024, "peak-MiB")
	}
	for _, path := range paths {
		sheets := readCells(b, path)
		bare.add(func() { streamBare(b, sheets, filepath.Join(out, "bare.xlsx")) })
	}
	b.ReportMetric(ours.cpu.Seconds(), "cpu-s")
	b.ReportMetric(bare.cpu.Seconds(), "bare-cpu-s")
	b.ReportMetric(ours.cpu.Seconds()/bare.cpu.Seconds(), "cpu-ratio")
	b.ReportMetric(ours.wall.Seconds()/bare.wall.Seconds(), "wall-ratio")
}

// readCells returns the values of a workbook that this package wrote, by sheet, row and column.
// A general reader would take several times as long as the benchmark itself.
func readCells(t testing.TB, path string) (sheets [][][]any) {
	archive, err := zip.OpenReader(path)
	must(t, err)
	defer archive.Close()
	names, err := fs.Glob(archive, "xl/worksheets/*.xml")
	must(t, err)
	for _, name := range names {
		text, err := fs.ReadFile(archive, name)
		must(t, err)
		var rows [][]any
		for _, row := range strings.Split(string(text), "<row ")[1:] {
			var values []any
			for _, cell := range strings.Split(row, "<c ")[1:] {
				var value any
				if _, rest, ok := strings.Cut(cell, "<v>"); ok {
					digits, _, _ := strings.Cut(rest, "<")
					if value, err = strconv.Atoi(digits); err != nil {
						value, err = strconv.ParseFloat(digits, 64)
						must(t, err)
					}
				} else if before, _, ok := strings.Cut(cell, "</t>"); ok {
					value = html.UnescapeString(before[strings.LastIndexByte(before, '>')+1:])
				}
				values = append(values, value)
			}
			rows = append(rows, values)
		}
		sheets = append(sheets, rows)
	}
	return sheets
}

func streamBare(t testing.TB, sheets [][][]any, path string) {
	f := excelize.NewFile()
	for i, rows := range sheets {
		name := "Sheet" + strconv.Itoa(i+1)
		_, err := f.NewSheet(name)
		must(t, err)
		stream, err := f.NewStreamWriter(name)
		must(t, err)
		for n := 0; n < len(rows) && err == nil; n++ {
			err = stream.SetRow("A"+strconv.Itoa(n+1), rows[n])
		}
		must(t, errors.Join(err, stream.Flush()))
	}
	must(t, errors.Join(f.SaveAs(path), f.Close()))
}
