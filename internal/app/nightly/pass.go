// Package nightly does all that is due for a site, once or on a schedule. Every stage can be repeated without harm,
// so whatever one pass fails to do, the next does.
package nightly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corehours/internal/app/books"
	"corehours/internal/app/collect"
	"corehours/internal/app/deliver"
	"corehours/internal/app/guard"
	"corehours/internal/app/health"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/internal/slurm"
	"corehours/internal/wholefile"
	"corehours/ledger"
	"corehours/ledger/records"
	"corehours/ledger/store"
)

// Job is the nightly job of one site.
type Job struct {
	Site  *site.Site
	Now   func() time.Time
	Since calendar.Time // ask Slurm for everything from then; zero to resume
	Wait  time.Duration // for another pass or writer
	Exec  slurm.Exec    // nil for the system's

	Warn func(string) // is told of each warning once, not every night
	Tell func(string) // is told of progress
}

// Result is what a pass leaves for staff, beside its failures.
type Result struct {
	SetAside int // rows that this pass added to the rejects
}

type pass struct {
	Job
	Result
	cal     calendar.Calendar
	began   time.Time
	writer  books.Writer
	archive *collect.Archive

	ledger   *ledger.Ledger // nil once published
	earlier  []records.Pass
	origin   deliver.Origin
	record   records.Pass
	closed   []calendar.Quarter // by this pass
	failures []string
	warnings warnings
}

// Run makes one pass. Its error names every cause, one a line; the other stages were still done.
func (j Job) Run(ctx context.Context) (_ Result, err error) {
	p := &pass{Job: j, cal: j.Site.Policy.Calendar}
	p.writer = books.Writer{Site: j.Site, Wait: j.Wait, Warn: p.warn, Collecting: true}
	unlock, err := p.lock(ctx)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	p.began = j.Now()
	p.fail(p.stages(ctx))
	p.fail(p.writeMetrics(context.WithoutCancel(ctx)))
	if len(p.failures) > 0 {
		return p.Result, errors.New(strings.Join(p.failures, "\n"))
	}
	return p.Result, nil
}

func (p *pass) stages(ctx context.Context) (err error) {
	// Whatever happens, a panic included, what was committed is published and the ledger is free for the next pass.
	defer func() { err = errors.Join(err, p.publish(ctx)) }()
	if err := p.begin(ctx); err != nil {
		return err
	}
	for _, stage := range []func(context.Context) error{
		p.collect, // and load and price, a window at a time
		p.close,
		p.invoice,
		p.backUp,
		p.publish,
		p.report,
		p.send,
		p.prune,
	} {
		if p.fail(stage(ctx)); ctx.Err() != nil {
			p.fail(fmt.Errorf("the pass was stopped (%w); the next goes on from here", context.Cause(ctx)))
			break
		}
	}
	return p.finish(context.WithoutCancel(ctx))
}

// fail records an error, if there is one.
func (p *pass) fail(err error) {
	if err != nil {
		p.failures = append(p.failures, err.Error())
	}
}

func (p *pass) private(name string) string { return store.Files(p.Site.Dir).In(name) }

// lock keeps passes apart. The ledger's own lock cannot, as a pass gives that up to publish.
func (p *pass) lock(ctx context.Context) (unlock func() error, err error) {
	lock := wholefile.Lock{Path: p.private("nightly.lock"), Wait: p.Wait, Waiting: func(string) {
		p.Tell(fmt.Sprintf("Another pass is running; waiting up to %s.", p.Wait))
	}}
	unlock, err = lock.Take(ctx)
	if _, busy := errors.AsType[*wholefile.BusyError](err); busy {
		return nil, fmt.Errorf("another pass of the nightly job is still running after a wait of %s, so this one did nothing", p.Wait)
	}
	return unlock, err
}

// open waits for another writer quietly: that is no news if it ends well.
func (p *pass) open(ctx context.Context) (err error) {
	opts := p.writer.Options()
	opts.AlsoWritten = []string{p.Site.Nightly.Statements, p.Site.Nightly.Backups}
	opts.Waiting = func(holder string) { p.Tell("Waiting for " + holder + ".") }
	p.ledger, err = ledger.Open(ctx, opts)
	return err
}

// change makes one transaction. All those of a pass bear the time at which it began.
func (p *pass) change(ctx context.Context, work func(*books.Session) error) error {
	_, err := p.writer.Change(ctx, p.ledger, p.stamp(), work)
	return err
}

