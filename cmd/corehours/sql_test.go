package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

// writeFiles makes a new folder the current one, with files given as name, content, name, content.
func writeFiles(t testing.TB, files ...string) {
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		if err := os.WriteFile(pair[0], []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSQLFormats(t *testing.T) {
	const query = "select job_name, cpus, 1.25::decimal(9, 2) as cost, start_time, start_time::date as day, finished, null::double as nothing, [1, 2] as list from jobs; -- all"
	writeFiles(t, "corehours.toml", "timezone = 'America/Denver'\n[[cluster]]\nname = 'kp'", "query.sql", "\ufeff"+query,
		"jobs.txt", "JobID|User|Account|State|Submit|Start|End|NodeList|AllocTRES|JobName\n1|u|a|COMPLETED|1770019200|1770019200|1770022800|n1|cpu=2|=SUM(A1)\x1b[0m\n")
	mustRun(t, "ingest", "jobs.txt")
	if info, _ := os.Stat("usage.duckdb"); info.Mode() != 0o400 {
		t.Errorf("the snapshot's mode is %v", info.Mode())
	}
	if table := mustRun(t, "sql", query); !regexp.MustCompile(`=SUM\(A1\)\\x1b\[0m +2 +1.25 +2026-02-02 01:00:00 +2026-02-02 +true +\[1, 2\]`).MatchString(table) {
		t.Error(table)
	}
	if got, want := queryRows(t, query)[0], []string{"=SUM(A1)\x1b[0m", "2", "1.25", "2026-02-02 01:00:00-07", "2026-02-02", "true", "", "[1, 2]"}; !slices.Equal(got, want) {
		t.Errorf("CSV: %q", got)
	}
	var objects []struct{ CPUs int }
	if err := json.Unmarshal([]byte(mustRun(t, "sql", "--format", "json", query)), &objects); err != nil || objects[0].CPUs != 2 {
		t.Errorf("JSON: %v, %v", objects, err)
	}

	mustRun(t, "sql", "--file", "query.sql", "--out", "a.xlsx")
	book, err := excelize.OpenFile("a.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("Sheet1")
	if formula, _ := book.GetCellFormula("Sheet1", "A2"); formula != "" || !slices.Equal(rows[1][1:6], []string{"2", "1.25", "2026-02-02 01:00:00", "2026-02-02", "TRUE"}) {
		t.Errorf("xlsx: %q, with formula %q", rows, formula)
	}

	file, err := ipc.NewFileReader(strings.NewReader(mustRun(t, "sql", "--format", "arrow", query)))
	if err != nil {
		t.Fatal(err)
	}
	if batch, _ := file.RecordBatch(0); batch.Column(2).ValueStr(0) != "1.25" || batch.Column(3).DataType().String() != "timestamp[us, tz=America/Denver]" || !batch.Column(6).IsNull(0) {
		t.Errorf("Arrow: %v", batch)
	}

	mustRun(t, "sql", "select sum(cpus) as cpus from jobs", "--out", "a.parquet")
	if sums := readParquet[struct {
		CPUs int64 `parquet:"cpus"`
	}](t, "a.parquet", "cpus", "INT(64,true)"); sums[0].CPUs != 2 {
		t.Errorf("Parquet: %v", sums)
	}

	if list := mustRun(t, "sql", "--list") + mustRun(t, "sql", "--list", "Charges"); !strings.Contains(list, "node_utilisation") || !strings.Contains(list, "What decided the charge") {
		t.Error(list)
	}
	for _, args := range [][]string{
		{"--list", "nothing"}, {"from read_text('jobs.txt')"}, {"set enable_external_access = true"}, {"attach 'other.duckdb'"},
		{"copy (select 1) to 'usage.duckdb'"}, {"select 1", "--out", "usage.duckdb"}, {"create temp table t as select 1; from t"},
	} {
		if stdout, _, status := runCommand(t, append([]string{"sql"}, args...)...); status == 0 {
			t.Errorf("sql %q gave %s", args, stdout)
		}
	}
}

// readParquet reads files with a library other than DuckDB, and checks pairs of a column's name and its type.
func readParquet[T any](t *testing.T, pattern string, types ...string) (rows []T) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		file, err := parquet.OpenFile(strings.NewReader(string(data)), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(types, 2) {
			if column, _ := file.Schema().Lookup(pair[0]); column.Node == nil || !strings.HasPrefix(column.Node.Type().String(), pair[1]) {
				t.Fatalf("%s: %s is not %s in %v", path, pair[0], pair[1], file.Schema())
			}
		}
		more := make([]T, file.NumRows())
		if _, err := parquet.NewGenericReader[T](file).Read(more); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
		rows = append(rows, more...)
	}
	return rows
}

func TestExport(t *testing.T) {
	writeFiles(t, "corehours.toml", "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\nslurm_conf = '"+testdataDir+"/accounting/conf/slurm.conf'\n"+
		"[[group]]\nname = 'chem'\n[[group.owns]]\nnodes = 'kp001'")
	mustRun(t, "ingest", testdataDir+"/accounting/sacct-short-P.txt", testdataDir+"/accounting/sacctmgr-event.txt")
	mustRun(t, "export", "--out", "warehouse")
	mustRun(t, "export", "--out", "warehouse")
	if _, _, status := runCommand(t, "export", "--out", "books"); status == 0 {
		t.Fatal("the export replaced a folder that was not one")
	}
	type row struct {
		Exact int64 `parquet:"milli_core_seconds"`
	}
	for pattern, query := range map[string]string{
		"charges/cluster=lab/quarter=2026Q3/*": "select count(*), sum(amount) from books.charges where quarter = '2026Q3'",
		"charges/cluster=lab/quarter=2026Q4/*": "select count(*), sum(amount) from books.charges where quarter = '2026Q4'",
		"entries/*/*/*":                        "select count(*), sum(amount) from books.entries",
	} {
		rows, sum := readParquet[row](t, "warehouse/"+pattern, "milli_core_seconds", "INT(64", "job_id", "STRING"), int64(0)
		for _, r := range rows {
			sum += r.Exact
		}
		if got, want := []string{strconv.Itoa(len(rows)), strconv.FormatInt(sum, 10)}, queryRows(t, query)[0]; !slices.Equal(got, want) {
			t.Errorf("%s has rows and sum %v, want %v", pattern, got, want)
		}
	}
	for view, column := range map[string]string{"jobs": "submit_time", "job_events": "time", "node_events": "time"} {
		rows := readParquet[row](t, "warehouse/"+view+"/cluster=lab/quarter=2026Q[34]/*", column, "TIMESTAMP(isAdjustedToUTC=true")
		if want := queryRows(t, "select count(*) from "+view)[0][0]; strconv.Itoa(len(rows)) != want {
			t.Errorf("%s has %d rows, want %s", view, len(rows), want)
		}
	}
}
