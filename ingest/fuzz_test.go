package ingest_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"corehours/ingest"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

// checkSound reads any text, and holds what comes of it to what the ledger relies on.
func checkSound(t *testing.T, text string, opts ingest.Options) (result, error) {
	got, err := tryRead(text, opts)
	if err != nil {
		if !strings.HasPrefix(err.Error(), "jobs.txt:") {
			t.Errorf("the refusal does not name the file: %v", err)
		}
		return got, err
	}
	for _, run := range got.runs {
		_, badNodes := hostlist.Count(run.NodeList)
		switch checkStrings(t, reflect.ValueOf(run)); {
		case run.JobID == "" || run.JobIDRaw == "" || run.Submit <= 0 || run.State == "":
			t.Errorf("no identity: %+v", run)
		case !run.Started() && (run.Allocated != event.Resources{} || run.NodeList != ""):
			t.Errorf("never started, yet allocated: %+v", run)
		case run.Started() && (run.End < run.Start || run.Allocated.CPUs <= 0 || run.Allocated.Nodes <= 0 || badNodes != nil):
			t.Errorf("cannot be charged: %+v", run)
		case min(run.Allocated.MemMiB, run.Allocated.GPUs, run.CPUMillis, run.MaxRSSKiB, int64(run.Suspended), int64(run.TimeLimit)) < 0:
			t.Errorf("negative: %+v", run)
		}
	}
	for _, reject := range got.rejects {
		if checkStrings(t, reflect.ValueOf(reject)); reject.Line < 1 || reject.Reason == "" {
			t.Errorf("no place or reason: %+v", reject)
		}
	}
	for _, other := range got.others {
		checkStrings(t, reflect.ValueOf(other))
	}
	for _, node := range only[event.Node](got) {
		if min(node.Cores, node.CPUs, node.MemMiB) < 1 || node.GPUs < 0 {
			t.Errorf("a node without size: %+v", node)
		}
	}
	return got, nil
}

func checkStrings(t *testing.T, value reflect.Value) {
	for i := range value.NumField() {
		if field := value.Field(i); field.Kind() == reflect.String && (!utf8.ValidString(field.String()) || strings.Contains(field.String(), "\x00")) {
			t.Errorf("not clean text: %q", field.String())
		}
	}
}

func fuzzFrom(f *testing.F, opts ingest.Options, seeds ...string) {
	opts.Zone = zone(f, "Europe/Berlin")
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { _, _ = checkSound(t, text, opts) })
}

func firstLines(text string, n int) string {
	return strings.Join(strings.SplitAfter(text, "\n")[:n], "")
}

func FuzzTable(f *testing.F) {
	fuzzFrom(f, ingest.Options{}, firstLines(recorded(f, "sacct-short-P.txt"), 3), firstLines(recorded(f, "sacct-all-P.txt"), 2),
		lines("JobID|JobName"+header[5:], "1|a|b", "c"+rest, "1.0|"+rest),
		lines(strings.ReplaceAll(header, "|", ","), `1,u,a,p,RUNNING,13/2/26 8:00,46066.5,Unknown,"3,600","n[1,2]","cpu=1K,mem=1.5G"`),
		lines("JobID;Account;Submit;Start;Elapsed;NodeList;NCPUS;ReqMem", "1;a;2026-10-25T02:30:00;1792888200;1-00:00:00;n1;4;4Gc"),
		fixedWidth(30, "1|a\nb"+rest))
}

func FuzzHeaderlessTable(f *testing.F) {
	fuzzFrom(f, ingest.Options{Columns: strings.Split("JobName|"+header+"|Comment", "|")}, lines("a|1"+rest+"|b", "c"))
}

func FuzzJSON(f *testing.F) {
	fuzzFrom(f, ingest.Options{}, `{"errors": [{"error": "x"}], "jobs": [`+newerJob+`]}`,
		`[{"job_id": 1, "array": {"job_id": 1, "task": "0x7003FF"}, "time": {"submission": 1770019200}}]`)
}

func FuzzScontrol(f *testing.F) {
	fuzzFrom(f, ingest.Options{}, fmt.Sprintf(oneNode, "CPUSpecList=0-1 MemSpecLimit=1"), firstLines(recorded(f, "scontrol-show-nodes.txt"), 20))
}

