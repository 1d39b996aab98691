package pricing

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/pricing/internal/formula"
)

// Explanation is a run's bill with its working. Its floating-point numbers are for display.
type Explanation struct {
	event.Bill
	Shares    []Share      // in order of time
	ToMinimum event.Amount // added to reach a rule's minimum
}

// Share is the working for those nodes of a run that are alike, over a time in which nothing changed.
type Share struct {
	Quarter calendar.Quarter
	Group   string
	Span    calendar.Span
	Hours   float64 // less suspension
	Padding float64 // hours added to reach a rule's minimum time

	NodeList  string
	Nodes     int64
	Hardware  event.Hardware // of one node, with the memory that is divided by; zero while unknown
	Oversized bool           // the run held more than the inventory gives its nodes
	Owners    []string
	Pool      event.Pool

	// What the run holds on one node.
	CPUs, MemMiB, GPUs                       float64
	CPUFraction, MemoryFraction, GPUFraction float64

	Rule       string // empty for the default
	Formula    string // with names
	Arithmetic string // with numbers, the nodes and the factor: the rate an hour
	Driver     event.Driver
	Rate       float64 // an hour, for all these nodes
	Amount     event.Amount
}

// Explain prices a run as Price does, and shows the working.
func (p *Pricer) Explain(run *event.Run) Explanation {
	var why Explanation
	p.price(run, &why.Bill, &why)
	return why
}

func (e *Explanation) record(s *slice, i int, paddingMillis int64, amount event.Amount) {
	if e == nil {
		return
	}
	pt, values := s.parts[i], valuesOf(s.load, s.parts)
	value := func(v formula.Variable) float64 { f, _ := values[i][v].Float64(); return f }
	share := Share{
		Quarter: s.quarter, Group: s.group, Oversized: s.load.oversized, Span: s.span, Nodes: pt.nodes, Hardware: pt.hardware, Pool: pt.pool,
		Hours: event.Amount(s.untilMillis - s.fromMillis).Hours(), Padding: event.Amount(paddingMillis).Hours(),
		CPUs: value(formula.CPUs), MemMiB: 1024 * value(formula.MemoryGiB), GPUs: value(formula.GPUs),
		CPUFraction: value(formula.CPUFraction), MemoryFraction: value(formula.MemoryFraction), GPUFraction: value(formula.GPUFraction),
		Rule: pt.rule.Name, Formula: pt.rule.formula.Show(nil), Driver: s.rates[i].driver,
		Rate: s.rates[i].charge.over(int64(event.Hour)).Hours(), Amount: amount,
	}
	if pt.memoryMiB != 0 && pt.hardware.TracksMemory() {
		share.Hardware.MemMiB = pt.memoryMiB
	}
	var names []string
	for _, n := range s.placed {
		if n.part != i {
			continue
		}
		if names = append(names, n.name); n.owner != "" && !slices.Contains(share.Owners, n.owner) {
			share.Owners = append(share.Owners, n.owner)
		}
	}
	share.NodeList, share.Arithmetic = hostlist.Compress(names), arithmetic(s.parts, values, i)
	e.Shares = append(e.Shares, share)
}

var inWords = strings.NewReplacer("_gib", " in GiB", "_", " ", "*", "×", "cpu", "CPU", "gpu", "GPU")

// describe says how the rule prices, for the reader of a quarter's statement.
func (r *Rule) describe(quarter calendar.Span, cal calendar.Calendar) string {
	of := "on each node"
	if r.PerJob {
		of = "for the job's nodes together"
	}
	text := fmt.Sprintf("Charge per hour = %s, %s", inWords.Replace(cmp.Or(r.Formula, DefaultFormula)), of)
	if r.Factor != nil {
		text += ", times " + formula.Decimal(r.Factor)
	}
	if text += "."; r.Factor != nil && r.Factor.Sign() == 0 {
		text = "It is free."
	}
	if r.MinimumTime > 0 {
		text += fmt.Sprintf(" A run pays for at least %g minutes.", float64(r.MinimumTime)/60)
	}
	if r.Minimum > 0 {
		text += fmt.Sprintf(" A run costs at least %g.", r.Minimum.Hours())
	}
	if span := r.Span.Clip(quarter); span != quarter {
		const day = "2 January"
		text += fmt.Sprintf(" This holds from %s to %s.", span.From.In(cal.Zone).Format(day), (span.Until - 1).In(cal.Zone).Format(day))
	}
	return text
}

func arithmetic(parts []part, values []formula.Values, i int) string {
	rule := parts[i].rule
	inputs, weight := ruleInputs(parts, values, i)
	text, times := rule.formula.Show(&inputs), ""
	if weight.Cmp(big.NewRat(1, 1)) != 0 {
		times = " x " + weight.RatString() + " nodes"
		if rule.PerJob {
			times = " x " + weight.RatString() + " of the nodes"
		}
	}
	if rule.Factor != nil {
		times += " x factor " + formula.Decimal(rule.Factor)
	}
	if times != "" && rule.formula.IsSum() {
		text = "(" + text + ")"
	}
	return text + times
}
