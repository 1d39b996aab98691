package replay

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// PrintAudit puts the recorded placements through the allocator, and reports by node those that cannot have been so.
func (p *Past) PrintAudit(w io.Writer) error {
	conflicts, err := p.Audit(p.Period)
	if err != nil {
		return err
	}
	started := 0
	for i := range p.Runs {
		if p.Runs[i].Started() {
			started++
		}
	}
	fmt.Fprintf(w, "Replayed %s on %s, from %s.\n", words.Count(started, "run"), output.Text(p.Cluster), p.describePeriod())
	if len(conflicts) == 0 {
		_, err := fmt.Fprintln(w, "Every placement fits the inventory.")
		return err
	}
	byNode := map[string][]scheduler.Conflict{}
	for _, c := range conflicts {
		byNode[c.Node] = append(byNode[c.Node], c)
	}
	var rows [][]string
	for _, node := range slices.SortedFunc(maps.Keys(byNode), hostlist.Compare) {
		first := byNode[node][0]
		rows = append(rows, []string{node, words.Number(float64(len(byNode[node])), 0), p.when(first.At), "job " + first.JobID + ": " + first.Reason})
	}
	fmt.Fprintf(w, "%s cannot have been so, on %s:\n\n", words.Count(len(conflicts), "placement"), words.Count(len(byNode), "node"))
	if err := output.Table(w, []string{"Node", "Runs", "First at", "What was wrong then"}, rows); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, "\nUnless a partition oversubscribes or a job's end was never recorded, the inventory of these nodes is wrong, and with it their charges.\n"+
		"Load the right one with `corehours ingest --as-of DATE FILE`.")
	return err
}

// PrintPartitions shows the cluster at a moment as sinfo does. Without partitions, all nodes count as one.
func (p *Past) PrintPartitions(w io.Writer, moment calendar.Time, partitions []cluster.Partition) error {
	nodes, err := p.At(moment)
	if err != nil {
		return err
	}
	left := map[string]bool{}
	for _, n := range nodes {
		left[n.Name] = true
	}
	var rows [][]string
	for _, partition := range partitions {
		members := map[string]bool{}
		for _, name := range partition.Nodes {
			members[name], left[name] = true, false
		}
		if partition.Default {
			partition.Name += "*"
		}
		rows = append(rows, stateRows(partition.Name, nodes, members)...)
	}
	rows = append(rows, stateRows("-", nodes, left)...)
	if err := output.Table(w, []string{"PARTITION", "NODES", "STATE", "CPUS(A/T)", "NODELIST"}, rows); err != nil {
		return err
	}
	running, waiting := p.jobsAt(moment)
	_, err = fmt.Fprintf(w, "\nAt %s, %s running and %s waiting.\n", p.when(moment), words.Count(running, "job"), words.Number(float64(waiting), 0))
	return err
}

func stateRows(partition string, nodes []scheduler.NodeStatus, members map[string]bool) (rows [][]string) {
	for _, state := range []string{"down", "drain", "drng", "mix", "alloc", "idle"} {
		var names []string
		var used, all int64
		for _, n := range nodes {
			if n.State == state && members[n.Name] {
				names, used, all = append(names, n.Name), used+n.Used.CPUs, all+n.Size.CPUs
			}
		}
		if len(names) > 0 {
			rows = append(rows, []string{partition, strconv.Itoa(len(names)), state, fmt.Sprintf("%d/%d", used, all), hostlist.Compress(names)})
		}
	}
	return rows
}

func (p *Past) jobsAt(moment calendar.Time) (running, waiting int) {
	for i := range p.Runs {
		run := &p.Runs[i]
		if run.Charged().Holds(moment) {
			running++
		} else if (calendar.Span{From: run.Submit, Until: cmp.Or(run.Held().From, run.End, calendar.Forever)}).Holds(moment) {
			waiting++
		}
	}
	return running, waiting
}

// PrintNodes shows each node at a moment, with its jobs.
func (p *Past) PrintNodes(w io.Writer, moment calendar.Time) error {
	nodes, err := p.At(moment)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, n := range nodes {
		part := func(used, all int64, known bool) string {
			if !known {
				return "-"
			}
			return fmt.Sprintf("%d/%d", used, all)
		}
		rows = append(rows, []string{
			n.Name, n.State, part(n.Used.CPUs, n.Size.CPUs, true), part(n.Used.MemMiB, n.Size.MemMiB, event.Hardware{MemMiB: n.Size.MemMiB}.TracksMemory()),
			part(n.Used.GPUs, n.Size.GPUs, n.Size.GPUs > 0), n.Reason, strings.Join(n.Jobs, ","),
		})
	}
	return output.Table(w, []string{"NODE", "STATE", "CPUS(A/T)", "MEMORY(A/T)", "GPUS(A/T)", "REASON", "JOBS"}, rows)
}
