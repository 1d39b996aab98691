package ingest_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"corehours/ingest"
	"corehours/ingest/sacctwrite"
	"corehours/ingest/workload"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler/cluster"
)

func readWorkload(text string) (cluster.Workload, error) {
	return workload.Read("w", strings.NewReader(text), time.FixedZone("", 3600))
}

func listJobs(w cluster.Workload) string {
	var jobs []string
	for _, j := range w.Jobs {
		jobs = append(jobs, fmt.Sprintf("%s@%d run %d limit %d tasks %d", j.ID, j.Submit-w.Origin, j.RunSeconds, j.LimitSeconds+j.Request.Seconds, j.Request.Tasks))
	}
	return strings.Join(jobs, "; ")
}

const trace = `; Version: 2.2
; MaxProcs: 64
; MaxRuntime: 999
10 5 -1 30 4 -1 -1 8 60 -1 1 1 1 -1 -1 -1 -1 -1
 9 5 -1 20.0 4 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1

11 0 -1 -1 4 -1 -1 8 60 -1 5 1 1 -1 -1 -1 -1 -1
12 0 -1 30 -1 -1 -1 -1 60 -1 1 1 1 -1 -1 -1 -1 -1
10 7 -1 30 4 -1 -1 8 60 -1 1 1 1 -1 -1 -1 -1 -1
13 9 -1 30 4
`

func TestTrace(t *testing.T) {
	w, err := readWorkload(trace)
	if got, want := listJobs(w), "9@5 run 20 limit 999 tasks 4; 10@5 run 30 limit 60 tasks 8"; err != nil || got != want || w.Processors != 64 {
		t.Errorf("got %s on %d processors (%v), want %s", got, w.Processors, err, want)
	}
	if want := map[string]int{"no run time": 1, "no size": 1, "the number of an earlier job": 1}; !reflect.DeepEqual(w.Unusable, want) {
		t.Errorf("unusable: %v", w.Unusable)
	}
	if len(w.Unreadable) != 1 || !strings.HasPrefix(w.Unreadable[0], "w:10: a job has 18 numbers") {
		t.Errorf("unreadable: %v", w.Unreadable)
	}
}

var jobTables = []string{
	"submit,run_time,options\n0,90,-n4 -t 5\n3600,5400,\"-n2 -p a,b\"\n",
	"submit,run_time,options\n0,90,-n4 -t 5\n3600,5400,-n2 -p a,b",
	"\ufeffMy jobs;;\r\n\r\nJob ID;Submit Time;Run time (s);sbatch options;\r\n1; 0 ;90,0;sbatch -n4 -t 5;\r\n;;;;\r\n2;1:00:00;01:30:00;-n2 -p a,b;\r\n",
	"id,submit,run_time,options\r1.0,0,9.0E+01,-n4 -t 5\r2.0,3600,5400,-n2 -p a,b\r",
	"OPTIONS\tNote\tRUN_TIME\tSUBMIT\n-n4 -t 5\tfirst\t90\t0\n# a comment\n-n2 -p a,b\t\t5400\t3600\n",
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for _, table := range jobTables {
		w, err := readWorkload(table)
		const want = "1@0 run 90 limit 300 tasks 4; 2@3600 run 5400 limit 0 tasks 2"
		if got := listJobs(w); err != nil || got != want || w.Unreadable != nil || w.Jobs[1].Request.Partition != "a,b" {
			t.Errorf("%q gives %s, %v, %v", table, got, w.Unreadable, err)
		}
	}
}

func TestSubmitDates(t *testing.T) {
	for _, date := range []string{"2026-01-31 14:05:00", "2026-01-31T13:05:00Z", "2026/1/31 14:05", "31.01.2026 14:05", "31 Jan 2026 2:05 PM", "1769864700"} {
		if w, err := readWorkload("submit;run_time;options\n" + date + ";1;"); err != nil || listJobs(w) != "1@1769864700 run 1 limit 0 tasks 0" {
			t.Errorf("%s gives %s, %v, %v", date, listJobs(w), w.Unreadable, err)
		}
	}
}

