package quote

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/output"
	"corehours/internal/slurmvalue"
	"corehours/internal/words"
)

const (
	width     = 100
	mostNodes = 16 // that are listed one by one
)

// page gathers text, so that there is one write that can fail.
type page struct{ bytes.Buffer }

// say writes a paragraph whose first line has a prefix, and whose others are indented as far.
func (p *page) say(prefix, format string, args ...any) {
	wrapped := text.WrapSoft(output.Text(fmt.Sprintf(format, args...)), width-len(prefix))
	for line := range strings.SplitSeq(wrapped, "\n") {
		p.WriteString(prefix + strings.TrimRight(line, " ") + "\n")
		prefix = strings.Repeat(" ", len(prefix))
	}
}

func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.WriteString("\n" + heading + "\n")
	}
	for _, item := range items {
		p.say("  - ", "%s", item)
	}
}

// Print writes the quote for a person.
func (q *Quote) Print(w io.Writer) error {
	var p page
	q.headline(&p)
	if err := q.printNodes(&p); err != nil {
		return err
	}
	p.list("Why this much", q.Sizing)
	p.list("Why these nodes", q.Choice)
	var passed, advice []string
	for _, group := range q.PassedOver {
		passed = append(passed, shortList(group.Nodes)+": "+group.Reason)
	}
	p.list(map[bool]string{true: "Nodes passed over", false: "The nodes now"}[q.Outcome == Started], passed)
	if q.Price != nil {
		q.printPrice(&p)
	}
	for _, a := range q.Advice {
		advice = append(advice, a.sentence())
	}
	p.list("Advice (each checked by placing it)", advice)
	p.list("Not modelled, so Slurm may decide otherwise", q.NotModelled)
	_, err := p.WriteTo(w)
	return err
}

func (q *Quote) headline(p *page) {
	switch {
	case q.Outcome == Rejected:
		p.say("", "Slurm would reject the job: %s.", q.Reason)
	case q.Price == nil:
		p.say("", "Slurm would accept the job, but it would never start as things stand: %s.", q.Reason)
	case q.Outcome == Pending:
		p.say("", "The job would wait in partition %s: %s.", q.Partition, q.Reason)
	default:
		var memMiB int64
		var gpus int
		for _, n := range q.Nodes {
			memMiB, gpus = memMiB+n.MemMiB, gpus+n.GPUs
		}
		p.say("", "The job would start now in partition %s, with %s on %s.", q.Partition, amounts(q.NumCPUs, memMiB, gpus), words.Count(len(q.Nodes), "node"))
		if !q.stateIsReal {
			p.say("", "That is on the empty cluster; --running gives the jobs that run now.")
		}
	}
}

