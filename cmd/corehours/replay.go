package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/app/replay"
	"corehours/internal/app/simulation"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/scheduler/cluster"
)

// replayRun is one run of the replay command: its flags, then what it has read.
type replayRun struct {
	*app
	clusterName, from, until, at string
	quarter                      *calendar.Quarter
	byNode                       bool

	slurmConf, withSite, policy string
	releaseEarly                bool
	out, db                     string
	format                      *string

	current *site.Site
	known   site.Cluster
	past    *replay.Past
}

func replayCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replay",
		GroupID: groupScheduler,
		Short:   "Replay a period of the books, as it was or with a change",
		Long: `With no change named, puts the recorded placements through the allocator and reports any that cannot
have been so; --at shows the cluster at a moment, as sinfo would.

With --slurm-conf, --with-site, --policy or --release-early, resubmits the same requests to the site as it is
and to the changed one, and compares each group's wait, charge and balance. The books are never changed.`,
		Example: `  corehours replay --quarter 2026Q1
  corehours replay --at "2026-02-10 09:00" --nodes
  corehours replay --quarter 2026Q1 --slurm-conf shared.conf --out what-if.xlsx`,
		Args: cobra.NoArgs,
	}
	r := &replayRun{app: a, quarter: quarterFlag(cmd, "the quarter to replay (default: the latest that the records mostly cover)")}
	flags := cmd.Flags()
	flags.StringVar(&r.clusterName, "cluster", "", "the cluster, by its `NAME` in the site file")
	flags.StringVar(&r.from, "from", "", "the `DATE` at which the period begins")
	flags.StringVar(&r.until, "until", "", "the `DATE` before which the period ends")
	flags.StringVar(&r.at, "at", "", "show the cluster at this `TIME`")
	flags.BoolVar(&r.byNode, "nodes", false, "with --at, show each node and its jobs")
	flags.StringVar(&r.slurmConf, "slurm-conf", "", "what if this `FILE` were the slurm.conf")
	flags.StringVar(&r.withSite, "with-site", "", "what if this `FILE` were the site file")
	policyFlag(cmd, &r.policy, "(what if it were used instead of slurm.conf's)")
	flags.BoolVar(&r.releaseEarly, "release-early", false, "what if jobs gave back their nodes as these finish")
	flags.StringVar(&r.out, "out", "", "also write the comparison as a workbook with charts, to this `FILE`")
	flags.StringVar(&r.db, "db", "", "keep the changed history as books of its own in this `DIR`")
	r.format = formatFlag(cmd, "table", "json")
	for _, other := range []string{"quarter", "from", "until", "slurm-conf", "with-site", "policy", "release-early"} {
		cmd.MarkFlagsMutuallyExclusive("at", other)
	}
	cmd.MarkFlagsMutuallyExclusive("quarter", "from")
	cmd.MarkFlagsMutuallyExclusive("quarter", "until")
	markOutputs(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return r.replay(cmd.Context()) }
	return cmd
}

func (r *replayRun) replay(ctx context.Context) error {
	whatIf := r.slurmConf+r.withSite+r.policy != "" || r.releaseEarly
	switch {
	case r.byNode && r.at == "":
		return usageError(errors.New("--nodes needs a moment; give it with --at"))
	case !whatIf && (r.out+r.db != "" || *r.format != "table"):
		return usageError(errors.New("--out, --db and --format are for a what-if; name a change with --slurm-conf, --with-site, --policy or --release-early"))
	case r.out != "" && !strings.EqualFold(filepath.Ext(r.out), ".xlsx"):
		return usageError(errors.New("--out names a workbook, so it must end in .xlsx"))
	}
	switch err := r.load(ctx); {
	case err != nil:
		return err
	case whatIf:
		return r.whatIf(ctx)
	case r.at == "":
		return r.past.PrintAudit(r.stdout)
	case r.byNode:
		return r.past.PrintNodes(r.stdout, r.past.Period.From)
	}
	c := &cluster.Cluster{}
	if r.known.SlurmConf != "" {
		var err error
		if c, err = simulation.LoadCluster(r.known.SlurmConf, r.known.Name, r.warn); err != nil {
			return err
		}
	}
	return r.past.PrintPartitions(r.stdout, r.past.Period.From, c.Partitions)
}

func (r *replayRun) load(ctx context.Context) (err error) {
	if r.current, err = r.site(); err != nil {
		return err
	}
	if r.known, err = r.current.Cluster(r.clusterName); err != nil {
		return usageError(fmt.Errorf("%w; say which with --cluster NAME", err))
	}
	snapshot, err := r.snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	period, err := r.period(snapshot.Calendar)
	if err != nil {
		return usageError(err)
	}
	// The balances that a what-if starts from were posted under the site file of that time.
	if r.current, err = books.Posted(ctx, snapshot.DB, r.sitePath); err != nil {
		return err
	}
	r.past, err = replay.Load(ctx, snapshot, r.known.Name, period)
	return err
}

// period is empty if no flag gives one.
func (r *replayRun) period(cal calendar.Calendar) (span calendar.Span, err error) {
	parse := func(flag, text string, unset calendar.Time) calendar.Time {
		if text == "" {
			return unset
		}
		t, parseErr := site.ParseTime(text, cal)
		if parseErr != nil {
			err = fmt.Errorf("--%s: %w", flag, parseErr)
		}
		return t
	}
	switch {
	case *r.quarter != 0:
		span = cal.Span(*r.quarter)
	case r.at != "":
		span.From = parse("at", r.at, 0)
		span.Until = span.From + 1
	case r.from+r.until != "":
		if span = (calendar.Span{From: parse("from", r.from, 0), Until: parse("until", r.until, calendar.Forever)}); err == nil && span.Length() == 0 {
			err = errors.New("--until must come after --from")
		}
	}
	return span, err
}
