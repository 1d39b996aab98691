package ingest_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"corehours/ingest"
	"corehours/internal/event"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func packed(text string, with func(io.Writer) io.WriteCloser) string {
	var out bytes.Buffer
	w := with(&out)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

func gzipped(text string) string {
	return packed(text, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func workbook(rows ...[]any) string {
	book := excelize.NewFile()
	must(0, book.SetCellValue("Sheet1", "A1", "Notes on the export"))
	must(book.NewSheet("Jobs"))
	for i, row := range rows {
		must(0, book.SetSheetRow("Jobs", must(excelize.CoordinatesToCellName(1, i+1)), &row))
	}
	return must(book.WriteToBuffer()).String()
}

func cellsOf(line string) (row []any) {
	for cell := range strings.SplitSeq(line, "|") {
		row = append(row, cell)
	}
	return row
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	plain := lines(header, "1"+rest)
	want := read(t, plain).runs
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plain) }
	eight := time.Date(2026, 2, 2, 8, 0, 0, 0, time.UTC)
	for name, text := range map[string]string{
		"gzip":           gzipped(plain),
		"zstd":           packed(plain, func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) }),
		"xz":             packed(plain, func(w io.Writer) io.WriteCloser { return must(xz.NewWriter(w)) }),
		"bzip2":          string(must(os.ReadFile("testdata/one-job.txt.bz2"))),
		"UTF-16":         must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with("|", "\t", "\n", "\r\n"))),
		"old Mac":        with("\n", "\r"),
		"no line end":    strings.TrimSpace(plain),
		"CSV":            "\uFEFFsep=,\r\n" + with("|cpu", `,"cpu`, "node=1", `node=1"`, "|", ",", "\n", "\r\n") + ",,,,,,,,,,\r\n",
		"all quoted":     `"` + strings.TrimSuffix(with("|", `";"`, "\n", "\"\n\""), `"`),
		"padded":         with("|", " | "),
		"title":          "Usage in February\n$ sacct -P -o " + strings.ReplaceAll(header, "|", ",") + "\n\n" + plain,
		"fenced":         "```text\n" + plain + "```\n",
		"words":          with("JobID", "job id", "NodeList", "NODE_LIST", "COMPLETED", "Completed"),
		"grouped digits": with("|3600|", "|3,600|"),
		"offsets":        with("T08:00:00", "T09:00:00+0100", "T09:00:00", "T03:30:00-05:30"),
		"epoch":          with("2026-02-02T08:00:00", "1770019200", "2026-02-02T09:00:00", "1770022800"),
		"month names":    with("2026-02-02T08", "2 Feb 2026 08", "2026-02-02T09:00:00", "February 2, 2026 9:00:00 AM"),
		"dots, slashes":  with("2026-02-02T08", "02.02.2026 8", "2026-02-02T", "2026/02/02 "),
		"serial days":    with("2026-02-02T08:00:00", "46055,3333333333", "2026-02-02T09:00:00", "46055.375"),
		"Elapsed":        with("ElapsedRaw", "Elapsed", "|3600|", "|1:00:00 AM|"),
		"xlsx": workbook([]any{"February"}, nil, cellsOf(strings.Replace(header, "ElapsedRaw", "Elapsed", 1)+"|JobName"), nil,
			[]any{1, "u1", "smith", "shared", "COMPLETED", eight, eight, eight.Add(time.Hour), 1.0 / 24, "kp001", "cpu=2,mem=96G,node=1"}),
		"pasted into one column": workbook([]any{header}, []any{"1" + rest}),
	} {
		t.Run(name, func(t *testing.T) { sameRuns(t, read(t, text), want) })
	}
}

func TestNamesThatASpreadsheetHasCutApart(t *testing.T) {
	for _, head := range []string{"JobID|JobName" + header[5:] + "|Comment", header + "|JobName"} {
		rows := []string{head}
		for id, name := range []string{"a|b|c", "plain", "a|b"} {
			rows = append(rows, strings.NewReplacer("JobID", fmt.Sprint(id+1), "JobName", name, header[5:], rest, "Comment", "").Replace(head))
		}
		want := read(t, lines(rows...)).runs
		var sheet [][]any
		var saved strings.Builder
		w := csv.NewWriter(&saved)
		for _, row := range rows {
			sheet = append(sheet, cellsOf(row))
			must(0, w.Write(strings.Split(row+"||", "|")[:strings.Count(head, "|")+3]))
		}
		w.Flush()
		sameRuns(t, read(t, saved.String()), want)
		sameRuns(t, read(t, workbook(sheet...)), want)
	}
}

