package alloc_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"corehours/ingest/sbatch"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/bitset"
)

type dice struct{ *rand.Rand }

func (d dice) pick(words ...string) string { return words[d.IntN(len(words))] }

// maybe returns one of the words once in so many throws.
func (d dice) maybe(oneIn int, words ...string) string {
	if d.IntN(oneIn) > 0 {
		return " "
	}
	return " " + strings.ReplaceAll(d.pick(words...), "#", fmt.Sprint(1+d.IntN(4))) + " "
}

func (d dice) conf() string {
	conf := "SelectTypeParameters=" + d.pick("CR_Core_Memory", "CR_Core_Memory", "CR_CPU_Memory", "CR_Core", "CR_Socket_Memory") +
		d.pick("", "", "", ",CR_LLN", ",CR_ONE_TASK_PER_CORE", ",CR_CORE_DEFAULT_DIST_BLOCK") +
		"\nDefMemPerCPU=1000\n" + d.maybe(5, "MaxMemPerCPU=3000", "SchedulerParameters=pack_serial_at_end") + "\n"
	nodes := 0
	for range 1 + d.IntN(4) {
		count := 1 + d.IntN(40)
		conf += fmt.Sprintf("NodeName=n[%d-%d] Sockets=%s CoresPerSocket=%s ThreadsPerCore=%s RealMemory=%s Weight=%s Features=%s %s %s\n",
			nodes+1, nodes+count, d.pick("1", "2", "4"), d.pick("3", "8", "40"), d.pick("1", "1", "2", "4"), d.pick("16000", "64000", "500000"),
			d.pick("1", "1", "5"), d.pick("a", "b", "a,b"), d.maybe(3, "Gres=gpu:#", "Gres=gpu:x:2,gpu:y:#"), d.maybe(6, "CoreSpecCount=2", "MemSpecLimit=900"))
		nodes += count
	}
	conf += "PartitionName=p Nodes=ALL Default=YES\nPartitionName=q Nodes=ALL " + d.pick("MaxCPUsPerNode=6", "OverSubscribe=EXCLUSIVE", "MaxNodes=3") + "\n"
	if d.IntN(2) == 0 {
		leaves := 0
		for first := 1; first <= nodes; leaves++ {
			last := min(nodes, first+d.IntN(20))
			conf += fmt.Sprintf("SwitchName=s%d Nodes=n[%d-%d]\n", leaves, first, last)
			first = last + 1
		}
		conf += fmt.Sprintf("TopologyPlugin=topology/tree\nSwitchName=left Switches=s[0-%d]\nSwitchName=right Switches=s[%d-%d]\n", leaves/2, leaves/2, leaves-1) +
			d.pick("", "SwitchName=top Switches=left,right\n", "SwitchName=top Switches=left,right\n")
	}
	return conf
}

func (d dice) options() string {
	return fmt.Sprintf("-n%d", 1+d.IntN(1<<d.IntN(8))) + d.maybe(3, "-N#", "-N1", "-N#-6") + d.maybe(3, "-c#") + d.maybe(8, "--ntasks-per-node=#") +
		d.maybe(2, "--mem=#G", "--mem=#0G", "--mem-per-cpu=#000", "--mem=0") + d.maybe(10, "--exclusive") + d.maybe(8, "-pq") +
		d.maybe(5, "--hint=nomultithread", "--ntasks-per-core=#") + d.maybe(8, "-Ca", "-Ca&b", "-C[a|b]") + d.maybe(10, "--switches=#") +
		d.maybe(6, "--gpus=#", "--gres=gpu:#", "--gres=gpu:y:1", "--gpus-per-task=1") +
		d.maybe(8, "-wn#", "-xn#", "--contiguous", "--spread-job", "-mblock:block")
}

// books is a naive model of what jobs hold: every core and GPU by name, and memory by node.
type books struct {
	*testing.T
	cluster *cluster.Cluster
	held    map[string]bool
	memMiB  map[int]int64
}

func (b books) enter(p alloc.Placement, taking bool) {
	for _, share := range p {
		node := &b.cluster.Nodes[share.Node]
		for kind, ids := range map[string]cluster.IDs{"core": share.CoreIDs(), "GPU": share.GPUIDs()} {
			for _, id := range ids {
				name := fmt.Sprint(node.Name, kind, id)
				if b.held[name] == taking || kind == "core" && id >= node.Cores() || kind == "GPU" && id >= node.GPUCount() {
					b.Fatalf("%s is not there, or is handed out twice", name)
				}
				b.held[name] = taking
			}
		}
		if b.memMiB[share.Node] -= share.MemMiB; taking {
			b.memMiB[share.Node] += 2 * share.MemMiB
		}
		if b.memMiB[share.Node] > node.UsableMiB() || share.Cores != len(share.CoreIDs()) || share.Cores == 0 || share.GPUs != len(share.GPUIDs()) {
			b.Fatalf("%s cannot give %+v", node.Name, share)
		}
	}
}

