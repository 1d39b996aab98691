package pricing_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"testing"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// TestPublishedExamples prices the examples of centres' user guides with the rules as the manual gives them.
func TestPublishedExamples(t *testing.T) {
	manual, err := os.ReadFile("../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]string{}
	for _, m := range regexp.MustCompile("(?s)### ([^\n]+)\n.*?```toml\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		rules[m[1]] = m[2]
	}
	node := func(cores, gib, gpus int64) event.Hardware {
		return event.Hardware{Cores: cores, CPUs: cores, MemMiB: gib << 10, GPUs: gpus}
	}
	tested := map[string]bool{}
	for _, c := range []struct {
		centre, queue, stem    string
		node                   event.Hardware
		nodes, cpus, gib, gpus int64
		minutes                calendar.Seconds
		want                   float64
	}{
		{"Utah CHPC", "", "n", node(64, 128, 0), 1, 32, 16, 0, 60, 32},
		{"Utah CHPC", "", "n", node(64, 128, 0), 1, 40, 40, 0, 60, 40},
		{"Utah CHPC", "", "n", node(64, 128, 0), 1, 2, 128, 0, 60, 64},
		{"Utah CHPC", "gpu", "n", node(64, 128, 8), 1, 2, 16, 4, 60, 4},
		{"Utah CHPC", "gpu", "n", node(64, 128, 8), 1, 32, 16, 0, 60, 32},
		{"Oregon Talapas", "", "n", node(28, 128, 0), 1, 14, 32, 0, 600, 140},
		{"Oregon Talapas", "", "gpu", node(28, 256, 4), 1, 7, 128, 1, 600, 280},
		{"Oregon Talapas", "", "gpu", node(28, 256, 4), 1, 1, 16, 3, 600, 420},
		{"NERSC", "preempt", "n", node(128, 512, 0), 3, 384, 1536, 0, 240, 6},
		{"NERSC", "regular", "n", node(128, 512, 0), 3, 384, 1536, 0, 35, 1.75},
		{"NERSC", "shared", "n", node(64, 256, 4), 1, 32, 128, 2, 600, 5},
		{"TACC", "", "n", node(56, 192, 0), 4, 224, 768, 0, 5, 2},
		{"Ohio Supercomputer Center", "", "n", node(28, 112, 0), 1, 1, 12, 0, 60, 3},
		{"SDSC Expanse", "", "n", node(128, 256, 0), 1, 128, 256, 0, 60, 128},
		{"SDSC Expanse", "", "n", node(128, 2048, 0), 1, 128, 2048, 0, 60, 1024},
		{"SDSC Expanse", "", "n", node(128, 256, 0), 1, 1, 1, 0, 1, 1},
		{"LUMI", "small", "n", node(128, 256, 0), 1, 4, 4, 0, 1440, 96},
		{"LUMI", "small", "n", node(128, 256, 0), 1, 4, 32, 0, 1440, 384},
		{"LUMI", "standard", "n", node(128, 256, 0), 16, 2048, 4096, 0, 720, 24576},
		{"LUMI", "small-g", "n", node(64, 512, 8), 1, 16, 128, 2, 1440, 24},
		{"LUMI", "small-g", "n", node(64, 512, 8), 1, 8, 128, 1, 1440, 24},
		{"NCI Gadi", "", "n", node(48, 192, 0), 1, 4, 16, 0, 300, 40},
		{"NCI Gadi", "", "n", node(48, 192, 0), 1, 8, 128, 0, 300, 320},
		{"NCI Gadi", "", "n", node(48, 192, 0), 1, 8, 192, 0, 300, 480},
		{"Slurm's billing", "", "n", node(24, 128, 0), 1, 1, 8, 0, 60, 3},
		{"Slurm's billing", "max-tres", "n", node(24, 128, 0), 1, 1, 8, 0, 60, 2},
		{"Slurm's billing", "", "n", node(24, 128, 0), 2, 2, 7, 0, 60, 3},
	} {
		tested[c.centre] = true
		var nodes []event.Node
		for i := range c.nodes {
			nodes = append(nodes, event.Node{Cluster: "c", Name: fmt.Sprintf("%s%02d", c.stem, i+1), Hardware: c.node})
		}
		run := newRun(fmt.Sprintf("%s[01-%02d]", c.stem, c.nodes), event.Resources{CPUs: c.cpus, MemMiB: c.gib << 10, GPUs: c.gpus}, c.minutes*60)
		run.Partition, run.QOS = c.queue, c.queue
		if got := total(newPricer(t, rules[c.centre], nodes).Explain(run).Charges).Hours(); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%+v costs %v", c, got)
		}
	}
	if len(tested) != len(rules) {
		t.Errorf("the manual has %d centres, and %d are tested", len(rules), len(tested))
	}
}