func TestMistakesInTablesAreNamed(t *testing.T) {
	const head = "job_id,submit,run_time,options\n"
	for table, want := range map[string]string{
		"hello":                                  "w:1: this is neither",
		"submit,options\n":                       "w:1: the table has no run_time column",
		"\nsubmit,run_time,options,cpus\n":       `w:2: column "cpus" is ignored`,
		head + "1,01/02/2026,5,":                 `may have the day or the month first`,
		head + "1,0,1:30,":                       `w:2: run_time: "1:30" is neither`,
		head + "1,0,1.000,":                      `w:2: run_time: "1.000" is neither`,
		head + "1,0,5":                           "w:2: the row has 3 cells and the header 4",
		head + "1,0,5,--no-such-option":          "w:2: options:",
		head + "a.b,0,5,":                        `w:2: job_id "a.b" is not a number`,
		head + "1,0,5,\n\n1,0,5,":                `w:4: job_id "1" is already taken`,
		head + "1,0,5,\n2,2026-01-01,5,":         "w:3: submit: give dates in every row",
		head + "1,0,5,\"-n1\n2,0,5,-n1\n3,0,5,x": "w:2: a cell runs on over the next lines",
		head + "1,0,5,#NAME?":                    `w:2: options: "#NAME?" holds none`,
		"submit,run_time,options,note\n0,5,,\"urgent\" they say\n1,5,,": "w:2: a cell runs on over the next lines",
		"submit,run_time,options,user\n0,5,-p a,b -n8":                  `w:2: "b -n8" is no user or account`,
	} {
		w, err := readWorkload(table)
		if got := fmt.Sprint(err, w.Unreadable, w.Warnings); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", table, got, want)
		}
	}
}

func TestOptionsPastedFromAScript(t *testing.T) {
	w, err := readWorkload("submit,run_time,options\n0,5,#SBATCH -N2 #SBATCH -n8")
	if got := listJobs(w); err != nil || got != "1@0 run 5 limit 0 tasks 8" {
		t.Error(got, err)
	}
}

func TestAnArrayIsItsTasks(t *testing.T) {
	w, err := readWorkload("job_id,submit,run_time,options\n7,0,5,--array=1-2")
	if got := listJobs(w); err != nil || got != "7_0@0 run 5 limit 0 tasks 0; 7_1@0 run 5 limit 0 tasks 0" {
		t.Error(got, err)
	}
}

func TestWrittenSacctReadsBack(t *testing.T) {
	zone, err := time.LoadLocation("America/Denver")
	if err != nil {
		t.Fatal(err)
	}
	// The second 01:30 of that night.
	at := calendar.At(time.Date(2026, 11, 1, 8, 30, 0, 0, time.UTC))
	size := event.Resources{Nodes: 2, CPUs: 8, MemMiB: 1049088, GPUs: 2}
	runs := []event.Run{{
		Cluster: "c", JobID: "20_1", JobIDRaw: "22", State: event.Preempted, Account: "a", User: "u", Partition: "p", QOS: "q", Name: "naïve job",
		Constraints: "a|b", Submit: at - 3600, Eligible: at - 3600, Start: at, End: at + 90, TimeLimit: 86460, NodeList: "n[1-2]",
		Allocated: size, Requested: size, Billing: 8, CPUMillis: 1234, MaxRSSKiB: 5000, Tasks: 8,
	}, {
		Cluster: "c", JobID: "23", JobIDRaw: "23", State: event.Pending, Account: "a", User: "u", Submit: at, Eligible: at, Unfinished: true,
	}}
	var text bytes.Buffer
	write, err := sacctwrite.NewSink(&text, zone)
	for i := 0; i < len(runs) && err == nil; i++ {
		err = write(&runs[i])
	}
	var back []event.Run
	if err == nil {
		_, err = ingest.Read("sacct", strings.NewReader(text.String()), ingest.Options{Zone: zone}, func(e event.Event) error {
			run, ok := e.(*event.Run)
			if !ok {
				return fmt.Errorf("%+v", e)
			}
			back = append(back, *run)
			return nil
		})
	}
	slices.SortFunc(back, func(a, b event.Run) int { return strings.Compare(a.JobID, b.JobID) })
	if err != nil || !reflect.DeepEqual(back, runs) {
		t.Errorf("%v\n%s\n got %+v\nwant %+v", err, &text, back, runs)
	}
}

// checkWorkload asserts what the scheduler relies on.
func checkWorkload(t *testing.T, text string) {
	t.Helper()
	w, _ := readWorkload(text)
	seen := map[string]bool{}
	for _, j := range w.Jobs {
		if seen[j.ID] || j.Request == nil || j.Submit <= 0 || j.Submit > 2*cluster.MaxSeconds || j.RunSeconds < 0 || j.RunSeconds > cluster.MaxSeconds || j.LimitSeconds < 0 {
			t.Fatalf("%+v", j)
		}
		seen[j.ID] = true
	}
}

func FuzzTrace(f *testing.F) {
	f.Add(trace)
	f.Fuzz(func(t *testing.T, text string) { checkWorkload(t, "; MaxProcs: 4\n"+text) })
}

func FuzzJobTable(f *testing.F) {
	for _, table := range jobTables {
		f.Add(table)
	}
	f.Add("job_id,submit,run_time,shrink_after,shrink_to,options\n1,2026-01-01 10:00,1-00:00:00,60,1,-N2 -a 0-1\n1_0,2026-01-01,1,,,\n")
	f.Fuzz(checkWorkload)
}
