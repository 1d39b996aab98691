package field

import (
	"fmt"
	"strings"

	"corehours/internal/event"
	"corehours/internal/slurmvalue"
	"corehours/scheduler/cluster"
)

// Tally adds up trackable resources. The plain GPU entry and the typed ones count the same devices.
type Tally struct {
	event.Resources
	MemRounded bool

	plainGPUs, typedGPUs int64
}

// Counter returns where a resource other than memory is counted, or nil for one that no bill needs.
func (t *Tally) Counter(name string) *int64 {
	switch {
	case name == "cpu":
		return &t.CPUs
	case name == "node":
		return &t.Nodes
	case name == "gres/gpu":
		return &t.plainGPUs
	case strings.HasPrefix(name, "gres/gpu:"):
		return &t.typedGPUs
	}
	return nil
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
	if name == "billing" {
		return nil
	}
	if name == "mem" {
		t.MemMiB, t.MemRounded, err = Memory(value)
		return err
	}
	counter := t.Counter(name)
	if counter == nil {
		// Slurm never writes these, but a name that is misread here would be a charge lost in silence.
		if tidy := strings.ToLower(strings.TrimSpace(name)); tidy != name {
			return t.addOne(tidy, strings.TrimSpace(value))
		}
		return nil
	}
	n, err := Whole(value)
	*counter += n
	return err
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
		if !strings.EqualFold(parts[0], "gpu") {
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
