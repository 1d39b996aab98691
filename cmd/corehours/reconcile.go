package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/collect"
	"corehours/internal/app/reconcile"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/slurm"
	"corehours/internal/words"
	"corehours/ledger/store"
)

// reconciler holds what both ways of reconciling need.
type reconciler struct {
	*app
	site    *site.Site
	snap    *store.Snapshot
	cluster string // as staff named it; may be empty
}

func reconcileCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "reconcile [FILE...]",
		GroupID: groupBooks,
		Short:   "Show why the charges differ from sreport",
		Long: `Bridges sreport's CPU time to the charge of each account: idle reservations, resizes, suspensions over
the period's edge, threads against cores, the memory premium, rules, and whatever is left unexplained.
It exits with 1 if anything is.

Without files it asks Slurm. Else give the output of "sreport cluster AccountUtilizationByUser", and with
it any listing of reservations (from sacctmgr, sreport or scontrol), of associations, or of the period's
jobs from "sacct --truncate". A file is known by its content; - is standard input.`,
		Example: `  corehours reconcile --quarter 2026Q1
  sreport -P -t seconds cluster AccountUtilizationByUser start=2026-01-01 end=2026-04-01 > sreport.txt
  sacctmgr -P show reservation start=2026-01-01 > reservations.txt
  corehours reconcile sreport.txt reservations.txt`,
	}
	r := &reconciler{app: a}
	cmd.Flags().StringVar(&r.cluster, "cluster", "", "the cluster, by its `NAME` in the site file (default: all, or the report's)")
	quarter := quarterFlag(cmd, "the quarter to ask Slurm about (default: the current one, so far)")
	from := cmd.Flags().String("from", "", "ask Slurm about the time from this `DATE` instead")
	until := cmd.Flags().String("until", "", "the first `DATE` to leave out")
	format := formatFlag(cmd, "table", "csv")
	cmd.MarkFlagsMutuallyExclusive("quarter", "from")
	cmd.RunE = func(cmd *cobra.Command, files []string) (err error) {
		if len(files) > 0 && (*quarter != 0 || *from+*until != "") {
			return usageError(errors.New("a report in a file names its own period; leave out --quarter, --from and --until"))
		}
		if r.site, err = a.site(); err != nil {
			return err
		}
		span, err := r.period(*quarter, *from, *until)
		if err != nil {
			return usageError(err)
		}
		if r.snap, err = a.snapshot(cmd.Context()); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r.snap.Close()) }()
		var bridges []reconcile.Bridge
		if len(files) > 0 {
			bridges, err = r.fromFiles(cmd.Context(), files)
		} else {
			bridges, err = r.fromSlurm(cmd.Context(), span)
		}
		return errors.Join(r.show(bridges, *format), err)
	}
	return cmd
}

func (r *reconciler) period(q calendar.Quarter, from, until string) (span calendar.Span, err error) {
	if _, err := r.site.Cluster(r.cluster); err != nil && r.cluster != "" {
		return span, err
	}
	cal := r.site.Policy.Calendar
	span = cal.Span(cmp.Or(q, cal.Quarter(calendar.At(r.now()))))
	if from != "" {
		span.Until = calendar.Forever
		span.From, err = site.ParseTime(from, cal)
	}
	if until != "" && err == nil {
		span.Until, err = site.ParseTime(until, cal)
	}
	if err == nil && span.Length() == 0 {
		err = errors.New("the period is empty; give a --from that is before --until")
	}
	return span, err
}

