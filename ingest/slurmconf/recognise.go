package slurmconf

import "strings"

// Kind is a kind of file that this package reads.
type Kind uint8

// The kinds of file.
const (
	Unknown    Kind = iota
	Conf            // slurm.conf, or a part of one
	Topology        // topology.conf
	Partitions      // the output of `scontrol show partition`
)

// confPrefixes start the keys that a slurm.conf plausibly opens with.
const confPrefixes = "clustername slurm control backup auth accountingstorage select sched priority " +
	"preempt nodename nodeset partitionname topology grestypes defmem maxmem proctrack taskplugin mpi " +
	"returntoservice statesave switchtype job prolog epilog"

// Recognise tells a file's kind from its first bytes. A slurm.conf may open with pages of comments, so give it 64 KiB.
func Recognise(head []byte) Kind {
	text := string(head)
	switch {
	case strings.Contains(text, "PartitionName=") && strings.Contains(text, " TotalCPUs="):
		return Partitions
	case strings.Contains(text, " CPUTot="), strings.Contains(text, " JobState="):
		return Unknown // scontrol's nodes and jobs
	}
	for line := range strings.Lines(text) {
		line = strings.ToLower(strings.TrimSpace(uncomment(line)))
		key, _, found := strings.Cut(line, "=")
		_, isInclude := includePath(line)
		key = strings.TrimSpace(key)
		switch {
		case line == "":
		case isInclude:
			return Conf
		case !found || !isKey(key):
			return Unknown
		case key == "switchname":
			return Topology
		case key != "jobid" && hasAnyPrefix(key, confPrefixes):
			return Conf
		}
	}
	return Unknown
}
