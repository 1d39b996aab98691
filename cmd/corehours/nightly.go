package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/collect"
	"corehours/internal/app/nightly"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
)

func nightlyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "nightly",
		GroupID: groupStart,
		Short:   "Collect from Slurm, then do all that is due",
		Long: `Collects each cluster's jobs, nodes, node events and accounts, from Slurm or from its inbox folder;
loads, prices and publishes them; and refreshes the draft statements. As far as [nightly] in the site
file allows, it also closes a quarter once its grace days have passed, and sends statements and notices.

It resumes where it left off, so a missed night loses nothing; the first pass takes the current quarter.
Away from a terminal, a good pass prints nothing. If part of a pass fails, the rest is still done, and
it exits with 1.`,
		Example: `  corehours nightly
  corehours nightly --since 2024-01-01
  corehours nightly --daemon
  30 3 * * *  corehours --site /var/lib/corehours/corehours.toml nightly    (in a crontab)`,
		Args: cobra.NoArgs,
	}
	job := nightly.Job{Now: a.now, Warn: a.warn, Tell: func(string) {}}
	since := cmd.Flags().String("since", "", "ask Slurm for everything from this `DATE` on, even what was collected before")
	daemon := cmd.Flags().Bool("daemon", false, "make a pass now, then stay and make one on the schedule")
	schedule := cmd.Flags().String("schedule", "", "the daemon's `SCHEDULE`, as in a crontab (default: the site file's)")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "tell of progress even away from a terminal")
	addWaitFlag(cmd, &job.Wait)
	cmd.MarkFlagsMutuallyExclusive("since", "daemon")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if cmd.Flags().Changed("schedule") && !*daemon {
			return usageError(errors.New("--schedule needs --daemon"))
		}
		if job.Site, err = a.site(); err != nil {
			return err
		}
		if *verbose || output.IsTerminal(a.stderr) {
			job.Tell = func(message string) { fmt.Fprintln(a.stderr, output.Lines(message)) }
		}
		if job.Since, err = a.parseSince(job.Site, *since); err != nil {
			return usageError(fmt.Errorf("--since: %w", err))
		}
		ctx := a.signals.stopGently(cmd.Context())
		if !*daemon {
			return runPass(ctx, job)
		}
		var fixed *site.Schedule
		if cmd.Flags().Changed("schedule") {
			parsed, err := site.ParseSchedule(*schedule)
			if fixed = &parsed; err != nil {
				return usageError(err)
			}
		}
		a.runDaemon(ctx, job, fixed)
		return nil
	}
	return cmd
}

func (a *app) parseSince(s *site.Site, text string) (calendar.Time, error) {
	if text == "" {
		return 0, nil
	}
	since, err := site.ParseTime(text, s.Policy.Calendar)
	if q, notAQuarter := calendar.ParseQuarter(text); notAQuarter == nil {
		since, err = s.Policy.Calendar.Span(q).From, nil
	}
	switch {
	case err != nil:
	case since >= calendar.At(a.now()):
		err = fmt.Errorf("%s has not come yet", text)
	case since.In(time.UTC).Year() < 2000:
		err = fmt.Errorf("%s is before any Slurm kept records", text)
	case !slices.ContainsFunc(s.Clusters, func(c site.Cluster) bool { return collect.Method(c) == collect.FromSlurm }):
		err = errors.New("no cluster is collected from Slurm; put older exports into the inbox instead")
	}
	return since, err
}

func runPass(ctx context.Context, job nightly.Job) error {
	result, err := job.Run(ctx)
	if result.SetAside == 0 {
		return err
	}
	setAside := fmt.Errorf("%s set aside, and the others loaded; `corehours rejects` lists them", words.Count(result.SetAside, "row"))
	if err != nil {
		return errors.Join(err, setAside)
	}
	return statusError{exitSetAside, setAside}
}

// runDaemon reads the site file anew for each pass. While that has a mistake, passes fail and the last good schedule holds.
func (a *app) runDaemon(ctx context.Context, job nightly.Job, fixed *site.Schedule) {
	nightly.Daemon{
		Now: a.now,
		Log: func(message string) { fmt.Fprintln(a.stderr, output.Lines(message)) },
		Next: func(after time.Time) time.Time {
			return cmp.Or(fixed, &job.Site.Nightly.Schedule).Next(after.In(job.Site.Policy.Calendar.Zone))
		},
		Pass: func(ctx context.Context) error {
			s, err := a.site()
			if err != nil {
				return err
			}
			job.Site = s
			return runPass(ctx, job)
		},
	}.Run(ctx)
}
