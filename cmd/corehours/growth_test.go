package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"
)

// centre is the size of a generated site, along each axis that a command's cost may follow.
type centre struct{ jobs, nodes, groups, users, tasks, quarters, outages, rules int }

var usualCentre = centre{jobs: 50_000, nodes: 500, groups: 30, users: 300, tasks: 2000, quarters: 2, outages: 500, rules: 5}

// memoryCapMiB is what any command may take at any of these sizes.
const memoryCapMiB = 1024

// BenchmarkGrowth prints how each command's and view's CPU time grows when one axis is made ten times as large.
// Run it with -benchtime 1x. It fails for a command that passes the cap on memory.
func BenchmarkGrowth(b *testing.B) {
	axes := []struct {
		name string
		size func(*centre) *int
	}{
		{"jobs", func(c *centre) *int { return &c.jobs }},
		{"nodes", func(c *centre) *int { return &c.nodes }},
		{"groups", func(c *centre) *int { return &c.groups }},
		{"users", func(c *centre) *int { return &c.users }},
		{"tasks", func(c *centre) *int { return &c.tasks }},
		{"quarters", func(c *centre) *int { return &c.quarters }},
		{"outages", func(c *centre) *int { return &c.outages }},
		{"rules", func(c *centre) *int { return &c.rules }},
	}
	usual := usualCentre.measure(b)
	heading := "\tusual"
	lines := make([]string, len(usual))
	for i, c := range usual {
		lines[i] = fmt.Sprintf("%s\t%.2f s", c.name, c.cpu.Seconds())
	}
	var peakMiB int64
	for _, axis := range axes {
		larger := usualCentre
		*axis.size(&larger) *= 10
		heading += "\t" + axis.name
		for i, c := range larger.measure(b) {
			lines[i] += fmt.Sprintf("\t%.1f", float64(c.cpu)/float64(usual[i].cpu))
			peakMiB = max(peakMiB, c.peakMiB)
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading+"\n"+strings.Join(lines, "\n"))
	noError(b, table.Flush())
	b.ReportMetric(float64(peakMiB), "peak-MiB")
}

// cost is what one command took.
type cost struct {
	name    string
	cpu     time.Duration
	peakMiB int64
}

func (c centre) measure(b *testing.B) (costs []cost) {
	dir := b.TempDir()
	c.write(b, dir)
	run := func(name string, args ...string) string {
		cmd := exec.Command("corehours", args...)
		cmd.Dir = dir
		said, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%s at %+v: %v: %s", name, c, err, said)
		}
		state := cmd.ProcessState
		took := cost{name, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10}
		if took.peakMiB > memoryCapMiB {
			b.Errorf("%s at %+v takes %d MiB", name, c, took.peakMiB)
		}
		costs = append(costs, took)
		return string(said)
	}
	for _, command := range []string{
		"ingest jobs.txt events.txt", "balance", "explain 4711", "grant g1 5 --quarter 2021Q1 --reason x", "undo", "refund 1 --all --reason x",
		"charge g1 5 --pool general --date 2021-01-05 --reason x", "close 2021Q1 --force", "invoice --quarter 2021Q1 --out invoices",
		"report --quarter 2021Q1 --out statements", "report --year 2021 --out year", "export --out export", "reprice", "verify", "rejects",
		"backup backup.duckdb", "restore backup.duckdb --force", "quote -- -A g1 -n 4 -t 60", "replay --at 2021-01-10",
	} {
		args := strings.Fields(command)
		run(strings.Join(args[:min(2, len(args))], " "), args...)
	}
	views := strings.Split(strings.TrimSpace(run("sql --list", "sql", "--list", "--format", "csv")), "\n")
	for _, line := range views[1:] {
		view, _, _ := strings.Cut(line, ",")
		run("view "+view, "sql", fmt.Sprintf("select max(hash(v)) from %q v", view))
	}
	return costs
}

func (c centre) write(b *testing.B, dir string) {
	heavy := c.nodes / 20
	files := map[string]string{
		"corehours.toml": c.siteFile(),
		"slurm.conf": fmt.Sprintf("SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"+
			"NodeName=n[%05d-%05d] CPUs=32 RealMemory=128000 Weight=1\nNodeName=n[%05d-%05d] CPUs=32 RealMemory=512000 Weight=10\n"+
			"PartitionName=p Nodes=ALL Default=YES\n", 1, c.nodes-heavy, c.nodes-heavy+1, c.nodes),
		"jobs.txt":   c.export(),
		"events.txt": c.events(),
	}
	for name, text := range files {
		noError(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func (c centre) siteFile() string {
	text := "timezone = 'UTC'\ncurrency = 'USD'\n[[cluster]]\nname = 'c'\nslurm_conf = 'slurm.conf'\n[[pool]]\nname = 'general'\nprice = 0.02\n"
	for g := range c.groups {
		text += fmt.Sprintf("[[group]]\nname = 'g%d'\nowns = [{ nodes = 'n%05d' }]\n", g, g+1)
		text += "award = [{ from = 2021-02-15, until = 2021-05-15, core_hours = 1000 }]\n"
	}
	for r := range c.rules {
		text += fmt.Sprintf("[[rule]]\nusers = ['u%d']\nfactor = 0.5\n", r)
	}
	return text
}

// when is the i-th of count moments that are spread over the centre's quarters, from 2021 on.
func (c centre) when(i, count int) int64 {
	return 1609459200 + int64(i)*int64(c.quarters)*quarterSeconds/int64(count)
}

func (c centre) export() string {
	var text strings.Builder
	r := rand.New(rand.NewPCG(1, 1))
	text.WriteString("JobID|JobIDRaw|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|Timelimit|NodeList|AllocTRES|TotalCPU\n")
	for i := range c.tasks + c.jobs {
		id, submit, start := fmt.Sprintf("1_%d", i), c.when(0, 1), c.when(i, c.tasks)
		if i >= c.tasks {
			id, submit = fmt.Sprint(i+1), c.when(i-c.tasks, c.jobs)
			start = submit
		}
		user, node, length := r.IntN(c.users), 1+r.IntN(c.nodes), 60+r.Int64N(20_000)
		nodes, list := 1, fmt.Sprintf("n%05d", node)
		if r.IntN(10) == 0 && node+3 <= c.nodes {
			nodes, list = 4, fmt.Sprintf("n[%05d-%05d]", node, node+3)
		}
		fmt.Fprintf(&text, "%s|%d|u%d|g%d|p|COMPLETED|%d|%d|%d|%d|06:00:00|%s|cpu=%d,mem=%dG,node=%d|00:%02d:00\n",
			id, i+1, user, user%c.groups, submit, start, start+length, length, list, nodes<<r.IntN(6), nodes<<r.IntN(7), nodes, r.IntN(60))
	}
	return text.String()
}

func (c centre) events() string {
	lines := make([]string, c.outages)
	for i := range lines {
		start := c.when(i, c.outages)
		lines[i] = fmt.Sprintf("c|n%05d|%d|%d|DOWN|repair\n", 1+i%c.nodes, start, start+7200)
	}
	return strings.Join(slices.Insert(lines, 0, "Cluster|NodeName|TimeStart|TimeEnd|State|Reason\n"), "")
}
