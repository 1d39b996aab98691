package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/app/simulation"
	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/pricing"
	"corehours/reports"
	"corehours/scheduler"
)

type comparison struct {
	*Past
	recorded, unchanged, changed *world
}

func (c comparison) figures(of func(*world) float64) reports.WhatIfFigures {
	return reports.WhatIfFigures{Recorded: new(of(c.recorded)), Unchanged: of(c.unchanged), Changed: of(c.changed)}
}

func (c comparison) overall() (measures []reports.WhatIfMeasure) {
	for _, m := range []struct {
		name     string
		unit     reports.WhatIfUnit
		recorded bool
		of       func(*world) float64
	}{
		{"Mean wait", reports.WhatIfSeconds, true, func(w *world) float64 { return w.all.MeanWait() }},
		{"95% started within", reports.WhatIfSeconds, true, func(w *world) float64 { return float64(w.all.WaitPercentile(95)) }},
		{"Bounded slowdown", reports.WhatIfRatio, true, func(w *world) float64 { return w.all.Slowdown() }},
		{"Utilisation", reports.WhatIfFraction, false, func(w *world) float64 { return w.load.Share(w.load.Busy) }},
		{"Cores stranded by memory", reports.WhatIfFraction, false, func(w *world) float64 { return w.load.Share(w.load.Stranded) }},
		{"Nodes per job", reports.WhatIfRatio, true, func(w *world) float64 { return w.all.NodesPerJob() }},
		{"Preemptions", reports.WhatIfCount, true, func(w *world) float64 { return float64(w.all.Preemptions) }},
		{"Jobs that cannot run", reports.WhatIfCount, true, func(w *world) float64 { return float64(w.all.Refused) }},
	} {
		figures := c.figures(m.of)
		if !m.recorded {
			figures.Recorded = nil
		}
		measures = append(measures, reports.WhatIfMeasure{Name: m.name, Unit: m.unit, WhatIfFigures: figures})
	}
	return measures
}

func (c comparison) groups() (rows []reports.WhatIfGroup) {
	names := maps.Clone(c.changed.groups)
	maps.Copy(names, c.recorded.groups)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		of := func(w *world) *scheduler.Summary { return cmp.Or(w.groups[name], &scheduler.Summary{}) }
		rows = append(rows, reports.WhatIfGroup{
			Group: name, Jobs: names[name].Jobs,
			MeanWait:    c.figures(func(w *world) float64 { return of(w).MeanWait() }),
			Preemptions: c.figures(func(w *world) float64 { return float64(of(w).Preemptions) }),
		})
	}
	return rows
}

// pools starts from the books' own balances, so that grants, refunds and other clusters' jobs count as they really did.
func (c comparison) pools(policy *pricing.Policy) (rows []reports.WhatIfPool) {
	balances := map[purse]event.Amount{}
	for _, b := range c.balances {
		if c.recorded.counts(b.Quarter) {
			balances[purse{b.Group, b.Pool}] += b.Left()
		}
	}
	purses, worlds := maps.Clone(balances), []*world{c.recorded, c.unchanged, c.changed}
	for _, w := range worlds {
		maps.Copy(purses, w.charged)
		maps.Copy(purses, w.allocated)
	}
	for _, p := range slices.SortedFunc(maps.Keys(purses), func(a, b purse) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.pool, b.pool)) }) {
		if !slices.ContainsFunc(worlds, func(w *world) bool { return w.charged[p] != 0 || w.allocated[p] != 0 }) && balances[p] == 0 {
			continue
		}
		rest := balances[p] - c.recorded.allocated[p] + c.recorded.charged[p]
		rows = append(rows, reports.WhatIfPool{
			Group: p.group, Pool: string(p.pool), Unit: policy.Unit(p.pool),
			Charge:  c.figures(func(w *world) float64 { return w.charged[p].Hours() }),
			Balance: c.figures(func(w *world) float64 { return (rest + w.allocated[p] - w.charged[p]).Hours() }),
		})
	}
	return rows
}

// trust says how far the simulation of the unchanged site is from history, and what it could not know.
func (c comparison) trust(gaps scheduler.Gaps) []string {
	drift := scheduler.CompareStarts(c.recorded.outcomes, c.unchanged.outcomes)
	var total, apart event.Amount
	for p, charged := range c.recorded.charged {
		total, apart = total+charged, apart+max(0, charged-c.unchanged.charged[p])
	}
	for p, charged := range c.unchanged.charged {
		apart += max(0, charged-c.recorded.charged[p])
	}
	length := simulation.Length
	notes := []string{
		fmt.Sprintf("Simulated as it is, half of the jobs start within %s of their recorded start, and nine in ten within %s. "+
			"The mean wait is %s against a recorded %s, and the groups' charges differ by %s in all. An effect smaller than these gaps may be noise.",
			length(float64(drift.Median)), length(float64(drift.P90)), length(c.unchanged.all.MeanWait()), length(c.recorded.all.MeanWait()),
			simulation.Percent(float64(apart)/float64(max(1, total)))),
		"sacct does not record --nodelist, --exclude, --switches, --contiguous or --nice, nor how CPUs were grouped in tasks. " +
			"A job keeps its number of nodes unless it got more than it asked for. Dependencies and holds show only as the time at which a job became eligible.",
		"Limits of associations and QOS, reservations and licences are not simulated, and fair share starts from no usage. " +
			"Users submit the same jobs whatever the change, and each runs as long on any node.",
	}
	for _, gap := range []struct {
		jobs int
		what string
	}{
		{gaps.NeverStarted, "Never started, and left out"},
		{gaps.CutShort, "Preempted, lost with a node or still running, and so run only as long as they were seen to"},
		{gaps.NoLimit, "Without a recorded time limit, and so given their partition's default or longest"},
		{gaps.NoRequest, "Without ReqTRES, and so taken to have asked for all that they got"},
		{gaps.Reserved, "In a reservation, and now queued like any other"},
		{gaps.Suspended, "Suspended, and now run without a break"},
	} {
		if gap.jobs > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s.", gap.what, words.Count(gap.jobs, "job")))
		}
	}
	if len(c.associations()) == 0 {
		notes = append(notes, "The books have no account tree, so every account and user has one share. "+
			"Load `sacctmgr -P show assoc format=Cluster,Account,User,ParentName,Share` for the real ones.")
	}
	if len(c.Outages) == 0 {
		notes = append(notes, "The books have no outages, so every node is always up. Load `sacctmgr -P show event` for the real ones.")
	}
	for _, warning := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.unchanged.warnings, c.changed.warnings)))) {
		notes = append(notes, "Note: "+warning+".")
	}
	return notes
}
