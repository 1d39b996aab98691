package alloc_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"corehours/ingest/sbatch"
	"corehours/ingest/slurmconf"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

const site = `SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
NodeName=a[1-4] Sockets=2 CoresPerSocket=4 RealMemory=16000 Feature=old
NodeName=g1 Sockets=2 CoresPerSocket=4 RealMemory=64000 Gres=gpu:a100:2,gpu:t4:2 Weight=5
NodeName=ht Sockets=2 CoresPerSocket=14 ThreadsPerCore=2 RealMemory=64000 Weight=9
PartitionName=all Nodes=ALL Default=YES
PartitionName=short Nodes=a[1-4] MaxTime=60 MaxNodes=2 AllowAccounts=chem
`

func TestRefusalsGiveTheReason(t *testing.T) {
	state := stateOf(site)
	for options, want := range map[string]string{
		"-pnone":                        `rejected: there is no partition "none"`,
		"-pshort -Abio":                 `rejected: account "bio" may not use partition short`,
		"-pshort -t61":                  "queued: the time limit is longer than the 01:00:00 that partition short allows (MaxTime)",
		"-pshort -N3":                   "queued: the job asks for 3 nodes, and partition short allows 2 (MaxNodes)",
		"-n97":                          "queued: the job needs 97 CPUs, and partition all has 96",
		"-Cnew":                         `rejected: no node has the feature "new"`,
		"-wb7":                          `rejected: the cluster has no node "b7"`,
		"-wa1 --mem=20G":                "rejected: a1 cannot be part of the job: the job needs 20G of memory on a node, and the most is 16000M",
		"--gres=gpu:t4:3":               "rejected: no node of partition all will do: the job needs 3 t4 GPUs on a node, and the most is 2",
		"-c57":                          "rejected: no node of partition all will do: the job needs 57 CPUs on a node, and the most that it may use of one is 56",
		"-wht --mem-per-cpu=40000":      "rejected: ht cannot be part of the job: the job needs 80000M of memory on a node, and the most is 64000M",
		"-N3 --mem=20G":                 "rejected: the job needs 3 nodes, and partition all has 2 that suit it",
		"--gpus=5":                      "rejected: the job needs 5 GPUs, and the best 1 of its nodes offer it 4",
		"-n20 -Cold --mem-per-cpu=4000": "rejected: the job needs 20 CPUs, and with its threads, memory and GPUs, the best 4 of its nodes offer it 16",
	} {
		_, err := state.Prepare(must(sbatch.Parse(strings.Fields(options))))
		refusal, ok := errors.AsType[*alloc.Refusal](err)
		if !ok {
			t.Errorf("%s: got %v", options, err)
		} else if got := map[bool]string{true: "queued: ", false: "rejected: "}[refusal.Queued] + refusal.Reason; got != want {
			t.Errorf("%s\ngot  %s\nwant %s", options, got, want)
		}
	}
}

func TestEveryNodeGetsAVerdict(t *testing.T) {
	state := stateOf(site)
	must(state.Hold(cluster.Holding{Node: "a1", CPUs: 7}))
	must(state.Hold(cluster.Holding{Node: "a2", CPUs: 1, MemMiB: 15000}))
	must(state.Hold(cluster.Holding{Node: "a4", CPUs: 5}))
	state.SetState(5, cluster.Drain)
	var got []alloc.Cause
	var states []cluster.NodeState
	for node, v := range state.Explain(prepare(state, "-N1 -n2"), alloc.Options{}).Verdicts {
		got, states = append(got, v.Cause), append(states, state.NodeState(node))
	}
	if want := []alloc.Cause{alloc.CoresInUse, alloc.MemoryInUse, alloc.LooserFit, alloc.Chosen, alloc.Heavier, alloc.OutOfService}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := fmt.Sprintf("%v", states); got != "[mix mix idle mix idle drain]" {
		t.Errorf("the states are %s", got)
	}
}

func TestNumbersOfCPUsAndGPUs(t *testing.T) {
	state := stateOf(site)
	must(state.Hold(cluster.Holding{Node: "ht", CPUs: 4}))
	third, _ := state.Place(prepare(state, "-wht"), alloc.Options{})
	typed, _ := state.Place(prepare(state, "--gres=gpu:t4:2"), alloc.Options{})
	node := &state.Cluster().Nodes[third[0].Node]
	if got := fmt.Sprint(third[0].CPUIDs(node), " ", third[0].CPUSet(node), " ", typed[0].GPUIDs()); got != "4-5 2,30 2-3" {
		t.Errorf("the third core's CPU ids and cpuset, and the t4 GPUs, are %s", got)
	}
}

func TestHoldRefusesWhatCannotHaveBeen(t *testing.T) {
	state := stateOf(site)
	must(state.Hold(cluster.Holding{Node: "g1", CPUIDs: cluster.IDs{0, 1}, MemMiB: 60000, GPUIDs: cluster.IDs{3}}))
	before := snapshot(state)
	for want, h := range map[string]cluster.Holding{
		"g1 has 6 of 8 CPUs free, not 7":                        {Node: "g1", CPUs: 7},
		"g1 has 4000 of 64000 MiB free, not 5000":               {Node: "g1", MemMiB: 5000},
		"g1 has 3 of 4 GPUs free, not 4":                        {Node: "g1", CPUs: 1, GPUs: 4},
		"CPU 1 of g1 is held by another job":                    {Node: "g1", CPUIDs: cluster.IDs{1, 2}},
		"g1 has no CPU 8 for jobs":                              {Node: "g1", CPUIDs: cluster.IDs{8}},
		"GPU 3 of g1 is not there, or is held by another job":   {Node: "g1", GPUIDs: cluster.IDs{3}},
		"GPU 200 of g1 is not there, or is held by another job": {Node: "g1", GPUIDs: cluster.IDs{200}},
	} {
		if _, err := state.Hold(h); err == nil || err.Error() != want || snapshot(state) != before {
			t.Errorf("got %v, want %s and no change", err, want)
		}
	}
}

// FuzzPlace feeds any readable cluster and request to the allocator, which must place within bounds or refuse.
func FuzzPlace(f *testing.F) {
	f.Add(site, "-n9 -c2 --mem-per-cpu=900 --hint=nomultithread")
	f.Add(site+"MaxMemPerCPU=2000", "-N1-2 --gpus=2 --cpus-per-gpu=3 --mem-per-gpu=1G --contiguous -wg1")
	f.Add(site+"TopologyPlugin=topology/tree\nSwitchName=s Nodes=a[1-3]\nSwitchName=t Nodes=a4,ht\nSwitchName=u Switches=s,t", "-n20 --switches=1 -C[old|old]")
	name := f.TempDir() + "/slurm.conf"
	f.Fuzz(func(t *testing.T, conf, options string) {
		if strings.Contains(strings.ToLower(conf), "include") {
			t.Skip("it would open files outside the test's folder")
		}
		c, errConf := slurmconf.Read(name, strings.NewReader(conf))
		request, errRequest := sbatch.Parse(strings.Fields(options))
		if errConf != nil || errRequest != nil || len(c.Nodes) > 500 {
			return
		}
		state, err := alloc.New(c)
		if err != nil {
			return
		}
		job, err := state.Prepare(request)
		b := books{t, c, map[string]bool{}, map[int]int64{}}
		for i := 0; err == nil && i < 3; i++ {
			p, _ := state.Place(job, alloc.Options{})
			checkExplanation(t, options, state.Explain(job, alloc.Options{}), p)
			state.Take(p)
			b.enter(p, true)
		}
	})
}
