package slurmconf

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"corehours/ingest/internal/keyvalue"
	"corehours/scheduler/cluster"
)

// ReadPartitions reads the output of `scontrol show partition`, in either layout.
func ReadPartitions(name string, text io.Reader) ([]cluster.Partition, error) {
	r := newReader()
	for record, err := range keyvalue.Records(text, "PartitionName") {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		v := values{}.with(nil)
		for _, pair := range record {
			if pair.Value != "(null)" && pair.Value != "N/A" {
				v.set(setting{strings.ToLower(pair.Key), pair.Value, pair.Key, place{name, pair.Line}})
			}
		}
		if !v.has("state") || !v.has("partitionname") {
			return nil, place{name, record[0].Line}.errorf("the partition's record is cut short; save `scontrol show partition` again")
		}
		p := partition(&v, cluster.PreemptOff)
		p.Nodes = r.expand(&v, "nodes")
		slices.SortFunc(p.Nodes, compareNames)
		r.cluster.Partitions = append(r.cluster.Partitions, p)
		if v.err != nil {
			return nil, v.err
		}
	}
	if len(r.cluster.Partitions) == 0 {
		return nil, fmt.Errorf("%s: there is no partition in it; save `scontrol show partition`", name)
	}
	return r.cluster.Partitions, nil
}

// rivals are pairs of settings of which only one can hold.
var rivals = [][2]string{{"defmempercpu", "defmempernode"}, {"maxmempercpu", "maxmempernode"}, {"allowaccounts", "denyaccounts"}}

// withoutRivalDefaults drops the defaults that a partition's own settings displace.
func withoutRivalDefaults(defaults, own values) values {
	defaults = defaults.with(nil)
	for _, pair := range rivals {
		if own.has(pair[0]) || own.has(pair[1]) {
			delete(defaults.byKey, pair[0])
			delete(defaults.byKey, pair[1])
		}
	}
	if own.has("priority") {
		delete(defaults.byKey, "prioritytier")
		delete(defaults.byKey, "priorityjobfactor")
	}
	return defaults
}

func (r *reader) buildPartitions() error {
	sets, err := r.buildNodeSets()
	if err != nil {
		return err
	}
	position := map[string]int{}
	for _, v := range r.partitions {
		if !v.has("partitionname") {
			v.fail("partitionname", "the partition has no name")
		}
		p := partition(&v, r.cluster.Scheduling.PreemptMode)
		if p.DefaultCPUsPerGPU == 0 {
			p.DefaultCPUsPerGPU = r.settings.count("defcpupergpu", 0)
		}
		p.Nodes = r.members(&v, sets)
		if v.err != nil {
			return v.err
		}
		i, seen := position[p.Name]
		if seen {
			r.warn(v.byKey["partitionname"].place, "partition %s is declared again; this line holds", printable(p.Name))
			r.cluster.Partitions[i] = p
		} else {
			position[p.Name] = len(r.cluster.Partitions)
			r.cluster.Partitions = append(r.cluster.Partitions, p)
		}
	}
	return r.settings.err
}

var byFeatureName = regexp.MustCompile(`feature\{[^}]*\}`)

// members resolves a Nodes list, which may name node sets and features.
func (r *reader) members(v *values, sets map[string][]string) []string {
	var names []string
	list := v.text("nodes")
	for _, feature := range byFeatureName.FindAllString(list, -1) {
		r.spend(v, "nodes", len(sets[feature]))
		if v.err != nil {
			return nil
		}
		names = append(names, sets[feature]...)
	}
	for _, name := range r.expandList(v, "nodes", byFeatureName.ReplaceAllString(list, "")) {
		if strings.EqualFold(name, "all") {
			name = "ALL"
		}
		set, ok := sets[name]
		r.spend(v, "nodes", len(set))
		if v.err != nil {
			return nil
		}
		names = append(names, set...)
		if !ok {
			names = append(names, name)
		}
	}
	return r.known(names, v.byKey["nodes"])
}

func (r *reader) buildNodeSets() (map[string][]string, error) {
	sets := map[string][]string{}
	for _, node := range r.cluster.Nodes {
		sets["ALL"] = append(sets["ALL"], node.Name)
		r.names += len(node.Features)
		if r.names > maxNames {
			return nil, r.declared[node.Name].errorf("the nodes together have more features than the limit of %d", maxNames)
		}
		for _, feature := range node.Features {
			name := "feature{" + feature + "}"
			sets[name] = append(sets[name], node.Name)
		}
	}
	for _, v := range r.nodeSets {
		having := sets["feature{"+v.text("features")+"}"]
		r.spend(&v, "nodeset", len(having))
		sets[v.text("nodeset")] = append(r.members(&v, sets), having...)
		if v.err != nil {
			return nil, v.err
		}
	}
	return sets, nil
}

// partition reads all but the nodes. slurm.conf and scontrol use nearly the same keys.
func partition(v *values, mode cluster.PreemptMode) cluster.Partition {
	// scontrol gathers the defaults for GPUs under one key.
	for _, item := range v.list("jobdefaults") {
		key, value, _ := strings.Cut(item, "=")
		v.set(setting{strings.ToLower(key), value, key, v.byKey["jobdefaults"].place})
	}
	priority := v.count("priority", 1)
	p := cluster.Partition{
		Name:              v.text("partitionname"),
		Default:           v.flag("default", false),
		State:             partitionState(v),
		DenyAccounts:      v.list("denyaccounts"),
		PriorityTier:      v.count("prioritytier", priority),
		PriorityJobFactor: v.count("priorityjobfactor", priority),
		PreemptMode:       preemptMode(v, mode),
		GraceSeconds:      int64(v.count("gracetime", 0)),
		WholeNodes:        v.word("oversubscribe") == "exclusive" || v.word("exclusive") == "node",
		LeastLoaded:       v.flag("lln", false),
		MinNodes:          v.count("minnodes", 0),
		MaxNodes:          v.count("maxnodes", 0),
		MaxCPUsPerNode:    v.count("maxcpuspernode", 0),
		DefaultSeconds:    v.seconds("defaulttime", 0),
		MaxSeconds:        v.seconds("maxtime", 0),
		Memory:            memoryPolicy(v),
		DefaultCPUsPerGPU: v.count("defcpupergpu", 0),
		BillingWeights:    v.text("tresbillingweights"),
	}
	if v.word("allowaccounts") != "all" {
		p.AllowAccounts = v.list("allowaccounts")
	}
	word := v.word("oversubscribe")
	if strings.HasPrefix(word, "force") && word != "force:1" {
		p.Unmodelled = append(p.Unmodelled, v.written("oversubscribe"))
	}
	for _, key := range []string{"exclusiveuser", "exclusivetopo", "maxcpuspersocket", "selecttypeparameters", "reqresv", "qos"} {
		if v.has(key) && !v.unlimited(key) && v.word(key) != "no" {
			p.Unmodelled = append(p.Unmodelled, v.written(key))
		}
	}
	return p
}

func partitionState(v *values) cluster.PartitionState {
	for state := range cluster.PartitionInactive + 1 {
		if !v.has("state") || strings.EqualFold(v.text("state"), state.String()) {
			return state
		}
	}
	v.fail("state", "expected UP, DOWN, DRAIN or INACTIVE")
	return cluster.PartitionUp
}
