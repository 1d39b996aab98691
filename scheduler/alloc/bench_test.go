package alloc_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"corehours/ingest/sbatch"
	"corehours/ingest/slurmconf"
	"corehours/scheduler/alloc"
)

// busyCluster has 64-core nodes, 32 to a leaf switch if there is a tree, that churn has left four fifths full and fragmented.
// It returns the jobs that filled it, all of one node.
func busyCluster(nodes int, tree bool) (*alloc.State, []*alloc.Job) {
	conf := fmt.Sprintf("DefMemPerCPU=2000\nNodeName=n[1-%d] Sockets=2 CoresPerSocket=32 RealMemory=256000\nPartitionName=p Nodes=ALL Default=YES\n", nodes)
	if tree {
		for first := 1; first <= nodes; first += 32 {
			conf += fmt.Sprintf("SwitchName=s%d Nodes=n[%d-%d]\n", first/32, first, min(nodes, first+31))
		}
		conf += fmt.Sprintf("SwitchName=top Switches=s[0-%d]\nTopologyPlugin=topology/tree\n", (nodes-1)/32)
	}
	state := stateOf(conf)
	var jobs []*alloc.Job
	for _, tasks := range []int{1, 2, 4, 8, 16, 32} {
		for _, memory := range []string{"", "--mem=8G", "--mem=48G", "--mem-per-cpu=4000"} {
			jobs = append(jobs, prepare(state, fmt.Sprintf("-N1 -n%d %s", tasks, memory)))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	var running []alloc.Placement
	used := 0
	fill := func(percent int) {
		for used*100 < nodes*64*percent {
			if p, ok := state.Place(jobs[random.IntN(len(jobs))], alloc.Options{}); ok {
				state.Take(p)
				running, used = append(running, p), used+p[0].Cores
			}
		}
	}
	fill(90)
	for _, i := range random.Perm(len(running))[:len(running)/4] {
		state.Release(running[i])
		used -= running[i][0].Cores
	}
	fill(80)
	return state, jobs
}

func stateOf(conf string) *alloc.State {
	return must(alloc.New(must(slurmconf.Read("slurm.conf", strings.NewReader(conf)))))
}

func prepare(state *alloc.State, options string) *alloc.Job {
	return must(state.Prepare(must(sbatch.Parse(strings.Fields(options)))))
}

// BenchmarkPlace times a placement with its commit and release, and a placement that fails.
func BenchmarkPlace(b *testing.B) {
	for _, nodes := range []int{100, 1000, 10000} {
		for _, topology := range []string{"flat", "tree"} {
			b.Run(fmt.Sprintf("%d/%s", nodes, topology), func(b *testing.B) {
				state, oneNode := busyCluster(nodes, topology == "tree")
				b.Run("one-node", placing(state, true, oneNode...))
				b.Run("256-tasks", placing(state, true, prepare(state, "-n256")))
				b.Run("failing", placing(state, false, prepare(state, fmt.Sprintf("-N%d --exclusive", nodes/2)), prepare(state, fmt.Sprintf("-n%d", nodes*32))))
			})
		}
	}
}

func placing(state *alloc.State, fits bool, jobs ...*alloc.Job) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			p, ok := state.Place(jobs[i%len(jobs)], alloc.Options{})
			if ok != fits {
				b.Fatalf("job %d placed: %v", i%len(jobs), ok)
			}
			state.Take(p)
			state.Release(p)
		}
	}
}