func amounts(cpus int, memMiB int64, gpus int) string {
	parts := []string{words.Count(cpus, "CPU")}
	if memMiB > 0 {
		parts = append(parts, slurmvalue.Size(memMiB))
	}
	if gpus > 0 {
		parts = append(parts, words.Count(gpus, "GPU"))
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return parts[0]
}

func (q *Quote) printNodes(p *page) error {
	if len(q.Nodes) == 0 {
		return nil
	}
	shown, nameWidth := q.Nodes[:min(len(q.Nodes), mostNodes)], 0
	heading := []string{"Node", "CPUs", "Memory", "CPU ids", "cpuset"}
	if slices.ContainsFunc(shown, func(n Node) bool { return n.GPUs > 0 }) {
		heading = append(heading, "GPU ids")
	}
	var rows [][]string
	for _, n := range shown {
		memory := "-"
		if n.MemMiB > 0 {
			memory = slurmvalue.Size(n.MemMiB)
		}
		rows = append(rows, []string{n.Name, strconv.Itoa(n.CPUs), memory, n.CPUIDs, n.CPUSet, cmp.Or(n.GPUIDs, "-")}[:len(heading)])
		nameWidth = max(nameWidth, len(output.Text(n.Name)))
	}
	p.WriteString("\n")
	if err := output.Table(p, heading, rows); err != nil {
		return err
	}
	if more := len(q.Nodes) - len(shown); more > 0 {
		p.say("", "and %d more; --format json lists them all", more)
	}
	fmt.Fprintf(&p.Buffer, "\nCores by socket (%c this job, %c other jobs, %c free, %c reserved)\n", markJob, markOthers, markFree, markReserved)
	for _, n := range shown {
		name := output.Text(n.Name)
		for sockets := range slices.Chunk(n.sockets, max(1, (width-nameWidth-4)/(len(n.sockets[0])+3))) {
			fmt.Fprintf(&p.Buffer, "  %-*s  [%s]\n", nameWidth, name, strings.Join(sockets, "] ["))
			name = ""
		}
	}
	return nil
}

func (q *Quote) printPrice(p *page) {
	price := q.Price
	var items []string
	for _, r := range price.Rates {
		basis := fmt.Sprintf("%s pool, driven by %s", r.Pool, r.Driver)
		if r.Rule != "" {
			basis += fmt.Sprintf(", rule %q", r.Rule)
		}
		items = append(items, fmt.Sprintf("%s an hour on %s (%s): %s", amount(r.PerHour, r.Unit), shortList(r.Nodes), basis, r.Arithmetic))
	}
	if total, unit := price.perHour(); len(items) > 1 && unit != "" {
		items = append(items, fmt.Sprintf("%s an hour in all", amount(total, unit)))
	}
	items = append(items, price.toLimit()...)
	if price.Group == "" && slices.ContainsFunc(price.Rates, func(r Rate) bool { return r.Pool == event.Guest }) {
		items = append(items, "with no --account, the job counts as a guest on nodes that a group owns")
	}
	p.list(map[bool]string{true: "Price", false: "Price, as placed on the empty cluster"}[q.Outcome == Started], items)
}

func (p *Price) toLimit() (items []string) {
	if p.LimitSeconds == 0 {
		items = append(items, "there is no time limit; give --time to see the most that the job can cost")
	}
	for _, c := range p.ToLimit {
		where, jobs := "", ""
		if len(p.ToLimit) > 1 {
			where = fmt.Sprintf(" from the %s pool in %s", c.Pool, c.Quarter)
		}
		if p.Jobs > 1 {
			jobs = fmt.Sprintf(", for the array's %d jobs", p.Jobs)
		}
		items = append(items, fmt.Sprintf("%s%s to %s of %s%s", amount(c.Amount, c.Unit), where, p.limitFrom, slurmvalue.Clock(p.LimitSeconds), jobs))
	}
	for _, b := range p.Balances {
		balance := fmt.Sprintf("%s has %s left in its %s pool for %s", p.Group, amount(b.Before, b.Unit), b.Pool, b.Quarter)
		if b.After != nil {
			balance += ", and would have " + number(*b.After) + " after the job"
		}
		items = append(items, balance)
	}
	return items
}

// shortList cuts a long host list, and says how many nodes it has.
func shortList(list string) string {
	const most = 50
	if count, err := hostlist.Count(list); err == nil && len(list) > most {
		return fmt.Sprintf("%s (%s)", text.Snip(list, most, "..."), words.Count(count, "node"))
	}
	return list
}

func number(n float64) string {
	return strings.TrimSuffix(strings.TrimRight(words.Number(n, 2), "0"), ".")
}

func amount(n float64, unit string) string {
	if number(n) == "1" && unit == event.DefaultUnit {
		unit = strings.TrimSuffix(unit, "s")
	}
	return number(n) + " " + unit
}

func (a Advice) sentence() string {
	change, result := "add "+strings.Join(a.Add, " "), "it starts now on "+shortList(a.Nodes)+", with"
	if removed := strings.Join(a.Remove, " "); len(a.Add) == 0 {
		change = "drop " + removed
	} else if removed != "" {
		change = fmt.Sprintf("replace %s with %s", removed, strings.Join(a.Add, " "))
	}
	if a.Outcome != Started {
		result = "it has to wait, and then gets"
	}
	return fmt.Sprintf("%s, %s: %s %s, for %s an hour.", a.Why, change, result, amounts(a.CPUs, a.MemMiB, 0), amount(a.PerHour, cmp.Or(a.Unit, "units")))
}
