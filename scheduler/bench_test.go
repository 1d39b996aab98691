package scheduler_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"corehours/ingest/slurmconf"
	"corehours/ingest/workload"
	"corehours/internal/event"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// BenchmarkTrace compares EASY with a bare loop on the trace that COREHOURS_TRACE names, such as CEA Curie's.
func BenchmarkTrace(b *testing.B) {
	file, err := os.Open(os.Getenv("COREHOURS_TRACE"))
	if err != nil {
		b.Skip("set COREHOURS_TRACE to a trace from the Parallel Workloads Archive")
	}
	defer func() { _ = file.Close() }()
	trace, err := workload.Read(file.Name(), file, time.UTC)
	if err != nil {
		b.Fatal(err)
	}
	var bare, easy []int64
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			bare = bareLoop(trace.Jobs, trace.Processors, true)
		}
	})
	b.Run("easy", func(b *testing.B) {
		for b.Loop() {
			easy = onPool(b, scheduler.EASY, trace.Processors, trace.Jobs)
		}
	})
	if bare != nil && easy != nil && !slices.Equal(bare, easy) {
		b.Error("the two schedules differ")
	}
}

const largeCluster = `
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
PriorityType=priority/multifactor
PriorityWeightFairshare=10000
PriorityWeightAge=4000
PriorityWeightJobSize=2000
NodeName=n[0001-1000] Sockets=2 CoresPerSocket=32 RealMemory=262144
PartitionName=all Nodes=ALL Default=YES
`

// BenchmarkQuarter schedules a million jobs of 2,400 users over 91 days on 1,000 shared nodes, and emits their events.
func BenchmarkQuarter(b *testing.B) {
	c, err := slurmconf.Read("slurm.conf", strings.NewReader(largeCluster))
	if err != nil {
		b.Fatal(err)
	}
	jobs := largeWorkload(1_000_000)
	for _, policy := range []scheduler.Policy{scheduler.EASY, scheduler.Slurm} {
		b.Run(string(policy), func(b *testing.B) {
			var result *scheduler.Result
			for b.Loop() {
				s := scheduler.Simulation{Cluster: c, Policy: policy, Events: func(event.Event) error { return nil }}
				if result, err = s.Run(b.Context(), jobs); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			summary := scheduler.Summarise(result.Outcomes)
			b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
			b.ReportMetric(100*result.Load.Share(result.Load.Busy), "%busy")
			b.ReportMetric(100*result.Load.Share(result.Load.Stranded), "%stranded")
			b.ReportMetric(summary.MeanWait(), "s-mean-wait")
			b.ReportMetric(100*float64(summary.Backfilled)/float64(summary.Jobs), "%backfilled")
		})
	}
}

// largeWorkload comes faster by day than the cluster can serve it, so that a queue builds and drains each day.
func largeWorkload(count int) []cluster.Submission {
	random := rand.New(rand.NewPCG(1, 1))
	requests := map[[3]int]*cluster.Request{}
	jobs := make([]cluster.Submission, count)
	for i := range jobs {
		shape := [3]int{1, 1 << random.IntN(6), 1000 << random.IntN(3)}
		switch luck := random.IntN(100); {
		case luck < 3:
			shape = [3]int{2 << random.IntN(5), 64, 4000}
		case luck < 10:
			shape[1] = 64
		case luck < 18:
			shape[1], shape[2] = 1<<random.IntN(4), 8000<<random.IntN(3)
		}
		if requests[shape] == nil {
			requests[shape] = &cluster.Request{MinNodes: shape[0], MaxNodes: shape[0], TasksPerNode: shape[1], MemPerCPUMiB: int64(shape[2])}
		}
		days := 91 * float64(i) / 1e6
		run := min(86400, 10+int64(math.Exp(8.55+1.3*random.NormFloat64())))
		group := int(300 * math.Pow(random.Float64(), 2))
		jobs[i] = cluster.Submission{
			ID: strconv.Itoa(i + 1), Account: fmt.Sprint("g", group), User: fmt.Sprint("u", group, "-", random.IntN(8)),
			Submit:  cluster.DefaultOrigin + int64(86400*(days+0.08*math.Sin(2*math.Pi*days))),
			Request: requests[shape], RunSeconds: run, LimitSeconds: min(86400, (run*(1+random.Int64N(4))/3600+1)*3600),
		}
	}
	return jobs
}

// BenchmarkDeepQueue submits all its jobs at once to 50 nodes. Twice the queue should take at most four times as long.
func BenchmarkDeepQueue(b *testing.B) {
	c, err := slurmconf.Read("slurm.conf", strings.NewReader(strings.Replace(largeCluster, "0001-1000", "0001-0050", 1)))
	if err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{1000, 2000, 4000} {
		jobs := largeWorkload(count)
		for i := range jobs {
			jobs[i].Submit = jobs[0].Submit
		}
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := (scheduler.Simulation{Cluster: c, Policy: scheduler.Conservative}).Run(b.Context(), jobs); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
