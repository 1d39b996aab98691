package ingest_test

import (
	"strings"
	"testing"

	"corehours/internal/event"
)

// A job as Slurm 23.11 and later write it, with numbers wrapped and the state in a list.
const newerJob = `{"account": "", "association": {"account": "smith", "cluster": "kp", "user": "u1"}, "job_id": 21,
 "array": {"job_id": 20, "task_id": {"set": true, "infinite": false, "number": 0}, "task": ""},
 "het": {"job_id": 0, "job_offset": {"set": false, "infinite": false, "number": 0}},
 "nodes": "gpu01", "partition": "gpu", "reservation": {"id": 3, "name": "class"}, "state": {"current": ["TIMEOUT"], "reason": "None"},
 "time": {"submission": 1770019200, "start": {"set": true, "infinite": false, "number": 1770019200}, "end": 1770022800,
  "elapsed": 3600, "suspended": 0, "limit": {"set": false, "infinite": true, "number": 0}},
 "steps": [{"time": {"total": {"seconds": 7, "microseconds": 500000}}, "tasks": {"count": 2},
  "tres": {"requested": {"max": [{"type": "mem", "name": "", "count": 2097152}]}}}],
 "tres": {"allocated": [{"type": "cpu", "count": 4}, {"type": "mem", "count": 8192}, {"type": "energy", "count": -2},
  {"type": "gres", "name": "gpu:a100", "count": 2}, {"type": "gres", "name": "gpu", "count": 2}, {"type": "gres", "name": "gpumem", "count": 9}]}}`

func TestNewerJSON(t *testing.T) {
	want := event.Run{
		Cluster: "kp", JobID: "20_0", JobIDRaw: "21", State: event.Timeout, Account: "smith", User: "u1", Partition: "gpu", Reservation: "class",
		Submit: 1770019200, Start: 1770019200, End: 1770022800, NodeList: "gpu01",
		Allocated: event.Resources{Nodes: 1, CPUs: 4, MemMiB: 8192, GPUs: 2}, GPUType: "a100", CPUMillis: 7500, MaxRSSKiB: 2048, Tasks: 2,
	}
	export := `{"jobs": [` + newerJob + `], "meta": {}, "errors": [], "warnings": []}` + "\n"
	sameRuns(t, read(t, export), []event.Run{want})
	sameRuns(t, read(t, "sacct: accounting_storage/slurmdbd: init: loaded\n"+export+"["+newerJob+"]"), []event.Run{want, want})
}

func TestJSONSetsAsideWhatItCannotRead(t *testing.T) {
	for name, second := range map[string]string{
		"a wrong type": strings.Replace(newerJob, `"elapsed": 3600`, `"elapsed": "long"`, 1) + "]}",
		"no CPUs":      strings.Replace(newerJob, `"cpu"`, `"other"`, 1) + "]}",
		"cut short":    newerJob[:len(newerJob)-40],
	} {
		got := read(t, `{"jobs": [`+newerJob+",\n"+second)
		if len(got.runs) != 1 || len(got.rejects) != 1 || got.rejects[0].JobID != "20_0" || got.rejects[0].Line != 10 {
			t.Errorf("%s: %d runs, rejects %+v", name, len(got.runs), got.rejects)
		}
	}
	if got := read(t, `{"jobs": [`+newerJob+`], "errors": [{"error": "Timeout"}]}`); len(got.runs) != 1 || len(got.rejects) != 1 {
		t.Errorf("an error beside jobs: %+v", got)
	}
}

func TestJSONCutAnywhereIsNoticed(t *testing.T) {
	whole := `{"jobs": [` + newerJob
	tail := "," + newerJob + `], "errors": []}`
	for size := 0; size < len(tail); size += 1 + size%5 {
		if got := read(t, whole+tail[:size]); len(got.rejects) != 1 || got.runs[len(got.runs)-1].Allocated.GPUs != 2 {
			t.Fatalf("cut at %q: %+v", tail[:size], got)
		}
	}
}
