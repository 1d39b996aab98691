// Package scontrol reads `scontrol show nodes`, in either layout, as an inventory and a sample of each node's load.
package scontrol

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/keyvalue"
	"corehours/ingest/internal/source"
	"corehours/ingest/inventory"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

var (
	opening = regexp.MustCompile(`(?m)^\s*NodeName=\S+ [^\n]*(\n[^\n]*)? CPUTot=`)
	failure = regexp.MustCompile(`(?m)^(scontrol: (error|fatal)|slurm_load_node error).*`)
)

// Recognise reports whether a file opens as `scontrol show nodes` does.
func Recognise(head []byte) bool {
	return bytes.Contains(head, []byte(" CPUTot=")) && opening.Match(head)
}

// Read emits a Node and a Sample for each node.
func Read(src *source.Source, r io.Reader) error {
	watched := &watcher{from: r}
	for record, err := range keyvalue.Records(watched, "NodeName") {
		if err != nil {
			return err
		}
		if err := emit(src, record); err != nil {
			return err
		}
	}
	if watched.failure != "" {
		src.Warnings.Add(fmt.Sprintf("scontrol reported an error, so nodes may be missing: %.200q", watched.failure))
	}
	return nil
}

// watcher notes an error message among the records, which the splitting into pairs passes over.
type watcher struct {
	from    io.Reader
	failure string
}

func (w *watcher) Read(p []byte) (int, error) {
	n, err := w.from.Read(p)
	if w.failure == "" && (bytes.Contains(p[:n], []byte("error")) || bytes.Contains(p[:n], []byte("fatal"))) {
		w.failure = string(failure.Find(p[:n]))
	}
	return n, err
}

func emit(src *source.Source, record keyvalue.Record) error {
	// What an administrator wrote comes last, and may look like any key.
	if i := slices.IndexFunc(record, func(p keyvalue.Pair) bool { return p.Key == "Reason" || p.Key == "Comment" || p.Key == "Extra" }); i >= 0 {
		record = record[:i]
	}
	v := values{Record: record}
	node := v.node()
	sample := event.Sample{
		Node: source.Clean(node.Name), State: source.Clean(v.Get("State")), CPULoad: -1,
		AllocCPUs: int64(v.number("CPUAlloc", 0)), AllocMemMiB: int64(v.number("AllocMem", 0)),
	}
	if load, ok := field.Decimal(v.Get("CPULoad")); ok {
		sample.CPULoad = load
	}
	if v.err != nil {
		return src.Reject(int64(record[0].Line), text(record), v.err.Error(), source.About{})
	}
	if err := src.Emit(inventory.Event("", &node)); err != nil {
		return err
	}
	return src.Emit(sample)
}

func text(record keyvalue.Record) string {
	words := make([]string, len(record))
	for i, p := range record {
		words[i] = p.Key + "=" + p.Value
	}
	return strings.Join(words, " ")
}

// values keeps the first error, so that a run of look-ups needs one check.
type values struct {
	keyvalue.Record
	err error
}

func (v *values) fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

func (v *values) number(key string, fallback int) int {
	text := v.Get(key)
	if text == "" {
		return fallback
	}
	n, ok := field.Digits(text)
	if !ok || n >= 1<<36 {
		v.fail(fmt.Errorf("%s=%.40s is not a whole number", key, text))
		return fallback
	}
	return int(n)
}

func (v *values) node() cluster.Node {
	// ThreadsPerCore follows all else that a price depends on, so a record that has it is not cut short.
	for _, key := range []string{"CPUTot", "CoresPerSocket", "RealMemory", "Sockets", "ThreadsPerCore"} {
		if v.Get(key) == "" {
			v.fail(fmt.Errorf("the node's record lacks %s, as if cut short; run `scontrol show nodes` again", key))
		}
	}
	n := cluster.Node{
		Name: v.Get("NodeName"), CPUs: v.number("CPUTot", 1), Weight: v.number("Weight", 1),
		Sockets: v.number("Sockets", 1), CoresPerSocket: v.number("CoresPerSocket", 1), ThreadsPerCore: v.number("ThreadsPerCore", 1),
		MemoryMiB: int64(v.number("RealMemory", 1)), ReservedMiB: int64(v.number("MemSpecLimit", 0)),
		GPUs: field.GPUs(v.Get("Gres")), Shards: field.Count(v.Get("Gres"), "shard"), MPS: field.Count(v.Get("Gres"), "mps"),
		Future: strings.Contains(v.Get("State"), "FUTURE"), Cloud: strings.Contains(v.Get("State"), "CLOUD"),
	}
	if features := v.Get("AvailableFeatures") + v.Get("Features"); features != "" {
		n.Features = strings.Split(features, ",")
	}
	if count, err := hostlist.Count(n.Name); err != nil || count != 1 {
		v.fail(fmt.Errorf("%.40q is not the name of one node", n.Name))
	}
	const most = 1 << 20
	if min(n.Sockets, n.CoresPerSocket, n.CPUs) < 1 || max(n.Sockets, n.CoresPerSocket, n.CPUs) > most {
		v.fail(fmt.Errorf("sockets, cores and CPUs must each number from 1 to %d", most))
		return n
	}
	n.ReservedCores = v.reservedCores(&n)
	if n.UsableCPUs() < 1 || n.UsableMiB() < 0 {
		v.fail(errors.New("more is reserved for the system than the node has"))
	}
	return n
}

func (v *values) reservedCores(n *cluster.Node) int {
	// CPUEfctv came with Slurm 22.05.
	if usable := v.number("CPUEfctv", 0); usable > 0 && usable <= n.CPUs {
		return (n.CPUs - usable) / n.CPUsPerCore()
	}
	if count := v.number("CoreSpecCount", 0); count > 0 || v.Get("CPUSpecList") == "" {
		return count
	}
	threads := min(max(1, n.ThreadsPerCore), 64)
	ids, err := cluster.ParseIDs(v.Get("CPUSpecList"), min(n.Cores()*threads, 1<<20))
	if err != nil {
		v.fail(fmt.Errorf("CPUSpecList: %w", err))
	}
	cores := map[int]bool{}
	for _, id := range ids {
		cores[id/n.CPUsPerCore()] = true
	}
	return len(cores)
}
