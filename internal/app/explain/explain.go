// Package explain writes out, for a person, how one run's charge comes about.
package explain

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/slurmvalue"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/pricing"
)

// Page is all that there is to say of one run.
type Page struct {
	Run      *event.Run
	Group    string
	Policy   *pricing.Policy
	Why      pricing.Explanation
	Tariff   event.Tariff
	Entries  []figures.Entry
	Findings []figures.Finding

	text bytes.Buffer
}

// Write prints the page.
func (p *Page) Write(w io.Writer) error {
	p.record()
	for _, share := range p.Why.Shares {
		p.share(share)
	}
	p.total()
	p.cost()
	if err := p.entries(); err != nil {
		return err
	}
	for _, f := range p.Findings {
		p.heading(fmt.Sprintf("Advice (%s): %s core-hours at stake", f.Kind, words.Number(f.AtStake.Hours(), 1)))
		p.line("Evidence", f.Evidence)
		p.line("Advice", f.Advice)
		p.line("Fix", f.Fix)
	}
	_, err := p.text.WriteTo(w)
	return err
}

func (p *Page) heading(text string) {
	if p.text.Len() > 0 {
		p.text.WriteByte('\n')
	}
	p.text.WriteString(output.Text(text) + "\n")
}

func (p *Page) line(label, text string) {
	fmt.Fprintf(&p.text, "  %-10s %s\n", label, output.Text(text))
}

func (p *Page) moment(t calendar.Time) string {
	return t.In(p.Policy.Calendar.Zone).Format(time.DateTime)
}

func (p *Page) record() {
	r := p.Run
	title := fmt.Sprintf("Job %s on %s: %s", r.JobID, r.Cluster, r.State)
	if r.Name != "" {
		title += `, "` + r.Name + `"`
	}
	p.heading(title)
	p.line("Who", fmt.Sprintf("user %s, account %s, paid by group %s", cmp.Or(r.User, "unknown"), cmp.Or(r.Account, "none"), p.Group))
	p.line("Submitted", p.moment(r.Submit)+optional(" to partition ", r.Partition)+optional(", QOS ", r.QOS)+optional(", reservation ", r.Reservation))
	if !r.Started() {
		p.line("Charge", "none: it never started")
		return
	}
	held, how := r.Held(), ""
	if r.Unfinished {
		how = ", as far as the exports have seen it"
	}
	p.line("Ran", fmt.Sprintf("%s to %s (%s)%s", p.moment(held.From), p.moment(held.Until), slurmvalue.Clock(int64(held.Length())), how))
	if r.Start < r.Submit {
		p.line("", "from its resize; the time before that is another run")
	}
	if r.Suspended > 0 {
		p.line("", "less "+slurmvalue.Clock(int64(r.Suspended))+" suspended, which is free and spread evenly over the run")
	}
	if r.Charged() != held {
		p.line("", "charged only to its time limit of "+slurmvalue.Clock(int64(r.TimeLimit))+", since it has not ended")
	}
	resources := words.Count(r.Allocated.CPUs, "CPU")
	if r.Allocated.MemMiB > 0 {
		resources += ", " + slurmvalue.Size(r.Allocated.MemMiB) + " of memory"
	}
	if r.Allocated.GPUs > 0 {
		resources += ", " + words.Count(r.Allocated.GPUs, "GPU")
	}
	p.line("Held", resources+" on "+r.NodeList)
	if r.Unsure&event.MemRequested != 0 && r.Allocated.MemMiB > 0 {
		p.line("", "the memory is what it asked for, since the export had no AllocTRES")
	}
	if len(p.Why.Charges) > 0 && p.Why.Charges[0].Evidence != event.OneNode {
		p.line("Shares", evidence[p.Why.Charges[0].Evidence])
	}
}

// evidence says how it is known what a run held on each of its nodes.
var evidence = map[event.Evidence]string{
	event.WholeNodes:    "exact: it held each node whole",
	event.FromDetails:   "exact, from `scontrol -d show job`",
	event.FromBatchStep: "exact: the batch step gives its own node, and the other node held the rest",
	event.BatchThenEven: "the batch step gives its own node; the rest is an even share, no node taking more than it has",
	event.EvenShare:     "an even share of the totals, no node taking more than it has, since nothing finer was loaded",
}