func TestDayAndMonthAreNeverGuessed(t *testing.T) {
	row := func(id, day string) string { return id + strings.ReplaceAll(rest, "2026-02-02T", day+"/2026 ") }
	for proof, want := range map[string]string{"13/02": "2026-02-01 08:00:00", "02/13": "2026-01-02 08:00:00"} {
		if run := read(t, lines(header, row("1", "01/02"), row("2", proof))).run(t, "1"); run.Start != utc(t, want) {
			t.Errorf("beside %s: starts %v", proof, run.Start.In(time.UTC))
		}
	}
	if _, err := tryRead(lines(header, row("1", "01/02")), ingest.Options{}); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("alone: %v", err)
	}
}

func TestTimesWithoutSecondsAreChargedByElapsed(t *testing.T) {
	got := read(t, lines(header, "1"+who+"COMPLETED|2/2/26 8:00|2/2/26 8:00|2/2/26 9:00|3630"+where))
	if run := got.run(t, "1"); run.RunSeconds() != 3630 || !got.warns("lost their seconds") {
		t.Errorf("%d seconds, warnings %q", run.RunSeconds(), got.Warnings)
	}
}

// bomb is a workbook that declares a part of so many bytes.
func bomb(part string, size uint64) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	must(archive.Create("xl/workbook.xml"))
	must(archive.CreateRaw(&zip.FileHeader{Name: part, Method: zip.Deflate, UncompressedSize64: size}))
	must(0, archive.Close())
	return out.String()
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	const command = "sacct --allusers"
	for _, c := range [][]string{
		{"", "empty", command},
		{"sacct: error: Problem talking to the database: Connection refused\n", "Connection refused", command},
		{lines(header, "sacct: error: Too wide of a date range in query"), "date range", command},
		{"bash: sacct: command not found\n", "no known kind", "command not found", command},
		{lines("JobID|AllocCPUS|Elapsed", "1|2|01:00:00"), "Account, Submit, Start, NodeList", command},
		{lines(header, "1"+rest, "JobID|User|State", "2|u1|COMPLETED"), "lacks", command},
		{lines(header, "1.batch"+rest), "only job steps", command},
		{lines("1" + rest), "--columns"},
		{recorded(t, "sacct-fixed-width.txt"), "AllocTRES", "-P"},
		{recorded(t, "sreport-account-user-q3.txt"), "sreport"},
		{gzipped(recorded(t, "sacct-short-P.txt"))[:2000], "compressed data"},
		{gzipped(recorded(t, "sacct.json"))[:9000], "compressed data"},
		{lines(header, "1"+rest, strings.Repeat("x", 5<<20)), "line 3", "limit of 4 MiB"},
		{bomb("xl/worksheets/sheet1.xml", 1<<40), "limit"},
		{bomb("xl/worksheets/sheet1.xml", 1<<29), "limit of 100 times"},
		{bomb("xl/styles.xml", 1<<27), "limit"},
		{workbook([]any{"Name", "Hours"}), "no sheet"},
		{`{"errors": [{"description": "Unable to connect to database"}], "jobs": []}`, "Unable to connect", command},
		{`{"jobs": [{"job_id": 1, "job_state": "RUNNING"}]}`, "squeue"},
		{`{"nodes": []}`, "no list of jobs"},
		{"{\"jobs\": [\n{\"job_id\": 1,,", "line 2"},
		{"NodeName=n[1-999999999] CPUs=4\n", "limit"},
		{lines("Cluster|NodeName|State", "kp|kp001|DOWN"), "sacctmgr --parsable2 show event"},
	} {
		_, err := tryRead(c[0], ingest.Options{})
		for _, part := range append(c[1:], "jobs.txt:") {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%.50q: %v, want %q in it", c[0], err, part)
			}
		}
	}
}

func TestAPeriodWithoutJobsIsWarnedOf(t *testing.T) {
	for _, text := range []string{lines(header), `{"jobs": [], "errors": []}`, `{"errors": [{"error": "Nothing found with query"}], "jobs": []}`} {
		if got := read(t, text); !got.warns("no jobs") || got.rejects != nil {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func TestASinksErrorStopsTheReading(t *testing.T) {
	for _, full := range []error{errors.New("disk full"), io.ErrUnexpectedEOF} {
		for _, name := range []string{"sacct-short-P.txt", "sacct.json", "scontrol-show-nodes.txt", "sacctmgr-dump.cfg", "conf/slurm.conf"} {
			calls := 0
			_, err := ingest.Read(name, strings.NewReader(recorded(t, name)), ingest.Options{}, func(event.Event) error { calls++; return full })
			if !errors.Is(err, full) || calls != 1 {
				t.Errorf("%s: %v after %d calls", name, err, calls)
			}
		}
	}
}