func FuzzSacctmgr(f *testing.F) {
	fuzzFrom(f, ingest.Options{}, recorded(f, "sacctmgr-event.txt"), recorded(f, "sacctmgr-assoc-tree.txt"), recorded(f, "sacctmgr-assoc.txt"),
		lines("Cluster - 'kp'", "Parent - root", "Account - 'a':Fairshare=7", "User - 'u'"))
}

func FuzzWorkbook(f *testing.F) {
	f.Add("1", "smith", 46055.375, "name")
	f.Fuzz(func(t *testing.T, id, account string, end float64, name string) {
		const start = 46055.0
		_, _ = checkSound(t, workbook(cellsOf(header+"|JobName"),
			[]any{id, "u1", account, "shared", "COMPLETED", start, start, end, nil, "kp001", "cpu=2", name}), ingest.Options{})
	})
}

// FuzzJobName holds that no name on one line, whatever it holds, changes the charge of its job or of any other.
func FuzzJobName(f *testing.F) {
	f.Add("a|b", uint8(1))
	f.Add(`"x|2026-02-02T08:00:00|"`, uint8(7))
	f.Fuzz(func(t *testing.T, name string, place uint8) {
		name = strings.ReplaceAll(name, "\n", "")
		insert := func(row, cell string) string {
			cells := strings.Split(row, "|")
			at := int(place) % (len(cells) + 1)
			return strings.Join(append(append(cells[:at:at], cell), cells[at:]...), "|")
		}
		got, err := checkSound(t, lines(insert(header, "JobName"), insert("1"+rest, name), insert("2"+rest, "b")), ingest.Options{Zone: time.UTC})
		if err != nil || len(got.runs)+len(got.rejects) != 2 || strings.Count(name, "|") < 2 && len(got.runs) != 2 {
			t.Fatalf("%v, %+v", err, got)
		}
		for _, run := range got.runs {
			if run.Account != "smith" || run.Partition != "shared" || run.RunSeconds() != 3600 || run.Allocated.MemMiB != 96<<10 {
				t.Errorf("misread: %+v", run)
			}
		}
	})
}

// FuzzNoRowIsLost damages the middle of an export. Each row that is still whole must be loaded as it was, or set aside.
func FuzzNoRowIsLost(f *testing.F) {
	f.Add("\x00\x00\x00\x00\x00\x00\x00\x00\x00", uint16(20), uint8(90), false)
	f.Add("\"|\n", uint16(70), uint8(0), true)
	f.Add("\nJobID|Account\n", uint16(100), uint8(3), true)
	f.Fuzz(func(t *testing.T, damage string, at uint16, length uint8, named bool) {
		head, tail := header, rest
		if named {
			head, tail = header+"|JobName", rest+"|name"
		}
		ids := []string{"9001", "9002", "9003", "9004", "9005"}
		var rows string
		for _, id := range ids {
			rows += id + tail + "\n"
		}
		from := int(at) % len(rows)
		text := head + "\n" + rows[:from] + damage + rows[min(len(rows), from+int(length)):]
		got, err := checkSound(t, text, ingest.Options{Zone: time.UTC})
		if err != nil {
			return // refused, with the cause
		}
		for _, id := range ids {
			loaded := slices.ContainsFunc(got.runs, func(r event.Run) bool { return r.JobID == id && r.RunSeconds() == 3600 })
			setAside := slices.ContainsFunc(got.rejects, func(r event.Reject) bool { return strings.Contains(r.Text, id) })
			if strings.Contains(text, "\n"+id+tail+"\n") && !loaded && !setAside {
				t.Errorf("job %s is lost from\n%q", id, text)
			}
		}
	})
}

func TestLinesOfJunkCountTowardsTheLimit(t *testing.T) {
	text := lines(header, "1"+rest) + strings.Repeat("abc\n", event.MaxRejects+1)
	if _, err := tryRead(text, ingest.Options{}); err == nil || !strings.Contains(err.Error(), "more than the limit of 100000 rows") {
		t.Errorf("got %v", err)
	}
}