func optional(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func (p *Page) share(s pricing.Share) {
	owner := "owned by no group"
	if len(s.Owners) > 0 {
		owner = "owned by " + strings.Join(s.Owners, ", ")
	}
	p.heading(fmt.Sprintf("%s, %s pool: %s, %s", s.Quarter, s.Pool, s.NodeList, owner))
	if s.Span != p.Run.Charged() {
		p.line("Time", p.moment(s.Span.From)+" to "+p.moment(s.Span.Until))
	}
	p.fractions(s)
	if s.Rule != "" {
		p.line("Rule", s.Rule)
	}
	unit, hours := p.Policy.Unit(s.Pool), words.Short(s.Hours+s.Padding)+" h"
	if s.Padding > 0 {
		hours += " (with " + words.Short(s.Padding) + " h added to reach the rule's minimum time)"
	}
	p.line("Formula", s.Formula)
	p.line("Rate", fmt.Sprintf("%s = %s an hour", s.Arithmetic, words.Short(s.Rate)))
	p.line("Charge", fmt.Sprintf("%s x %s = %s %s", words.Short(s.Rate), hours, words.Short(s.Amount.Hours()), unit))
}

func (p *Page) fractions(s pricing.Share) {
	h, each := s.Hardware, ""
	if s.Nodes > 1 {
		each = fmt.Sprintf(" on each of %d nodes", s.Nodes)
	}
	if h.CPUs == 0 {
		p.line("CPUs", words.Short(s.CPUs)+each+"; the size is unknown, so these are charged until an inventory gives it")
		return
	}
	show := func(label, held, has string, fraction float64, driver event.Driver) {
		text := fmt.Sprintf("%s of %s%s = %s", held, has, each, words.Short(fraction))
		if s.Driver == driver {
			text += "   <- decides the charge"
		}
		p.line(label, text)
	}
	cpus := words.Short(float64(h.CPUs))
	if h.CPUs != h.Cores {
		cpus += fmt.Sprintf(" (%d physical cores)", h.Cores)
	}
	show("CPUs", words.Short(s.CPUs), cpus, s.CPUFraction, event.ByCores)
	switch {
	case !h.TracksMemory():
		p.line("Memory", "not tracked on this node, so it does not count")
	case p.Run.Allocated.MemMiB == 0:
		p.line("Memory", "none was allocated, so it does not count")
	default:
		show("Memory", words.Short(s.MemMiB)+" MiB", words.Short(float64(h.MemMiB))+" MiB", s.MemoryFraction, event.ByMemory)
	}
	if s.GPUs > 0 {
		show("GPUs", words.Short(s.GPUs), words.Short(float64(h.GPUs)), s.GPUFraction, event.ByGPUs)
	}
}

func (p *Page) total() {
	if len(p.Why.Charges) == 0 {
		return
	}
	p.heading("Total")
	if p.Why.ToMinimum > 0 {
		p.line("Minimum", words.Short(p.Why.ToMinimum.Hours())+" is added to reach the rule's minimum")
	}
	var sum event.Amount
	unit, oneUnit := p.Policy.Unit(p.Why.Charges[0].Pool), true
	for _, c := range p.Why.Charges {
		text := fmt.Sprintf("%s %s from the %s pool of %s", words.Short(c.Amount.Hours()), p.Policy.Unit(c.Pool), c.Pool, c.Group)
		if c.Premium > 0 {
			text += ", " + words.Short(c.Premium.Hours()) + " of them for memory"
		}
		p.line(c.Quarter.String(), text)
		sum, oneUnit = sum+c.Amount, oneUnit && unit == p.Policy.Unit(c.Pool)
	}
	if len(p.Why.Charges) > 1 && oneUnit {
		p.line("In all", words.Short(sum.Hours())+" "+unit)
	}
}

func (p *Page) entries() error {
	if len(p.Entries) == 0 {
		return nil
	}
	p.heading("Entries")
	var rows [][]string
	for _, e := range p.Entries {
		var notes []string
		if e.Quarter != e.Posted {
			notes = append(notes, "correction to "+e.Quarter.String())
		}
		if e.Reason != "" {
			notes = append(notes, e.Reason)
		}
		rows = append(rows, []string{p.moment(e.Time), string(e.Kind), e.Posted.String(), e.Group, string(e.Pool),
			words.Number(e.Amount.Hours(), 2), e.Who + ", " + e.Command, strings.Join(notes, "; ")})
	}
	var table bytes.Buffer
	err := output.Table(&table, []string{"When", "Kind", "Posted to", "Group", "Pool", "Amount", "By", ""}, rows)
	for line := range strings.Lines(table.String()) {
		p.text.WriteString("  " + line)
	}
	return err
}