func (p *pass) stamp() ledger.Change {
	return ledger.Change{Time: p.began, Command: "nightly", Reason: fmt.Sprint("pass ", p.record.Number)}
}

// begin records the pass as unfinished. Like any change, that also brings prices in line with the site file.
func (p *pass) begin(ctx context.Context) (err error) {
	if err := p.open(ctx); err != nil {
		return err
	}
	if p.earlier, err = records.Passes(ctx, p.ledger.DB); err != nil {
		return err
	}
	p.record = records.Pass{Number: int64(len(p.earlier)) + 1, Started: calendar.At(p.began)}
	p.warnings = newWarnings(p.earlier, p.record.Started)
	p.archive = &collect.Archive{Dir: p.private("exports"), Began: p.began.In(p.cal.Zone), Pass: p.record.Number}
	return p.change(ctx, func(s *books.Session) error {
		if err := p.recall(ctx, s); err != nil {
			return err
		}
		return records.AddPass(ctx, s.DB, s.Batch(), p.record)
	})
}

func (p *pass) collect(ctx context.Context) error {
	before, err := records.Rejects(ctx, p.ledger.DB)
	sweeps, errSweeps := p.sweeps(ctx)
	if err = errors.Join(err, errSweeps); err != nil {
		return err
	}
	c := collect.Collector{
		Writer: p.writer, Ledger: p.ledger, Change: p.stamp(), Archive: p.archive, Exec: p.Exec,
		Since: p.Since, Sweeps: sweeps, Tell: p.Tell,
	}
	for _, cluster := range p.Site.Clusters {
		if collect.Method(cluster) == "" || ctx.Err() != nil {
			continue
		}
		first, last := health.History(p.earlier, cluster.Name, p.record.Started)
		got := c.Cluster(ctx, cluster, first, last.Fresh)
		p.record.Collections = append(p.record.Collections, got)
		for line := range strings.Lines(got.Failure) {
			p.fail(fmt.Errorf("cluster %s: %s", cluster.Name, strings.TrimSpace(line)))
		}
		if since := max(first, got.Fresh); got.Method != collect.FromSlurm && health.Stale(p.Site, since, p.record.Started) {
			p.fail(fmt.Errorf("cluster %s: nothing new has come into %s since %s; check what fills it, or raise stale_days under [nightly]",
				cluster.Name, cmp.Or(cluster.Inbox, cluster.JobLog), since.In(p.cal.Zone).Format(time.DateOnly)))
		}
	}
	// A change with nothing in it, to hear what is still missing now that every inventory is in.
	p.writer.Collecting = false
	p.fail(p.change(context.WithoutCancel(ctx), func(*books.Session) error { return nil }))
	after, err := records.Rejects(context.WithoutCancel(ctx), p.ledger.DB)
	p.SetAside = len(slices.DeleteFunc(after, func(r records.Reject) bool { return len(before) > 0 && r.ID <= before[len(before)-1].ID }))
	return err
}

func (p *pass) publish(context.Context) error {
	if p.ledger == nil {
		return nil
	}
	defer func() { p.ledger = nil }()
	return p.ledger.Close()
}

func (p *pass) prune(context.Context) error { return p.archive.Prune(p.Site.Nightly.KeepDays) }

// finish records how the pass went.
func (p *pass) finish(ctx context.Context) error {
	if p.ledger == nil {
		if err := p.open(ctx); err != nil {
			return fmt.Errorf("the pass could not be recorded: %w", err)
		}
	}
	p.record.Finished = calendar.At(p.Now())
	p.record.Closed = strings.Trim(fmt.Sprint(p.closed), "[]")
	p.record.Failures, p.record.Warnings = strings.Join(p.failures, "\n"), strings.Join(p.warnings.given, "\n")
	return p.change(ctx, func(s *books.Session) error { return records.AddPass(ctx, s.DB, s.Batch(), p.record) })
}

func (p *pass) writeMetrics(ctx context.Context) error {
	path := p.Site.Nightly.PrometheusFile
	if path == "" {
		return nil
	}
	if err := guard.Output(p.Site.Path, path); err != nil {
		return fmt.Errorf("the prometheus_file: %w", err)
	}
	// Monitoring must hear of a pass that could not even record its failure.
	report, err := health.Check(ctx, p.Site, p.Now())
	if err != nil || len(p.failures) > 0 && len(report.Problems) == 0 {
		report.Problems = append(report.Problems, "the last pass failed")
	}
	if err := report.WriteFile(path); err != nil {
		return fmt.Errorf("cannot write the prometheus_file: %w", err)
	}
	return nil
}
