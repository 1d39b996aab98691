package field

import (
	"fmt"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/internal/slurmvalue"
	"corehours/scheduler/cluster"
)

// Tally adds up trackable resources. The plain GPU entry and the typed ones count the same devices.
type Tally struct {
	event.Resources
	MemRounded bool
	Unnamed    bool // some resource is given by a number that only slurmdbd can name

	plainGPUs, typedGPUs int64
	billing, shards, mps int64
	gpuTypes             []string
}

// Count adds some of a resource. Memory is in MiB.
func (t *Tally) Count(name string, n int64) {
	if counter := t.counter(name); counter != nil {
		*counter = min(*counter+n, 1<<60)
	}
	if kind, typed := strings.CutPrefix(name, "gres/gpu:"); typed && n > 0 {
		t.gpuTypes = append(t.gpuTypes, kind)
	}
}

// counter returns where a resource is counted, or nil for one that no bill needs.
func (t *Tally) counter(name string) *int64 {
	switch name {
	case "cpu":
		return &t.CPUs
	case "mem":
		return &t.MemMiB
	case "node":
		return &t.Nodes
	case "billing":
		return &t.billing
	case "gres/gpu":
		return &t.plainGPUs
	case "gres/shard":
		return &t.shards
	case "gres/mps":
		return &t.mps
	}
	if strings.HasPrefix(name, "gres/gpu:") {
		return &t.typedGPUs
	}
	return nil
}

// Allot gives a run what was counted, as its allocation.
func (t *Tally) Allot(run *event.Run) {
	run.Allocated = t.Total()
	run.Billing, run.Shards, run.MPS = t.billing, t.shards, t.mps
	slices.Sort(t.gpuTypes)
	run.GPUType = strings.Join(slices.Compact(t.gpuTypes), ",")
	if t.MemRounded {
		run.Unsure |= event.MemRounded
	}
}

// Total returns what was counted.
func (t *Tally) Total() event.Resources {
	t.GPUs = max(t.plainGPUs, t.typedGPUs)
	return t.Resources
}

// Add counts a list such as cpu=4,gres/gpu=1,mem=16G,node=1.
func (t *Tally) Add(list string) error {
	for list != "" {
		equals, end := -1, 0
		for ; end < len(list) && list[end] != ','; end++ {
			if list[end] == '=' {
				equals = end
			}
		}
		if equals <= 0 {
			return fmt.Errorf("%.40q is not a resource such as cpu=4", list[:end])
		}
		if err := t.addOne(list[:equals], list[equals+1:end]); err != nil {
			return fmt.Errorf("%.40s: %w", list[:equals], err)
		}
		list = list[min(end+1, len(list)):]
	}
	return nil
}

func (t *Tally) addOne(name, value string) (err error) {
	if id, numbered := Digits(name); numbered {
		name = fixedIDs[id]
		t.Unnamed = t.Unnamed || id > firstSiteID
	}
	if name == "mem" {
		t.MemMiB, t.MemRounded, err = Memory(value)
		return err
	}
	if t.counter(name) == nil {
		// Slurm never writes these, but a name that is misread here would be a charge lost in silence.
		if tidy := strings.ToLower(strings.TrimSpace(name)); tidy != name {
			return t.addOne(tidy, strings.TrimSpace(value))
		}
		return nil
	}
	n, err := Whole(value)
	if err != nil && name == "billing" {
		return nil // a weight on memory makes it too large to print whole; few sites charge it
	}
	t.Count(name, n)
	return err
}

// fixedIDs are the numbers that every slurmdbd gives to these resources. A site's own are numbered from firstSiteID.
var fixedIDs = map[int64]string{1: "cpu", 2: "mem", 4: "node", 5: "billing"}

const firstSiteID = 1000

// gpuID is the number under which Slurm stores "gpu", and which sacct prints where it cannot look the name up.
const gpuID = "7696487"

// Count sums one generic resource in a list such as gpu:2,shard:a100:8(S:0).
func Count(list, name string) (total int64) {
	for entry := range strings.SplitSeq(list, ",") {
		entry, _, _ = strings.Cut(entry, "(")
		if parts := strings.Split(entry, ":"); strings.EqualFold(parts[0], name) {
			n, _ := Whole(parts[len(parts)-1])
			total += n
		}
	}
	return total
}

// Memory reads a size in MiB. Decimals mean that sacct may have rounded it.
func Memory(text string) (mib int64, rounded bool, err error) {
	if last := len(text) - 1; last > 0 && last < 10 {
		if n, ok := Digits(text[:last]); ok && text[last] == 'M' {
			return n, false, nil
		} else if ok && text[last] == 'G' {
			return n << 10, false, nil
		}
	}
	mib, err = slurmvalue.MiB(text)
	return mib, strings.Contains(text, "."), err
}

// GPUs picks the GPUs from a list of generic resources such as gpu:v100:2(S:0,1),mps:200.
func GPUs(list string) (found []cluster.GPUs) {
	for entry := range strings.SplitSeq(list, ",") {
		entry, _, _ = strings.Cut(entry, "(")
		parts := strings.Split(entry, ":")
		if !strings.EqualFold(parts[0], "gpu") && parts[0] != gpuID {
			continue
		}
		gpus := cluster.GPUs{Count: 1}
		if n, ok := Digits(parts[len(parts)-1]); ok && n < 1<<24 {
			gpus.Count, parts = int(n), parts[:len(parts)-1]
		}
		if len(parts) > 1 && parts[1] != "no_consume" {
			gpus.Type = parts[1]
		}
		found = append(found, gpus)
	}
	return found
}
