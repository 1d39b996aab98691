package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"corehours/ingest/sacctwrite"
	"corehours/internal/app/simulation"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// simulateRun is one run of the simulate command: its flags, then what its stages find.
type simulateRun struct {
	*app
	policy, slurmConf, clusterName string
	processors                     int
	with                           []string
	schedule, sacct, db            string
	format                         *string

	charging *site.Site // nil without a site file
	zone     *time.Location
	workload cluster.Workload
	scheduler.Simulation
}

func simulateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "simulate WORKLOAD",
		GroupID: groupScheduler,
		Short:   "Run a workload through the scheduler",
		Long: `Schedules a workload and prints its waits, bounded slowdown and utilisation. WORKLOAD is a trace in the
Standard Workload Format, or a table with the columns submit, run_time and options (sbatch's); - is standard input.

A trace runs on a flat pool of its MaxProcs, and a table on the site's cluster, unless a flag names
another machine. No site file or ledger is needed, and a real ledger is never touched.`,
		Example: `  corehours simulate KTH-SP2.swf.gz --policy easy --schedule waits.csv
  corehours simulate jobs.csv --slurm-conf slurm.conf --db trial && corehours --site trial/corehours.toml balance`,
		Args: cobra.ExactArgs(1),
	}
	r := &simulateRun{app: a, zone: time.UTC}
	policyFlag(cmd, &r.policy, "(default slurm on a cluster, easy on a pool)")
	flags := cmd.Flags()
	flags.StringVar(&r.slurmConf, "slurm-conf", "", "run on the cluster that this `FILE` describes")
	flags.StringVar(&r.clusterName, "cluster", "", "run on the site's cluster of this `NAME`")
	flags.IntVar(&r.processors, "processors", 0, "run on a flat pool of `N` processors")
	flags.StringArrayVar(&r.with, "with", nil, "take outages or the account tree from this `FILE` of sacctmgr's output; may be repeated")
	flags.StringVar(&r.schedule, "schedule", "", "write each job's start and wait to this `CSV` file; - is standard output")
	flags.StringVar(&r.sacct, "sacct", "", "write the history as sacct text to this `FILE`; - is standard output")
	flags.StringVar(&r.db, "db", "", "keep the history as books of its own in this `DIR`, for sql, balance, explain and report")
	r.format = formatFlag(cmd, "table", "json")
	cmd.MarkFlagsMutuallyExclusive("processors", "slurm-conf")
	cmd.MarkFlagsMutuallyExclusive("processors", "cluster")
	markOutputs(cmd, "schedule", "sacct")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := r.checkFlags(cmd, args[0]); err != nil {
			return usageError(err)
		}
		if err := r.prepare(args[0], cmd.Flags().Changed("site")); err != nil {
			return err
		}
		return r.simulate(cmd.Context())
	}
	return cmd
}

func policyFlag(cmd *cobra.Command, policy *string, note string) {
	names := []string{string(scheduler.FCFS), string(scheduler.EASY), string(scheduler.Conservative), string(scheduler.Slurm)}
	cmd.Flags().Var(choice{policy, names}, "policy", "the `POLICY`: fcfs, easy, conservative or slurm "+note)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("policy", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
}

func (r *simulateRun) checkFlags(cmd *cobra.Command, workload string) error {
	if cmd.Flags().Changed("processors") && (r.processors < 1 || r.processors > scheduler.MaxProcessors) {
		return fmt.Errorf("--processors must be from 1 to %d", scheduler.MaxProcessors)
	}
	if r.schedule != "" && r.schedule == r.sacct {
		return errors.New("--schedule and --sacct name the same file")
	}
	for _, read := range append([]string{workload, r.slurmConf, r.sitePath}, r.with...) {
		input, _ := os.Stat(read)
		for _, name := range []string{r.schedule, r.sacct} {
			if info, _ := os.Stat(name); os.SameFile(input, info) {
				return fmt.Errorf("%s is read by this simulation, and would be overwritten; name another file", name)
			}
		}
	}
	return nil
}

func (r *simulateRun) simulate(ctx context.Context) error {
	schedule, err := simulation.Create(r.schedule, r.stdout)
	if err != nil {
		return err
	}
	defer schedule.Discard()
	sacct, err := simulation.Create(r.sacct, r.stdout)
	if err != nil {
		return err
	}
	defer sacct.Discard()
	result, err := r.runInto(ctx, sacct)
	if err == nil && schedule != nil {
		err = simulation.WriteSchedule(schedule, r.workload, result.Outcomes, r.zone)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(schedule.Keep(), sacct.Keep()); err != nil {
		return err
	}
	r.warnOfSome(result.Warnings)
	r.warnOfSome(simulation.Refusals(r.workload.Jobs, result.Outcomes))
	return r.print(simulation.NewReport(r.Simulation, r.workload, result))
}

// runInto runs the simulation, with its events going to the sacct text and the books where those are wanted.
func (r *simulateRun) runInto(ctx context.Context, sacct *simulation.File) (result *scheduler.Result, err error) {
	var text event.Sink
	if sacct != nil {
		if text, err = sacctwrite.NewSink(sacct, r.zone); err != nil {
			return nil, err
		}
	}
	run := func(books event.Sink) (err error) {
		r.Events = simulation.Both(text, books)
		result, err = simulation.Run(ctx, r.Simulation, r.workload.Jobs, r.stderr, "scheduling")
		return err
	}
	if r.db == "" {
		err = run(nil)
	} else {
		change := ledger.Change{Time: r.now(), Command: "simulate"}
		err = simulation.Books{Dir: r.db, Site: r.charging, SlurmConf: r.slurmConf, Change: change, Warn: r.warn}.Write(ctx, r.Simulation, run)
	}
	return result, err
}

func (r *simulateRun) print(report simulation.Report) error {
	to, write := r.stdout, report.Text
	if r.schedule == "-" || r.sacct == "-" {
		to = r.stderr
	}
	if *r.format == "json" {
		write = func(w io.Writer) error { return simulation.JSON(w, report) }
	}
	switch err := write(to); {
	case err != nil:
		return err
	case report.Unreadable > 0:
		return statusError{exitSetAside, fmt.Errorf("%s set aside, and the others scheduled", words.Count(report.Unreadable, "row"))}
	}
	return nil
}

// warnOfSome keeps a long list of warnings from burying the result.
func (a *app) warnOfSome(warnings []string) {
	const shown = 10
	for _, warning := range warnings[:min(shown, len(warnings))] {
		a.warn(output.Text(warning))
	}
	if len(warnings) > shown {
		a.warn(fmt.Sprintf("and %s more like these", words.Number(float64(len(warnings)-shown), 0)))
	}
}
