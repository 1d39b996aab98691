package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corehours/ingest/sbatch"
	"corehours/internal/app/quote"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/pricing"
	"corehours/scheduler/cluster"
)

type quoteFlags struct{ slurmConf, cluster, running, down string }

func quoteCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "quote [SCRIPT] [-- SBATCH OPTIONS]",
		GroupID: groupScheduler,
		Short:   "Say where a job would land, why, and what it would cost",
		Long: `Places a job as Slurm would, without asking Slurm, and prices it under the site's rules. The job is a
script's #SBATCH lines, or sbatch's options after --, or both; the options then override the script.
With --account, it shows the group's balance after the job. With --slurm-conf, no site file is needed.

The exit status is 0 whether the job would start, wait or be rejected.`,
		Example: `  corehours quote job.sh
  corehours quote --slurm-conf /etc/slurm/slurm.conf -- --ntasks=1 --mem-per-cpu=1000 --time=2:00:00
  scontrol -d show job | corehours quote --running - --down "$(sinfo -h -t down,drain -o %N)" job.sh`,
	}
	var f quoteFlags
	cmd.Flags().StringVar(&f.slurmConf, "slurm-conf", "", "the cluster's slurm.conf `FILE`, with any topology.conf beside it (default: the site file's)")
	cmd.Flags().StringVar(&f.cluster, "cluster", "", "the site's cluster `NAME`, where it has several")
	cmd.Flags().StringVar(&f.running, "running", "", "a `FILE` with the output of 'scontrol -d show job', or - for standard input (default: an empty cluster)")
	cmd.Flags().StringVar(&f.down, "down", "", "a host `LIST` of nodes that take no jobs")
	format := formatFlag(cmd, "text", "json")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; sbatch's own options go after --", err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := a.quoteRequest(args, cmd.ArgsLenAtDash(), f.running)
		if err != nil {
			return err
		}
		desk, err := a.quoteDesk(cmd.Context(), f, cmd.Flags().Changed("site"), request.Account)
		if err != nil {
			return err
		}
		q := desk.Quote(request)
		if *format == "text" {
			return q.Print(a.stdout)
		}
		for _, what := range q.NotModelled {
			a.warn("not modelled: " + what)
		}
		return json.NewEncoder(a.stdout).Encode(q)
	}
	return cmd
}

// quoteRequest reads the script before the two dashes, and the options after them.
func (a *app) quoteRequest(args []string, dashes int, running string) (r cluster.Request, err error) {
	if dashes < 0 {
		dashes = len(args)
	}
	scripts, options := args[:dashes], args[dashes:]
	switch {
	case len(args) == 0 || len(scripts) > 1:
		return r, usageError(errors.New("give one script, or sbatch's options after --, or both"))
	case len(scripts) == 1 && scripts[0] == "-" && running == "-":
		return r, usageError(errors.New("the script and --running cannot both come from standard input"))
	}
	if r, err = sbatch.Parse(options); err != nil && len(scripts) == 0 {
		return r, usageError(err)
	}
	if len(scripts) == 1 {
		err = a.readInput(scripts[0], func(name string, script io.Reader) (err error) {
			r, err = sbatch.ReadScript(name, script, options)
			return err
		})
	}
	r.Account = strings.ToLower(r.Account) // as Slurm records it
	for _, warning := range r.Warnings {
		a.warn(warning)
	}
	return r, err
}

// readInput hands a file, or standard input for -, to a reader.
func (a *app) readInput(path string, read func(name string, r io.Reader) error) error {
	if path == "-" {
		return read("standard input", a.stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(read(path, file), file.Close())
}

func (a *app) quoteDesk(ctx context.Context, f quoteFlags, siteNamed bool, account string) (*quote.Desk, error) {
	s, err := a.site()
	if _, missing := errors.AsType[*site.MissingError](err); missing && !siteNamed {
		if f.slurmConf == "" {
			return nil, usageError(fmt.Errorf("there is no %s here to name the cluster; give --slurm-conf FILE", site.FileName))
		}
		s, err = &site.Site{Policy: pricing.Policy{Calendar: calendar.Calendar{Zone: time.Local}}}, nil
	}
	if err != nil {
		return nil, err
	}
	desk, err := quote.NewDesk(ctx, quote.Setup{
		Site: s, Cluster: f.cluster, SlurmConf: f.slurmConf, WantsBalance: account != "", Now: calendar.At(a.now()), Warn: a.warn,
	})
	if err == nil && f.running != "" {
		err = a.readInput(f.running, func(name string, r io.Reader) error { return desk.HoldRunning(name, r, a.warn) })
	}
	if err == nil && f.down != "" {
		if err = desk.TakeDown(f.down); err != nil {
			err = usageError(fmt.Errorf("--down: %w", err))
		}
	}
	return desk, err
}
