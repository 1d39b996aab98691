// Package slurmconf reads slurm.conf, topology.conf and the output of `scontrol show partition`.
package slurmconf

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

// maxNames bounds the node names of all host lists together, and so the memory that a small file can claim.
const maxNames = 3_000_000

// reader gathers the lines of a configuration. Lines may come in any order, so names are resolved at the end.
type reader struct {
	cluster  cluster.Cluster
	settings values

	nodeDefaults, partitionDefaults values
	nodeSets, partitions, downNodes []values
	switches                        []values

	declared map[string]place
	cpus     int            // of the nodes declared so far
	position map[string]int // of each node, once they are in order
	names    int
}

// Load reads the slurm.conf at path, the files that it includes, and the topology.conf beside it.
func Load(path string) (*cluster.Cluster, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Read(path, file)
}

// Read reads a slurm.conf. Its name places it: included files and topology.conf are looked for beside it.
func Read(name string, r io.Reader) (*cluster.Cluster, error) {
	conf := newReader()
	if err := conf.source(name).read(name, r); err != nil {
		return nil, err
	}
	if len(conf.cluster.Nodes) == 0 {
		return nil, fmt.Errorf("%s: no NodeName line declares a node; if the nodes are dynamic, use the output of `scontrol show nodes`", name)
	}
	slices.SortFunc(conf.cluster.Nodes, func(a, b cluster.Node) int { return compareNames(a.Name, b.Name) })
	for i, node := range conf.cluster.Nodes {
		conf.position[node.Name] = i
	}
	for _, stage := range []func() error{
		conf.applySettings, conf.applyDownNodes, conf.buildPartitions,
		func() error { return conf.loadTopology(name) },
	} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return &conf.cluster, nil
}

func newReader() *reader {
	return &reader{settings: values{}.with(nil), declared: map[string]place{}, position: map[string]int{}}
}

func (r *reader) source(name string) *source {
	return &source{dir: filepath.Dir(name), each: r.line, opened: &r.cluster.Files, clusterName: func() string { return r.settings.word("clustername") }}
}

func (r *reader) line(settings []setting) error {
	own := values{}.with(settings)
	isDefault := own.word(settings[0].key) == "default"
	switch settings[0].key {
	case "nodename":
		r.checkNodeKeys(settings)
		if !isDefault {
			return r.addNodes(r.nodeDefaults.with(settings))
		}
		r.nodeDefaults = r.nodeDefaults.with(settings)
	case "partitionname":
		if isDefault {
			r.partitionDefaults = r.partitionDefaults.with(settings)
		} else {
			r.partitions = append(r.partitions, withoutRivalDefaults(r.partitionDefaults, own).with(settings))
		}
	case "nodeset":
		r.nodeSets = append(r.nodeSets, own)
	case "downnodes":
		r.downNodes = append(r.downNodes, own)
	case "switchname":
		r.switches = append(r.switches, own)
	case "frontendname", "blockname":
	default:
		for _, s := range settings {
			if nodeSizeKeys[s.key] {
				return s.errorf("%s belongs on a NodeName line; if it continues one, end the line before with a backslash", s.written)
			}
			r.settings.set(s)
		}
	}
	if len(r.partitions)+len(r.nodeSets)+len(r.downNodes)+len(r.switches) > maxEntries {
		return settings[0].errorf("there are more partitions, node sets and switches than the limit of %d", maxEntries)
	}
	return nil
}

const (
	maxEntries  = 20_000
	maxWarnings = 100
)

func (r *reader) warn(at place, format string, args ...any) {
	if len(r.cluster.Warnings) < maxWarnings {
		r.cluster.Warnings = append(r.cluster.Warnings, at.errorf(format, args...).Error())
	}
}

// expand reads the host list under a key.
func (r *reader) expand(v *values, key string) []string { return r.expandList(v, key, v.text(key)) }

func (r *reader) expandList(v *values, key, list string) []string {
	if !v.has(key) || v.err != nil {
		return nil
	}
	names, err := hostlist.Expand(list)
	if err != nil {
		v.fail(key, err.Error())
	}
	r.spend(v, key, len(names))
	return names
}

func (r *reader) spend(v *values, key string, names int) {
	r.names += names
	if r.names > maxNames {
		v.fail(key, fmt.Sprintf("the host lists together hold more names than the limit of %d", maxNames))
	}
}

// known returns the declared nodes among names, in order and once each, and warns of the others.
func (r *reader) known(names []string, s setting) []string {
	var unknown []string
	positions := make([]int, 0, len(names))
	for _, name := range names {
		i, ok := r.position[name]
		if ok {
			positions = append(positions, i)
		} else {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		r.warn(s.place, "no NodeName line declares %.200s; left out of this list", printable(hostlist.Compress(unknown)))
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	found := make([]string, len(positions))
	for i, position := range positions {
		found[i] = r.cluster.Nodes[position].Name
	}
	return found
}

// loadTopology reads the topology.conf beside slurm.conf, if the tree is in use.
func (r *reader) loadTopology(confName string) error {
	if !r.cluster.Selection.Tree {
		return nil
	}
	path := filepath.Join(filepath.Dir(confName), "topology.conf")
	at := r.settings.byKey["topologyplugin"].place
	_, err := os.Stat(path)
	if !errors.Is(err, os.ErrNotExist) {
		if err := r.source(path).includeFile(path, at); err != nil {
			return err
		}
	}
	if len(r.switches) == 0 {
		r.cluster.Selection.Tree = false
		r.cluster.Unmodelled = append(r.cluster.Unmodelled, "the switch tree, since there are no switches in "+path)
	}
	return r.buildSwitches(true)
}
