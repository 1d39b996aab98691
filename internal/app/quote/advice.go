package quote

import (
	"fmt"
	"maps"
	"slices"

	"corehours/internal/event"
	"corehours/internal/slurmvalue"
	"corehours/internal/words"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

// Advice is a change to the request, with what came of placing the changed request.
type Advice struct {
	Why     string   `json:"why"`
	Remove  []string `json:"remove,omitempty"` // options, by name
	Add     []string `json:"add,omitempty"`
	Outcome Outcome  `json:"outcome"`
	Nodes   string   `json:"nodes,omitempty"` // where it starts
	CPUs    int      `json:"cpus"`
	MemMiB  int64    `json:"mem_mb"`
	PerHour float64  `json:"per_hour"`
	Unit    string   `json:"unit"`
}

// idea is a change that may help.
type idea struct {
	Advice
	request cluster.Request
	helps   func(was, now trial) bool
}

// advise places each idea, and keeps those that do what they promise.
func (d *Desk) advise(t trial) (advice []Advice) {
	for _, source := range []func(trial) []idea{d.lessMemory, d.threads, d.keepTogether, d.loosen, d.otherPartitions} {
		for _, i := range source(t) {
			now := d.tryIn(i.request)
			if now.job == nil || !i.helps(t, now) {
				continue
			}
			a, total := i.Advice, now.total()
			a.Outcome, a.CPUs, a.MemMiB = now.outcome, total.CPUs, total.MemMiB
			if a.PerHour, a.Unit = now.price.perHour(); now.outcome == Started {
				a.Nodes = d.nodeList(now.placement)
			}
			advice = append(advice, a)
			break // the first that helps is the best of its source
		}
	}
	return advice
}

func startsSooner(was, now trial) bool {
	return now.outcome == Started && was.outcome != Started || was.job == nil
}

// cheaper asks for a saving that is worth a change, and no wait in return.
func cheaper(was, now trial) bool {
	if was.job == nil || was.outcome == Started && now.outcome != Started {
		return false
	}
	before, unitBefore := was.price.perHour()
	after, unitAfter := now.price.perHour()
	return unitBefore != "" && unitBefore == unitAfter && after < 0.98*before
}

func cheaperOrSooner(was, now trial) bool { return cheaper(was, now) || startsSooner(was, now) }

// memoryOptions names the option by which a request asks for memory.
func memoryOptions(r cluster.Request) []string {
	switch {
	case r.MemPerCPUMiB > 0:
		return []string{"--mem-per-cpu"}
	case r.MemPerGPUMiB > 0:
		return []string{"--mem-per-gpu"}
	case r.MemPerNodeMiB > 0 || r.AllMemory:
		return []string{"--mem"}
	}
	return nil
}

func (t trial) drivenByMemory() bool {
	return t.job != nil && slices.ContainsFunc(t.price.Rates, func(r Rate) bool { return r.Driver == event.ByMemory })
}

// lessMemory finds the most memory that costs no more than the job's cores. With less, the job may land on a node
// that has less for each CPU, so it tries what each kind of node has, the most first.
func (d *Desk) lessMemory(t trial) (ideas []idea) {
	if !t.drivenByMemory() {
		return nil
	}
	sizes := map[int64]bool{}
	for _, node := range d.State.Cluster().Nodes {
		if perCPU := node.UsableMiB() / int64(max(1, node.UsableCPUs())); perCPU > 0 {
			sizes[perCPU] = true
		}
	}
	evenShares := !slices.ContainsFunc(t.placement, func(s alloc.Share) bool { return s.CPUs != t.placement[0].CPUs })
	for _, perCPU := range slices.Backward(slices.Sorted(maps.Keys(sizes))) {
		r := t.request
		r.MemPerNodeMiB, r.MemPerCPUMiB, r.MemPerGPUMiB, r.AllMemory = 0, perCPU, 0, false
		option := "--mem-per-cpu=" + slurmvalue.Size(perCPU)
		if evenShares && t.request.MemPerCPUMiB == 0 {
			r.MemPerNodeMiB, r.MemPerCPUMiB = perCPU*int64(t.placement[0].CPUs), 0
			option = "--mem=" + slurmvalue.Size(r.MemPerNodeMiB)
		}
		why := "Memory drives the price. If the job can do with the memory that comes with its cores"
		ideas = append(ideas, idea{Advice{Why: why, Remove: memoryOptions(t.request), Add: []string{option}}, r,
			func(was, now trial) bool { return cheaper(was, now) && !now.drivenByMemory() }})
	}
	return ideas
}

// threads looks at what hyperthreads do to a job's memory and cores.
func (d *Desk) threads(t trial) []idea {
	r := t.request
	if !slices.ContainsFunc(d.State.Cluster().Nodes, func(n cluster.Node) bool { return n.CPUsPerCore() > 1 }) {
		return nil
	}
	if r.NoMultithread || r.ThreadsPerCore == 1 {
		option := map[bool]string{true: "--hint", false: "--threads-per-core"}[r.NoMultithread]
		r.NoMultithread, r.ThreadsPerCore = false, 0
		return []idea{{Advice{Why: "The job holds whole cores and uses one thread of each. If it gains from hyperthreads", Remove: []string{option}}, r, cheaperOrSooner}}
	}
	r.ThreadsPerCore = 1
	option := "--threads-per-core=1"
	if r.TasksPerCore == 0 && t.request.ThreadsPerCore == 0 {
		r.NoMultithread, r.ThreadsPerCore, option = true, 0, "--hint=nomultithread"
	}
	lessMemory := func(was, now trial) bool {
		return was.job == nil || now.total().MemMiB < was.total().MemMiB && now.total().Cores <= was.total().Cores && (now.outcome == Started || was.outcome != Started)
	}
	return []idea{{Advice{Why: "Hyperthreads multiply the memory, since it is counted for every thread of a core. To count it once", Add: []string{option}}, r, lessMemory}}
}

// keepTogether asks for as few nodes as could hold a scattered job.
func (d *Desk) keepTogether(t trial) []idea {
	r := t.request
	if t.outcome != Started || r.MinNodes > 0 || r.TasksPerNode > 0 || r.Tasks == 0 || r.Spread {
		return nil
	}
	nodes := d.fewestNodes(t)
	r.MinNodes, r.MaxNodes = nodes, nodes
	options := []string{fmt.Sprintf("--nodes=%d", nodes)}
	if nodes > 1 && r.Tasks%nodes == 0 {
		r.TasksPerNode = r.Tasks / nodes
		options = append(options, fmt.Sprintf("--ntasks-per-node=%d", r.TasksPerNode))
	}
	why := fmt.Sprintf("The job is scattered over %s. To keep it together", words.Count(len(t.placement), "node"))
	return []idea{{Advice{Why: why, Add: options}, r, func(was, now trial) bool { return len(now.placement) < len(was.placement) }}}
}

// loosen drops, one at a time, the options that narrow a job's choice of nodes.
func (d *Desk) loosen(t trial) (ideas []idea) {
	drop := func(given bool, why string, helps func(was, now trial) bool, change func(*cluster.Request), options ...string) {
		if r := t.request; given {
			change(&r)
			ideas = append(ideas, idea{Advice{Why: why, Remove: options}, r, helps})
		}
	}
	r := t.request
	drop(r.Exclusive && r.Tasks+r.TasksPerNode+r.CPUsPerTask > 0, "The job takes whole nodes. If it can share them", cheaperOrSooner,
		func(r *cluster.Request) { r.Exclusive = false }, "--exclusive")
	drop(r.Switches > 0, "If the job can span more switches", startsSooner, func(r *cluster.Request) { r.Switches = 0 }, "--switches")
	drop(len(r.NodeList) > 0, "If other nodes will do", startsSooner, func(r *cluster.Request) { r.NodeList = nil }, "--nodelist")
	drop(r.Constraint.String() != "", "If nodes with other features will do", startsSooner,
		func(r *cluster.Request) { r.Constraint = cluster.Constraint{} }, "--constraint")
	drop(r.Tasks > 1 && r.MinNodes > 0 && r.TasksPerNode == 0, "If the tasks can run on any number of nodes, as MPI's can", startsSooner,
		func(r *cluster.Request) { r.MinNodes, r.MaxNodes = 0, 0 }, "--nodes")
	return ideas
}

// otherPartitions looks for one where a job that cannot start would. It leaves out those whose jobs can be preempted.
func (d *Desk) otherPartitions(t trial) (ideas []idea) {
	c := d.State.Cluster()
	for _, p := range c.Partitions {
		unsafe := c.Scheduling.PreemptType != cluster.PreemptNone && p.PreemptMode != cluster.PreemptOff
		if r := t.request; t.outcome != Started && !unsafe && (r.Account != "" || len(p.AllowAccounts) == 0) {
			r.Partition = p.Name
			starts := func(_, now trial) bool { return now.outcome == Started }
			ideas = append(ideas, idea{Advice{Why: "Another partition has room. If you may use it", Add: []string{"--partition=" + p.Name}}, r, starts})
		}
	}
	return ideas
}
