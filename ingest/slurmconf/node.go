package slurmconf

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

// maxCPUs is Slurm's own bound on a node's CPUs.
const maxCPUs = 65535

// maxTotalCPUs is more than any cluster has. The allocator keeps track of each core.
const maxTotalCPUs = 50_000_000

var (
	nodeSizeKeys = keySet("boards cpus procs sockets socketsperboard corespersocket threadspercore realmemory " +
		"corespeccount cpuspeclist memspeclimit gres")
	otherNodeKeys = keySet("nodename nodeaddr nodehostname bcastaddr port cpubind feature features reason state " +
		"tmpdisk weight tresweights restrictedcorespergpu topology parameters")
)

func keySet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// checkNodeKeys warns of what may be a misspelt size, or only a key of a newer Slurm.
func (r *reader) checkNodeKeys(settings []setting) {
	for _, s := range settings {
		if !nodeSizeKeys[s.key] && !otherNodeKeys[s.key] {
			r.warn(s.place, "%.40s is not a known setting of a node, and is ignored", s.written)
		}
	}
}

func (r *reader) addNodes(v values) error {
	at := v.byKey["nodename"].place
	if !v.has("nodename") {
		return at.errorf("NodeName has no name")
	}
	node := r.geometry(&v)
	node.MemoryMiB = max(1, v.mebibytes("realmemory", 1))
	node.Weight = v.count("weight", 1)
	if v.unlimited("weight") {
		node.Weight = 1<<32 - 1
	}
	node.Features = v.list("features")
	node.GPUs = gpus(&v)
	node.Shards, node.MPS = field.Count(v.text("gres"), "shard"), field.Count(v.text("gres"), "mps")
	node.State = nodeState(v.word("state"))
	node.Future, node.Cloud = v.word("state") == "future", v.word("state") == "cloud"
	r.reserve(&node, &v)
	for _, name := range r.expand(&v, "nodename") {
		first, ok := r.declared[name]
		if ok {
			return at.errorf("node %s is already declared at %s:%d", printable(name), first.file, first.line)
		}
		if len(r.declared) == hostlist.MaxHosts {
			return at.errorf("there are more nodes than the limit of %d", hostlist.MaxHosts)
		}
		r.cpus += node.CPUs
		if r.cpus > maxTotalCPUs {
			return at.errorf("the nodes together have more CPUs than the limit of %d", maxTotalCPUs)
		}
		node.Name, r.declared[name] = name, at
		r.cluster.Nodes = append(r.cluster.Nodes, node)
	}
	return v.err
}

// geometry fills in what a line leaves out, and settles a contradiction, as Slurm does.
func (r *reader) geometry(v *values) cluster.Node {
	size := func(key string) int { return max(1, int(v.number(key, 1, maxCPUs))) }
	node := cluster.Node{Sockets: size("boards"), CoresPerSocket: size("corespersocket"), ThreadsPerCore: size("threadspercore")}
	perSocket := node.CoresPerSocket * node.ThreadsPerCore
	node.CPUs = size("cpus")
	switch {
	case v.has("socketsperboard"):
		node.Sockets *= size("socketsperboard")
	case v.has("sockets"):
		node.Sockets = size("sockets")
	case v.has("cpus") && node.CPUs%perSocket == 0:
		node.Sockets = node.CPUs / perSocket
	}
	if node.Sockets > maxCPUs/perSocket {
		v.fail("nodename", fmt.Sprintf("a node may have at most %d threads", maxCPUs))
		return cluster.Node{Sockets: 1, CoresPerSocket: 1, ThreadsPerCore: 1, CPUs: 1}
	}
	threads := node.Sockets * perSocket
	if !v.has("cpus") {
		node.CPUs = threads
	} else if node.CPUs != threads && node.CPUs != node.Cores() && node.CPUs != node.Sockets {
		r.warn(v.byKey["nodename"].place, "CPUs=%d matches neither the sockets, the cores nor the threads; like Slurm, taking %d", node.CPUs, threads)
		node.CPUs = threads
	}
	return node
}