func snapshot(s *alloc.State) (text string) {
	for node := range s.Cluster().Nodes {
		text += fmt.Sprint(s.Free(node), s.FreeCores(node), s.NodeState(node))
	}
	return text
}

// TestRandomHistories checks that nothing is oversubscribed, that placing changes nothing and releasing restores everything,
// that placements honour their requests, and that the quick search agrees with the thorough one.
func TestRandomHistories(t *testing.T) {
	started := 0
	for seed := range uint64(80) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { started += history(t, dice{rand.New(rand.NewPCG(seed, 0))}) })
	}
	if started < 3000 {
		t.Errorf("only %d jobs started, which tests too little", started)
	}
}

func history(t *testing.T, d dice) (started int) {
	state := stateOf(d.conf())
	nodes, empty := len(state.Cluster().Nodes), snapshot(state)
	b := books{t, state.Cluster(), map[string]bool{}, map[int]int64{}}
	var running []alloc.Placement
	for range 200 {
		if len(running) > 0 && d.IntN(3) == 0 { // a job ends or shrinks
			i := d.IntN(len(running))
			keep := d.IntN(2) * d.IntN(len(running[i])+1)
			state.Release(running[i][keep:])
			b.enter(running[i][keep:], false)
			running[i] = running[i][:keep]
		}
		options, avoid := d.options(), bitset.New(nodes)
		request := must(sbatch.Parse(strings.Fields(options)))
		job, err := state.Prepare(request)
		if err != nil {
			continue
		}
		avoid.Add(d.IntN(nodes))
		drained := d.IntN(nodes)
		state.SetState(drained, cluster.Drain)
		p, ok := state.Place(job, alloc.Options{Avoid: avoid})
		checkExplanation(t, options, state.Clone().Explain(job, alloc.Options{Avoid: avoid}), p)
		state.SetState(drained, cluster.Idle)
		if ok {
			avoid.Add(drained)
			checkRequest(t, options, state, request, job, p, avoid)
			state.Take(p)
			b.enter(p, true)
			running, started = append(running, p), started+1
		}
	}
	for _, p := range running {
		state.Release(p)
	}
	if snapshot(state) != empty {
		t.Error("releasing every job did not restore the state")
	}
	return started
}

func checkExplanation(t *testing.T, options string, e alloc.Explanation, p alloc.Placement) {
	if !reflect.DeepEqual(e.Placement, p) {
		t.Fatalf("%s: the thorough search gives %+v, and the quick one %+v", options, e.Placement, p)
	}
	for node, v := range e.Verdicts {
		if chosen := slices.ContainsFunc(p, func(s alloc.Share) bool { return s.Node == node }); chosen != (v.Cause == alloc.Chosen) {
			t.Fatalf("%s: node %d has the verdict %+v", options, node, v)
		}
	}
}

func checkRequest(t *testing.T, options string, s *alloc.State, r cluster.Request, job *alloc.Job, p alloc.Placement, avoid bitset.Set) {
	need, gpus, offered := job.Need(), 0, 0
	for _, share := range p {
		node := &s.Cluster().Nodes[share.Node]
		cpus, _ := job.Offer(share.Node, s.Free(share.Node))
		gpus, offered = gpus+share.GPUs, offered+cpus
		switch {
		case avoid.Has(share.Node), slices.Contains(r.Exclude, node.Name), cpus == 0,
			!r.Constraint.Accepts(node.Features, 0) && !r.Constraint.Accepts(node.Features, r.Constraint.Choices()-1):
			t.Fatalf("%s: %s is not allowed", options, node.Name)
		case share.GPUs < r.GPUsPerNode, s.Cluster().Selection.TrackMemory && share.MemMiB < r.MemPerNodeMiB,
			need.WholeNodes && share.Cores != node.UsableCores():
			t.Fatalf("%s: %+v is too little", options, share)
		}
	}
	if len(p) < need.MinNodes || len(p) > need.MaxNodes || gpus < r.GPUs || offered < need.CPUs {
		t.Fatalf("%s: %+v does not meet %+v", options, p, need)
	}
}
