package scheduler_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"corehours/ingest/slurmconf"
	"corehours/ingest/workload"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// origin is a whole hour, so Slurm's timers beat at round numbers of seconds after it.
const origin = calendar.Time(cluster.DefaultOrigin)

const baseConf = `SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
NodeName=n[1-4] Sockets=1 CoresPerSocket=4 RealMemory=8000
`

const plain = "PartitionName=all Nodes=ALL Default=YES\n"

func readCluster(t testing.TB, conf string) *cluster.Cluster {
	t.Helper()
	c, err := slurmconf.Read("testdata/slurm.conf", strings.NewReader(conf))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func readJobs(t testing.TB, table string) []cluster.Submission {
	t.Helper()
	w, err := workload.Read("jobs.csv", strings.NewReader(table), time.UTC)
	if err != nil || len(w.Unreadable) > 0 {
		t.Fatal(err, w.Unreadable)
	}
	return w.Jobs
}

func simulate(t testing.TB, s scheduler.Simulation, jobs []cluster.Submission) (result *scheduler.Result, runs []event.Run) {
	t.Helper()
	s.Events = func(e event.Event) error {
		if run, ok := e.(*event.Run); ok {
			runs = append(runs, *run)
		}
		return nil
	}
	result, err := s.Run(t.Context(), jobs)
	if err != nil {
		t.Fatal(err)
	}
	return result, runs
}

func outage(node string, kind event.OutageKind, from, until calendar.Time) event.Outage {
	o := event.Outage{Node: node, Kind: kind, Start: origin + from}
	if until > 0 {
		o.End = origin + until
	}
	return o
}

const owners = `PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=own Nodes=n1 PriorityTier=10 PreemptMode=OFF
PartitionName=guest Nodes=n1 PriorityTier=1 `

var scenarios = []struct {
	name, conf string
	policy     scheduler.Policy
	outages    []event.Outage
	jobs       string // submit, run_time, options
	want       string // each run as it ends, and then each refusal
}{
	{name: "time limits kill", conf: plain, policy: scheduler.FCFS,
		jobs: "0,500,-t 2", want: "1 0-120 n1 TIMEOUT"},
	{name: "the partition's default limit, and OverTimeLimit", policy: scheduler.FCFS,
		conf: "OverTimeLimit=1\nPartitionName=all Nodes=ALL Default=YES DefaultTime=2",
		jobs: "0,500,-n1", want: "1 0-180 n1 TIMEOUT"},
	{name: "memory makes a job wait beside idle cores", conf: plain, policy: scheduler.FCFS,
		jobs: "0,100,-w n1 --mem=7000\n0,10,-w n1 --mem=2000", want: "1 0-100 n1 COMPLETED; 2 100-110 n1 COMPLETED"},
	{name: "a job that can never run blocks nobody", conf: plain, policy: scheduler.FCFS,
		jobs: "0,10,-N5\n0,10,-p none\n0,10,-n1",
		want: `3 0-10 n1 COMPLETED; 1: the job needs 5 nodes, and partition all has 4; 2: there is no partition "none"`},
	{name: "accounts and MaxTime", conf: "PartitionName=all Nodes=ALL Default=YES AllowAccounts=a MaxTime=10", policy: scheduler.FCFS,
		jobs: "0,10,-A b\n0,10,-A a -t 11\n0,10,-A a",
		want: `3 0-10 n1 COMPLETED; 1: account "b" may not use partition all; ` +
			"2: the time limit is longer than the 00:10:00 that partition all allows (MaxTime)"},
	{name: "fcfs keeps the order", conf: plain, policy: scheduler.FCFS,
		jobs: "0,100,-N3 --exclusive -t 2\n1,10,-N4 --exclusive -t 2\n2,10,-n1 -t 1",
		want: "1 0-100 n[1-3] COMPLETED; 2 100-110 n[1-4] COMPLETED; 3 110-120 n1 COMPLETED"},
	{name: "easy backfills the short job and not the long", conf: plain, policy: scheduler.EASY,
		jobs: "0,100,-N3 --exclusive -t 2\n1,10,-N4 --exclusive -t 2\n2,10,-n1 -t 3\n3,10,-n1 -t 1",
		want: "4 3-13 n4 COMPLETED; 1 0-100 n[1-3] COMPLETED; 2 100-110 n[1-4] COMPLETED; 3 110-120 n1 COMPLETED"},
	{name: "easy holds cores, and leaves the rest of the node", conf: "PartitionName=all Nodes=n1 Default=YES", policy: scheduler.EASY,
		jobs: "0,100,-n2 -t 2\n1,10,-n3 -t 2\n2,500,-n1 -t 10",
		want: "1 0-100 n1 COMPLETED; 2 100-110 n1 COMPLETED; 3 2-502 n1 COMPLETED"},
	{name: "slurm holds the whole node", conf: "PartitionName=all Nodes=n1 Default=YES", policy: scheduler.Slurm,
		jobs: "0,100,-n2 -t 2\n1,10,-n3 -t 2\n2,500,-n1 -t 10",
		want: "1 0-100 n1 COMPLETED; 2 100-110 n1 COMPLETED; 3 100-600 n1 COMPLETED"},
	{name: "slurm backfills on its timer", conf: plain, policy: scheduler.Slurm,
		jobs: "0,200,-N3 --exclusive -t 5\n1,10,-N4 --exclusive -t 2\n5,10,-n1 -t 1",
		want: "3 30-40 n4 COMPLETED; 1 0-200 n[1-3] COMPLETED; 2 200-210 n[1-4] COMPLETED"},
	{name: "nothing is held beyond bf_window", conf: "SchedulerParameters=bf_window=2\n" + plain, policy: scheduler.Slurm,
		jobs: "0,200,-N3 --exclusive -t 5\n1,10,-N4 --exclusive -t 2\n5,400,-n1 -t 10",
		want: "1 0-200 n[1-3] COMPLETED; 3 30-430 n4 COMPLETED; 2 430-440 n[1-4] COMPLETED"},
	{name: "backfill stops at bf_max_job_test", conf: "SchedulerParameters=bf_max_job_test=1\n" + plain, policy: scheduler.Slurm,
		jobs: "0,200,-N3 --exclusive -t 5\n1,10,-N4 --exclusive -t 2\n5,10,-n1 -t 1",
		want: "1 0-200 n[1-3] COMPLETED; 2 200-210 n[1-4] COMPLETED; 3 210-220 n1 COMPLETED"},
	{name: "sched/builtin never backfills", conf: "SchedulerType=sched/builtin\n" + plain, policy: scheduler.Slurm,
		jobs: "0,200,-N3 --exclusive -t 5\n1,10,-N4 --exclusive -t 2\n5,10,-n1 -t 1",
		want: "1 0-200 n[1-3] COMPLETED; 2 200-210 n[1-4] COMPLETED; 3 210-220 n1 COMPLETED"},
	{name: "fair share puts the other account first", policy: scheduler.Slurm,
		conf: "PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\nPartitionName=all Nodes=n1 Default=YES",
		jobs: "0,400,-n4 -A a\n10,10,-n4 -A a\n20,10,-n4 -A b",
		want: "1 0-400 n1 COMPLETED; 3 400-410 n1 COMPLETED; 2 410-420 n1 COMPLETED"},
	{name: "size outweighs a little age", policy: scheduler.Slurm,
		conf: "PriorityType=priority/multifactor\nPriorityWeightAge=1000\nPriorityWeightJobSize=1000\nPartitionName=all Nodes=n1 Default=YES",
		jobs: "0,400,-n4\n10,10,-n3\n20,10,-n4", want: "1 0-400 n1 COMPLETED; 3 400-410 n1 COMPLETED; 2 410-420 n1 COMPLETED"},
	{name: "much age outweighs size", policy: scheduler.Slurm,
		conf: "PriorityType=priority/multifactor\nPriorityWeightAge=1000\nPriorityMaxAge=10\nPriorityWeightJobSize=1000\nPartitionName=all Nodes=n1 Default=YES",
		jobs: "0,400,-n4\n10,10,-n3\n200,10,-n4", want: "1 0-400 n1 COMPLETED; 2 400-410 n1 COMPLETED; 3 410-420 n1 COMPLETED"},
	{name: "a job takes the first of its partitions that has room", policy: scheduler.Slurm,
		conf: "PartitionName=a Nodes=n1\nPartitionName=b Nodes=n2",
		jobs: "0,100,-p a -n4\n10,10,-p a,b -n4", want: "2 10-20 n2 COMPLETED; 1 0-100 n1 COMPLETED"},
	{name: "an owner cancels no more guests than it must", conf: owners + "PreemptMode=CANCEL", policy: scheduler.Slurm,
		jobs: "0,100,-p guest -n2\n5,100,-p guest -n1\n10,100,-p guest -n1\n20,10,-p own -n1",
		want: "3 10-20 n1 PREEMPTED; 4 20-30 n1 COMPLETED; 1 0-100 n1 COMPLETED; 2 5-105 n1 COMPLETED"},
	{name: "a requeued guest starts again from the beginning", conf: owners + "PreemptMode=REQUEUE", policy: scheduler.EASY,
		jobs: "0,100,-p guest -n2\n0,100,-p guest -n2 --no-requeue\n20,10,-p own -n4",
		want: "1 0-20 n1 PREEMPTED; 2 0-20 n1 PREEMPTED; 3 20-30 n1 COMPLETED; 1 141-241 n1 COMPLETED"},
	{name: "the owner waits out the grace time", conf: owners + "PreemptMode=CANCEL GraceTime=50", policy: scheduler.Slurm,
		jobs: "0,100,-p guest -n2\n5,100,-p guest -n2\n20,10,-p own -n2",
		want: "2 5-70 n1 PREEMPTED; 3 70-80 n1 COMPLETED; 1 0-100 n1 COMPLETED"},
	{name: "no guest is let in ahead of an owner that waits out the grace time", policy: scheduler.EASY,
		conf: strings.ReplaceAll(owners, "n1", "n[1-2]") + "PreemptMode=CANCEL GraceTime=300",
		jobs: "0,9000,-p guest -n4 -t 600\n100,60,-p own -n8 -t 1\n200,1000,-p guest -n4 -t 200",
		want: "1 0-400 n1 PREEMPTED; 2 400-460 n[1-2] COMPLETED; 3 460-1460 n1 COMPLETED"},
	{name: "a promise to a guest does not bind an owner", conf: owners + "PreemptMode=CANCEL", policy: scheduler.Conservative,
		jobs: "0,600,-p guest -n4 -t 10\n10,600,-p guest -n4 -t 10\n100,1200,-p own -n4 -t 20",
		want: "1 0-100 n1 PREEMPTED; 3 100-1300 n1 COMPLETED; 2 1300-1900 n1 COMPLETED"},
	{name: "one unknown partition fails the list", conf: plain, policy: scheduler.FCFS,
		jobs: "0,10,-p all,none", want: `1: there is no partition "none"`},
	{name: "and the exempt time", conf: "PreemptExemptTime=1:00\n" + owners + "PreemptMode=CANCEL", policy: scheduler.FCFS,
		jobs: "0,100,-p guest -n4\n20,10,-p own -n2", want: "1 0-60 n1 PREEMPTED; 2 60-70 n1 COMPLETED"},
	{name: "no guest dies in vain", conf: owners + "PreemptMode=CANCEL", policy: scheduler.Slurm,
		jobs: "0,100,-p own -n3\n5,50,-p guest -n1\n20,10,-p own -n2",
		want: "2 5-55 n1 COMPLETED; 1 0-100 n1 COMPLETED; 3 100-110 n1 COMPLETED"},
	{name: "a node fails and returns", conf: plain, policy: scheduler.Slurm, outages: []event.Outage{outage("n2", event.Down, 50, 300)},
		jobs: "0,100,-N4\n200,10,-n1", want: "1 0-50 n[1-4] NODE_FAIL; 2 200-210 n1 COMPLETED; 1 300-400 n[1-4] COMPLETED"},
	{name: "a drained node finishes its job", conf: plain, policy: scheduler.Conservative, outages: []event.Outage{outage("n1", event.Drain, 50, 300)},
		jobs: "0,100,-w n1\n60,10,-w n1", want: "1 0-100 n1 COMPLETED; 2 300-310 n1 COMPLETED"},
	{name: "a node never returns", conf: plain, policy: scheduler.Slurm, outages: []event.Outage{outage("n1", event.Drain, 1, 0)},
		jobs: "5,10,-N4\n10,10,-N3",
		want: "2 10-20 n[2-4] COMPLETED; 1 PENDING; 1: the nodes that it needs went out of service and never came back"},
}

func describe(jobs []cluster.Submission, result *scheduler.Result, runs []event.Run) string {
	var lines []string
	for _, r := range runs {
		if !r.Started() {
			lines = append(lines, fmt.Sprint(r.JobID, " ", r.State))
			continue
		}
		lines = append(lines, fmt.Sprintf("%s %d-%d %s %s", r.JobID, r.Start-origin, r.End-origin, r.NodeList, r.State))
	}
	for i, o := range result.Outcomes {
		if o.Refused != nil {
			lines = append(lines, fmt.Sprintf("%s: %v", jobs[i].ID, o.Refused))
		}
	}
	return strings.Join(lines, "; ")
}

func expect(t *testing.T, s scheduler.Simulation, table, want string) *scheduler.Result {
	t.Helper()
	jobs := readJobs(t, table)
	result, runs := simulate(t, s, jobs)
	if got := describe(jobs, result, runs); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	return result
}

func TestScenarios(t *testing.T) {
	for _, c := range scenarios {
		t.Run(c.name, func(t *testing.T) {
			s := scheduler.Simulation{Cluster: readCluster(t, baseConf+c.conf), Policy: c.policy, Outages: c.outages}
			expect(t, s, "submit,run_time,options\n"+c.jobs, c.want)
		})
	}
}

func TestShrinkingFreesNodes(t *testing.T) {
	s := scheduler.Simulation{Cluster: readCluster(t, baseConf+plain), Policy: scheduler.FCFS}
	result := expect(t, s, "submit,run_time,shrink_after,shrink_to,options\n0,100,30,1,-N4 --exclusive\n0,10,,,-N3",
		"1 0-30 n[1-4] RESIZING; 2 30-40 n[2-4] COMPLETED; 1 30-100 n1 COMPLETED")
	if o := result.Outcomes[0]; o.Wait != 0 || o.End-o.Start != 100 || result.Load.Busy != 16*30+4*70+3*10 {
		t.Errorf("%+v, with %v core-seconds busy", o, result.Load.Busy)
	}
}

func TestTheWaitForSwitchesEnds(t *testing.T) {
	c := readCluster(t, baseConf+plain)
	c.Selection.Tree = true
	c.Switches = []cluster.Switch{
		{Name: "a", Nodes: []string{"n1", "n2"}}, {Name: "b", Nodes: []string{"n3", "n4"}}, {Name: "top", Switches: []string{"a", "b"}},
	}
	s := scheduler.Simulation{Cluster: c, Policy: scheduler.Slurm}
	const table = "submit,run_time,options\n0,%d,-w n1 -n4\n0,1000,-w n3 -n4\n10,10,-N2 --switches=%s"
	const rest = "1 0-1000 n1 COMPLETED; 2 0-1000 n3 COMPLETED"
	expect(t, s, fmt.Sprintf(table, 1000, "1@1"), "3 70-80 n[2,4] COMPLETED; "+rest)
	expect(t, s, fmt.Sprintf(table, 1000, "1@60"), "3 310-320 n[2,4] COMPLETED; "+rest)
	expect(t, s, fmt.Sprintf(table, 100, "1"), "1 0-100 n1 COMPLETED; 3 100-110 n[1-2] COMPLETED; 2 0-1000 n3 COMPLETED")
}

func TestLoadAddsUp(t *testing.T) {
	s := scheduler.Simulation{
		Cluster: readCluster(t, baseConf+plain), Policy: scheduler.FCFS, Outages: []event.Outage{outage("n4", event.Down, 60, 5000)},
	}
	// One core and three quarters of the memory leave three cores idle, and memory for one.
	result := expect(t, s, "submit,run_time,options\n0,100,--mem=6000", "1 0-100 n1 COMPLETED")
	if want := (scheduler.Load{Busy: 100, Stranded: 200, Idle: 1140, Down: 160}); result.Load != want {
		t.Errorf("got %+v, want %+v", result.Load, want)
	}
}

// The plan promises these jobs GPUs that the allocator cannot give them, and each promise pushes the other ahead.
func TestPromisesThatCannotBeKeptDoNotChaseEachOther(t *testing.T) {
	c := readCluster(t, `SelectType=select/cons_tres
SelectTypeParameters=CR_Core
GresTypes=gpu
NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8000 Feature=a
NodeName=n[4-6] Sockets=1 CoresPerSocket=6 RealMemory=16000 Gres=gpu:a:1,gpu:b:1 Feature=b
PartitionName=g Nodes=ALL Default=YES
PartitionName=o Nodes=n[2-5] PriorityTier=5`)
	c.Selection.Tree = true
	c.Switches = []cluster.Switch{
		{Name: "a", Nodes: []string{"n1", "n2"}}, {Name: "b", Nodes: []string{"n3", "n4", "n5", "n6"}}, {Name: "top", Switches: []string{"a", "b"}},
	}
	result, _ := simulate(t, scheduler.Simulation{Cluster: c, Policy: scheduler.Conservative}, readJobs(t, `submit,run_time,options
819,2000,-n12 -t 60 --gpus=3 -C [a|b] -N2
1262,10,-n7 -t 60 --gres=gpu:a:1 --gpus=3
1592,10,-n7 -t 20 --gres=gpu:1
1966,2000,-n2 -t 60 --gpus=3 -p o -c2`))
	if sum := scheduler.Summarise(result.Outcomes); sum.Jobs != 4 {
		t.Errorf("%+v", result.Outcomes)
	}
}
