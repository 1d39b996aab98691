package alloc_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"corehours/ingest/sbatch"
	"corehours/ingest/slurmconf"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

var recordings = flag.String("recordings", "../../testdata/placement", "a folder of sequences recorded from Slurm")

// step is a line of steps.jsonl: a submission with what Slurm did, or a cancellation.
type step struct {
	Job, Cancel     int
	Sbatch, Outcome string
	Nodes           []recordedShare
}

type recordedShare struct {
	Name   string
	CPUs   int
	CPUIDs string `json:"cpu_ids"`
	MemMB  int64  `json:"mem_mb"`
	GPUs   int
	GPUIDs string `json:"gpu_ids"`
}

func (s step) amounts() string {
	text := s.Outcome
	for _, n := range s.Nodes {
		text += fmt.Sprintf(" %s:%dc,%dM,%dg", n.Name, n.CPUs, n.MemMB, n.GPUs)
	}
	return text
}

func (s step) ids() (text string) {
	for _, n := range s.Nodes {
		text += " " + n.CPUIDs
	}
	return text
}

// knownDifferences are the cases and jobs that docs/placement.md accounts for.
var knownDifferences = map[string]bool{
	"odd-options 7":  true, // parentheses inside a matching-or
	"odd-options 21": true, // block distribution over boards
}

type agreement struct{ requests, amounts, ids int }

// TestAgreesWithRecordedSlurm places each request in the state that Slurm itself had before it.
func TestAgreesWithRecordedSlurm(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(*recordings, "*", "steps.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no recordings in %s: %v", *recordings, err)
	}
	var total agreement
	for _, file := range files {
		replay(t, filepath.Dir(file), &total)
	}
	t.Logf("of %d requests, nodes and amounts agree on %d, and CPU ids too on %d", total.requests, total.amounts, total.ids)
}

func replay(t *testing.T, dir string, total *agreement) {
	state := must(alloc.New(must(slurmconf.Load(filepath.Join(dir, "slurm.conf")))))
	running := map[int]alloc.Placement{}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, "steps.jsonl"))))) {
		var want step
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		if want.Cancel != 0 {
			state.Release(running[want.Cancel])
			continue
		}
		got, partition, why := decide(state, want.Sbatch)
		slices.SortFunc(want.Nodes, func(a, b recordedShare) int { return strings.Compare(a.Name, b.Name) })
		if total.requests++; got.amounts() == want.amounts() {
			total.amounts++
		}
		if got.amounts()+got.ids() == want.amounts()+want.ids() {
			total.ids++
		} else if !knownDifferences[fmt.Sprint(filepath.Base(dir), " ", want.Job)] {
			t.Errorf("%s job %d: %s\nSlurm %s |%s\nours  %s |%s%s", filepath.Base(dir), want.Job, want.Sbatch,
				want.amounts(), want.ids(), got.amounts(), got.ids(), why)
		}
		for _, n := range want.Nodes {
			h := cluster.Holding{Node: n.Name, Partition: partition, CPUIDs: must(cluster.ParseIDs(n.CPUIDs, 1024)), MemMiB: n.MemMB}
			if n.GPUs > 0 {
				h.GPUIDs = must(cluster.ParseIDs(strings.Trim(n.GPUIDs, ","), 64))
			}
			running[want.Job] = append(running[want.Job], must(state.Hold(h)))
		}
	}
}

func decide(state *alloc.State, options string) (got step, partition, why string) {
	request, err := sbatch.Parse(must(shlex.Split(options)))
	if err != nil {
		return step{Outcome: "rejected"}, "", err.Error()
	}
	job, err := state.Prepare(request)
	if refusal, ok := errors.AsType[*alloc.Refusal](err); ok && refusal.Queued {
		return step{Outcome: "pending"}, request.Partition, err.Error()
	} else if err != nil {
		return step{Outcome: "rejected"}, request.Partition, err.Error()
	}
	placement, ok := state.Place(job, alloc.Options{})
	if got.Outcome = "pending"; ok {
		got.Outcome = "started"
	}
	for _, share := range placement {
		node := &state.Cluster().Nodes[share.Node]
		ids := share.CPUIDs(node)
		got.Nodes = append(got.Nodes, recordedShare{Name: node.Name, CPUs: len(ids), CPUIDs: ids.String(), MemMB: share.MemMiB, GPUs: share.GPUs})
	}
	slices.SortFunc(got.Nodes, func(a, b recordedShare) int { return strings.Compare(a.Name, b.Name) })
	return got, job.Partition.Name, ""
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
