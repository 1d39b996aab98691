package scheduler_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"corehours/ingest/inventory"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler"
)

const mixedConf = baseConf + `GresTypes=gpu
NodeName=h[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=16000 Feature=ht
NodeName=g[1-2] Sockets=1 CoresPerSocket=6 RealMemory=12000 Gres=gpu:2 Weight=5
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PriorityType=priority/multifactor
PriorityWeightFairshare=1000
PriorityWeightAge=1000
PartitionName=all Nodes=ALL Default=YES PriorityTier=5 PreemptMode=OFF
PartitionName=own Nodes=n[1-3],g1 PriorityTier=9 PreemptMode=OFF
PartitionName=guest Nodes=ALL PriorityTier=1 PreemptMode=REQUEUE
PartitionName=graced Nodes=n[2-4],h1 PriorityTier=2 PreemptMode=CANCEL GraceTime=20
`

func mixedWorkload(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(options string) string {
		list := strings.Split(options, "|")
		return list[random.IntN(len(list))]
	}
	table, at := "submit,run_time,user,shrink_after,shrink_to,options\n", 0
	for range 120 {
		at += random.IntN(40)
		table += fmt.Sprintf("%d,%d,%s,%s,%s -t %d %s %s\n", at, random.IntN(300), pick("a|b|c"), pick(",|,|20,1"),
			pick("||-p own|-p guest|-p guest|-p graced|-p own,all"), 1+random.IntN(8),
			pick("-n1|-c2|-n3|-n9|-N2 -n5|-N3 --ntasks-per-node=2|-N2 --exclusive|-N2 --contiguous -n8|-w n2 -n6|--gres=gpu:1|--gpus=3|-C ht -n3|-N1-3"),
			pick("||--mem=3000|--mem=7000|--mem-per-cpu=1800"))
	}
	return table
}

func mixedSimulation(t *testing.T, policy scheduler.Policy) scheduler.Simulation {
	return scheduler.Simulation{Cluster: readCluster(t, mixedConf), Policy: policy, Outages: []event.Outage{
		outage("n2", event.Down, 400, 900), outage("n2", event.Drain, 800, 1000), outage("g1", event.Drain, 1200, 1500),
	}}
}

// Whatever the policy and the mix of jobs, every job ends, no node is oversubscribed, and the same input gives the same output.
func TestSchedulesAreSound(t *testing.T) {
	for seed := range uint64(15) {
		jobs := readJobs(t, mixedWorkload(seed))
		for _, policy := range policies {
			s := mixedSimulation(t, policy)
			result, runs := simulate(t, s, jobs)
			fail := func(format string, args ...any) {
				t.Helper()
				t.Fatalf("seed %d, %s: %s", seed, policy, fmt.Sprintf(format, args...))
			}
			for i, o := range result.Outcomes {
				if o.State == event.Pending || o.Refused == nil && o.State == "" {
					fail("job %s never ran", jobs[i].ID)
				}
				if o.State == event.Completed && int64(o.End-o.Start) != jobs[i].RunSeconds {
					fail("job %s completed in %d s", jobs[i].ID, o.End-o.Start)
				}
			}
			busy, seen := 0.0, map[string]bool{}
			for _, r := range runs {
				key := fmt.Sprint(r.JobIDRaw, "@", r.Submit)
				if seen[key] || r.Start < r.Submit || r.End.Sub(r.Start) > r.TimeLimit || r.State == event.Preempted && r.Partition[0] != 'g' {
					fail("impossible run %+v", r)
				}
				seen[key], busy = true, busy+float64(r.Allocated.CPUs)*float64(r.RunSeconds())
			}
			// A CPU is a core, or half of one.
			if result.Load.Busy > busy || result.Load.Busy < busy/2 || math.IsNaN(result.Load.Idle) {
				fail("%v core-seconds were busy, but the runs add up to %v CPU-seconds", result.Load.Busy, busy)
			}
			conflicts, err := scheduler.Record{Nodes: inventory.Nodes(s.Cluster), Runs: runs}.Audit(calendar.Always)
			if err != nil || len(conflicts) > 0 {
				fail("%v %+v", err, conflicts)
			}
			if _, again := simulate(t, s, jobs); !reflect.DeepEqual(runs, again) {
				fail("a second simulation differs")
			}
		}
	}
}