func (r *reconciler) fromFiles(ctx context.Context, files []string) (bridges []reconcile.Bridge, err error) {
	var evidence reconcile.Evidence
	for _, name := range files {
		if err := r.addFile(&evidence, name); err != nil {
			return nil, err
		}
	}
	if len(evidence.Reports) == 0 {
		return nil, errors.New("none of the files is the output of `sreport cluster AccountUtilizationByUser`")
	}
	var named []string
	for _, report := range evidence.Reports {
		named = append(named, strings.ToLower(report.Cluster))
	}
	for n, name := range named {
		// --cluster picks among several, or gives the only one the site's name for it.
		if r.cluster != "" && len(slices.Compact(slices.Clone(named))) > 1 && name != strings.ToLower(r.cluster) {
			continue
		}
		cluster, err := r.site.Cluster(cmp.Or(r.cluster, name))
		if err != nil {
			return bridges, fmt.Errorf("%w; say which is meant with --cluster NAME", err)
		}
		bridge, err := reconcile.Build(ctx, r.snap, cluster.Name, evidence, n)
		if err != nil {
			return bridges, err
		}
		bridges = append(bridges, bridge)
	}
	if len(bridges) == 0 {
		return nil, fmt.Errorf("the report has no rows of cluster %s", r.cluster)
	}
	return bridges, nil
}

func (r *reconciler) addFile(evidence *reconcile.Evidence, name string) error {
	if name == "-" {
		return evidence.Add("standard input", r.stdin, r.snap.Calendar.Zone)
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return evidence.Add(name, f, r.snap.Calendar.Zone)
}

func (r *reconciler) fromSlurm(ctx context.Context, span calendar.Span) (bridges []reconcile.Bridge, err error) {
	var failures []error
	for _, c := range r.site.Clusters {
		if r.cluster != "" && !strings.EqualFold(r.cluster, c.Name) || r.cluster == "" && collect.Method(c) != collect.FromSlurm {
			continue
		}
		if bridge, err := r.ask(ctx, c, span); err != nil {
			failures = append(failures, fmt.Errorf("cluster %s: %w", c.Name, err))
		} else {
			bridges = append(bridges, bridge)
		}
	}
	if len(bridges)+len(failures) == 0 {
		return nil, errors.New("no cluster is collected from Slurm; give sreport's output as a file, or name a cluster with --cluster")
	}
	return bridges, errors.Join(failures...)
}

// ask reconciles the whole hours of a span that the books reach, since sreport knows no smaller part.
func (r *reconciler) ask(ctx context.Context, c site.Cluster, span calendar.Span) (reconcile.Bridge, error) {
	reach, err := r.snap.RecordedSpans(ctx)
	if err != nil {
		return reconcile.Bridge{}, err
	}
	var reached calendar.Time
	if i := slices.IndexFunc(reach, func(s store.ClusterSpan) bool { return s.Cluster == c.Name }); i >= 0 {
		reached = reach[i].Until
	}
	span.Until = min(span.Until, reached)
	if span.Until -= calendar.Time(span.Length() % 3600); span.Length() == 0 {
		return reconcile.Bridge{}, fmt.Errorf("the books do not reach an hour past %s; collect or load newer jobs first", span.From.In(r.snap.Calendar.Zone).Format(time.DateTime))
	}
	evidence, err := reconcile.Gather(ctx, slurm.Client{Cluster: c, Timeout: r.site.Nightly.Timeout}, r.snap, span)
	if err != nil {
		return reconcile.Bridge{}, err
	}
	return reconcile.Build(ctx, r.snap, c.Name, evidence, 0)
}

func (r *reconciler) show(bridges []reconcile.Bridge, format string) (err error) {
	unexplained := 0
	for i, b := range bridges {
		if unexplained += b.Unexplained(); format == "csv" {
			for _, note := range b.Notes {
				fmt.Fprintln(r.stderr, output.Text(note))
			}
			continue
		}
		if i > 0 {
			fmt.Fprintln(r.stdout)
		}
		err = errors.Join(err, b.Print(r.stdout))
	}
	if format == "csv" && len(bridges) > 0 {
		err = reconcile.WriteCSV(r.stdout, bridges)
	}
	if err == nil && unexplained > 0 {
		return fmt.Errorf("a difference is left unexplained for %s", words.Count(unexplained, "account"))
	}
	return err
}
