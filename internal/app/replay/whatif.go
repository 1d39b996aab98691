package replay

import (
	"context"
	"errors"
	"io"
	"slices"

	"corehours/ingest/inventory"
	"corehours/internal/app/simulation"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/pricing"
	"corehours/reports"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// Scenario is a site and its cluster, as they are or as they might be.
type Scenario struct {
	Site    *site.Site
	Cluster *cluster.Cluster
	Policy  scheduler.Policy

	ReleaseEarly bool              // jobs give back their nodes as these finish
	Books        *simulation.Books // where to keep the simulated history, if anywhere
}

// Question is a what-if.
type Question struct {
	Unchanged, Changed Scenario
	Changes            []string // in words
	Progress           io.Writer
	Warn               func([]string)
}

// world is history, or one simulation of it, added up.
type world struct {
	pricer   *pricing.Pricer
	quarters event.Period
	bill     event.Bill

	outcomes  []scheduler.Outcome
	load      scheduler.Load
	all       scheduler.Summary
	groups    map[string]*scheduler.Summary
	charged   map[purse]event.Amount
	allocated map[purse]event.Amount
	shrunk    int
	warnings  []string
}

// purse is where a balance is kept.
type purse struct {
	group string
	pool  event.Pool
}

// Answer resubmits the period's jobs to both scenarios, and compares them.
func (p *Past) Answer(ctx context.Context, q Question) (reports.WhatIf, error) {
	history := scheduler.Resubmit(q.Unchanged.Cluster, p.Runs)
	recorded, err := p.newWorld(q.Unchanged.Site, p.Nodes)
	if err != nil {
		return reports.WhatIf{}, err
	}
	for i := range p.Runs {
		recorded.charge(&p.Runs[i])
	}
	if p.serve(recorded, history.Jobs, history.Outcomes); recorded.all.Jobs == 0 {
		return reports.WhatIf{}, errors.New("no job that was submitted from " + p.describePeriod() + " ever started")
	}
	unchanged, err := p.simulate(ctx, q.Unchanged, history, q.Progress, "as it is")
	if err != nil {
		return reports.WhatIf{}, err
	}
	changed, err := p.simulate(ctx, q.Changed, history, q.Progress, "with the change")
	if err != nil {
		return reports.WhatIf{}, err
	}
	q.Warn(prefixed("as it is, ", simulation.Refusals(history.Jobs, unchanged.outcomes)))
	q.Warn(prefixed("with the change, ", simulation.Refusals(history.Jobs, changed.outcomes)))

	c := comparison{p, recorded, unchanged, changed}
	answer := reports.WhatIf{
		Cluster: p.Cluster, Period: p.describePeriod(), Quarters: p.describeQuarters(), Jobs: recorded.all.Jobs, Changes: q.Changes,
		Overall: c.overall(), Groups: c.groups(), Pools: c.pools(&q.Changed.Site.Policy), Trust: c.trust(history.Gaps),
	}
	if q.Changed.ReleaseEarly {
		answer.Trust = append(answer.Trust, "sacct does not say when a node finished. For the "+words.Count(changed.shrunk, "job")+
			" on several nodes that left much CPU time unused, all of that is put down to finished nodes, so the gain is the most there could be.")
	}
	return answer, nil
}

func prefixed(prefix string, lines []string) []string {
	for i := range lines {
		lines[i] = prefix + lines[i]
	}
	return lines
}

// newWorld prices by a site file, with the given nodes in place of the cluster's own.
func (p *Past) newWorld(s *site.Site, nodes []event.Node) (w *world, err error) {
	facts := p.facts
	facts.Nodes = append(slices.DeleteFunc(slices.Clone(facts.Nodes), func(n event.Node) bool { return n.Cluster == p.Cluster }), nodes...)
	w = &world{groups: map[string]*scheduler.Summary{}, charged: map[purse]event.Amount{}, allocated: map[purse]event.Amount{}}
	if w.pricer, err = pricing.New(&s.Policy, facts); err != nil {
		return nil, err
	}
	w.quarters.First, w.quarters.Last = p.quarters()
	for _, a := range w.pricer.Allot(w.quarters).Allotments {
		if w.counts(a.Quarter) {
			w.allocated[purse{a.Group, a.Pool}] += a.Amount
		}
	}
	return w, nil
}

func (w *world) counts(q calendar.Quarter) bool { return w.quarters.First <= q && q <= w.quarters.Last }

func (w *world) charge(run *event.Run) {
	w.pricer.Price(run, &w.bill)
	for i := range w.bill.Charges {
		if c := &w.bill.Charges[i]; w.counts(c.Quarter) {
			w.charged[purse{c.Group, c.Pool}] += c.Amount
		}
	}
}

// serve adds up the service that the period's jobs had. Those from before it only fill the cluster, as they did then.
func (p *Past) serve(w *world, jobs []cluster.Submission, outcomes []scheduler.Outcome) {
	w.outcomes = outcomes
	for i := range outcomes {
		if o := &outcomes[i]; p.Period.Holds(o.Submit) {
			group := w.pricer.Group(p.Cluster, jobs[i].Account, jobs[i].User, o.Submit)
			if w.groups[group] == nil {
				w.groups[group] = &scheduler.Summary{}
			}
			w.groups[group].Add(o)
			w.all.Add(o)
		}
	}
}

func (p *Past) simulate(ctx context.Context, s Scenario, history *scheduler.History, progress io.Writer, label string) (*world, error) {
	w, err := p.newWorld(s.Site, inventory.Nodes(s.Cluster))
	if err != nil {
		return nil, err
	}
	jobs := history.Jobs
	if s.ReleaseEarly {
		jobs, w.shrunk = history.ReleaseFinishedNodes()
	}
	sim := scheduler.Simulation{Cluster: s.Cluster, Policy: s.Policy, Outages: p.Outages, Associations: p.associations(), Window: p.Period}
	run := func(books event.Sink) error {
		sim.Events = simulation.Both(func(e event.Event) error {
			if run, ok := e.(*event.Run); ok {
				w.charge(run)
			}
			return nil
		}, books)
		result, err := simulation.Run(ctx, sim, jobs, progress, label)
		if err == nil {
			w.load, w.warnings = result.Load, result.Warnings
			p.serve(w, jobs, result.Outcomes)
		}
		return err
	}
	if s.Books != nil {
		return w, s.Books.Write(ctx, sim, run)
	}
	return w, run(nil)
}

func (p *Past) associations() []event.Association {
	return slices.DeleteFunc(slices.Clone(p.facts.Accounts), func(a event.Association) bool { return a.Cluster != p.Cluster })
}

func (p *Past) describeQuarters() string {
	first, last := p.quarters()
	if first == last {
		return first.String()
	}
	return first.String() + " to " + last.String()
}