// What Resubmit makes of a simulation's records must lead to the same records.
func TestResubmittedHistoryRepeatsItself(t *testing.T) {
	const table = `submit,run_time,shrink_after,shrink_to,options
0,300,,,-p guest -N1 -n4 -t 10
0,300,,,-p guest -N2 --ntasks-per-node=4 --mem=2000 -t 10
10,200,50,1,-p own -N3 --exclusive --mem=1000 -t 10
20,900,,,-C ht -N1 -n3 --mem-per-cpu=500 -t 5
30,100,,,-N1 -n2 --gres=gpu:2 -t 5
40,100,,,-n20 --mem-per-cpu=1500 -t 5
`
	s := mixedSimulation(t, scheduler.Slurm)
	s.Outages = nil
	result, runs := simulate(t, s, readJobs(t, table))
	history := scheduler.Resubmit(s.Cluster, runs)
	again, _ := simulate(t, s, history.Jobs)
	for i := range result.Outcomes {
		result.Outcomes[i].Backfilled, again.Outcomes[i].Backfilled = false, false
	}
	if !slices.Equal(history.Outcomes, result.Outcomes) || !slices.Equal(again.Outcomes, result.Outcomes) {
		t.Errorf("\nsimulated %+v\nrecorded  %+v\nagain     %+v", result.Outcomes, history.Outcomes, again.Outcomes)
	}
	if summary := scheduler.Summarise(result.Outcomes); summary.Preemptions == 0 || summary.TimedOut != 1 {
		t.Errorf("the workload should be preempted and time out: %+v", summary)
	}
}

// However the cluster rounds a request up, asking again for what the record shows must get the same.
func TestResubmittedJobsGetWhatTheyHad(t *testing.T) {
	const table = `submit,run_time,options
0,10,-n1
100,10,-n3
200,10,-n2 -c2 --mem=3000
300,10,-N2 -n2 --mem-per-cpu=500
400,10,-n10 --mem=9000
500,10,-N1 -n2 --exclusive --mem=2000
`
	for selection, partition := range map[string]string{
		"CR_Core_Memory": "NO", "CR_Core_Memory,CR_ONE_TASK_PER_CORE": "NO", "CR_Socket_Memory": "NO", "CR_Core": "NO", "CR_CPU_Memory": "EXCLUSIVE",
	} {
		s := scheduler.Simulation{Policy: scheduler.FCFS, Cluster: readCluster(t, "SelectType=select/cons_tres\nSelectTypeParameters="+selection+
			"\nDefMemPerCPU=1000\nNodeName=n[1-4] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=16000\nPartitionName=all Nodes=ALL Default=YES OverSubscribe="+partition)}
		_, runs := simulate(t, s, readJobs(t, table))
		_, again := simulate(t, s, scheduler.Resubmit(s.Cluster, runs).Jobs)
		if len(runs) != 6 || !slices.EqualFunc(runs, again, func(a, b event.Run) bool { return a.Allocated == b.Allocated }) {
			t.Errorf("%s:\n  had %+v\n gets %+v", selection, allocations(runs), allocations(again))
		}
	}
}

func allocations(runs []event.Run) (all []event.Resources) {
	for _, r := range runs {
		all = append(all, r.Allocated)
	}
	return all
}

func TestResubmittingKeepsARaisedLimitAndUntrackedMemory(t *testing.T) {
	const conf = baseConf + "PartitionName=all Nodes=ALL Default=YES MaxTime=10\n"
	history := scheduler.Resubmit(readCluster(t, strings.Replace(conf, "CR_Core_Memory", "CR_Core", 1)), []event.Run{{
		JobID: "1", JobIDRaw: "1", State: event.Completed, Partition: "all", NodeList: "n1", Submit: origin, Start: origin, End: origin + 5000, TimeLimit: 6000,
		Allocated: event.Resources{Nodes: 1, CPUs: 1}, Requested: event.Resources{Nodes: 1, CPUs: 1, MemMiB: 6000},
	}})
	_, runs := simulate(t, scheduler.Simulation{Cluster: readCluster(t, conf), Policy: scheduler.FCFS}, history.Jobs)
	if len(runs) != 1 || runs[0].RunSeconds() != 5000 || runs[0].Allocated.MemMiB != 6000 {
		t.Errorf("%+v", runs)
	}
}