// reserve reads what is kept for the system. A reserved thread reserves its core.
func (r *reader) reserve(node *cluster.Node, v *values) {
	node.ReservedMiB = v.mebibytes("memspeclimit", 0)
	if node.ReservedMiB >= node.MemoryMiB {
		r.warn(v.byKey["memspeclimit"].place, "MemSpecLimit is not less than RealMemory; like Slurm, ignoring it")
		node.ReservedMiB = 0
	}
	node.ReservedCores = v.count("corespeccount", 0)
	if node.ReservedCores > 0 && node.ReservedCores >= node.Cores() {
		node.ReservedCores = min(1, node.Cores()-1)
		r.warn(v.byKey["corespeccount"].place, "CoreSpecCount leaves no core for jobs; like Slurm, taking %d", node.ReservedCores)
	}
	if v.has("cpuspeclist") {
		r.reserveListed(node, v)
	}
}

// reserveListed reads CpuSpecList, whose ids count what CPUs= counts: threads or cores.
func (r *reader) reserveListed(node *cluster.Node, v *values) {
	const key = "cpuspeclist"
	ids, err := cluster.ParseIDs(v.text(key), maxCPUs)
	if err != nil {
		v.fail(key, err.Error())
		return
	}
	if len(ids) > 0 && slices.Max(ids) >= node.CPUs {
		r.warn(v.byKey[key].place, "CpuSpecList names a CPU that the node lacks; like Slurm, ignoring it")
		return
	}
	cores := map[int]bool{}
	for _, id := range ids {
		core := id / node.CPUsPerCore()
		cores[core] = true
		node.ReservedCPUIDs = append(node.ReservedCPUIDs, core*node.ThreadsPerCore+id%node.CPUsPerCore())
	}
	if node.ReservedCores = len(cores); node.ReservedCores >= node.Cores() {
		v.fail(key, "it leaves no core for jobs")
	}
}

// gpus picks the GPUs from a list of name[:type][:no_consume][:count], each perhaps followed by its (sockets).
func gpus(v *values) (found []cluster.GPUs) {
	for _, item := range v.list("gres") {
		item, _, _ = strings.Cut(item, "(")
		parts := strings.Split(item, ":")
		if !strings.EqualFold(parts[0], "gpu") || slices.Contains(parts, "no_consume") {
			continue
		}
		parts = parts[1:]
		gpu := cluster.GPUs{Count: 1}
		last := len(parts) - 1
		if last >= 0 {
			n, err := strconv.ParseInt(parts[last], 10, 64)
			if err == nil {
				gpu.Count, parts = int(n), parts[:last]
			}
		}
		if len(parts) > 1 || gpu.Count < 0 || gpu.Count > 1024 {
			v.fail("gres", "expected GPUs such as gpu:4 or gpu:a100:4")
		}
		gpu.Type = strings.Join(parts, "")
		if gpu.Count > 0 {
			found = append(found, gpu)
		}
	}
	return found
}

func nodeState(word string) cluster.NodeState {
	switch word {
	case "down", "future":
		return cluster.Down
	case "drain", "fail", "failing":
		return cluster.Drain
	}
	return cluster.Idle
}

func (r *reader) applyDownNodes() error {
	for _, v := range r.downNodes {
		for _, name := range r.known(r.expand(&v, "downnodes"), v.byKey["downnodes"]) {
			r.cluster.Nodes[r.position[name]].State = nodeState(cmp.Or(v.word("state"), "down"))
		}
		if v.err != nil {
			return v.err
		}
	}
	return nil
}

// compareNames gives Slurm's order of nodes, in which every run of digits counts as a number: r2n9, r2n10, r10n1.
func compareNames(a, b string) int {
	for a != "" && b != "" {
		i, j := digits(a), digits(b)
		if i == 0 || j == 0 {
			i, j = 1, 1
		} else if i != j && a[0] != '0' && b[0] != '0' {
			return i - j
		}
		order := strings.Compare(a[:i], b[:j])
		if order != 0 {
			return order
		}
		a, b = a[i:], b[j:]
	}
	return len(a) - len(b)
}

func digits(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
