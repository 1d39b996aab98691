package main

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/internal/calendar"
	"corehours/internal/hostlist"
	"corehours/internal/site"
	"corehours/ledger"
	"corehours/ledger/figures"
)

func refundCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "refund [JOB]",
		GroupID: groupBooks,
		Short:   "Give back the charge of a job, or of all that an outage hit",
		Long: `Refunds all runs of one job, and never more than its charge. If the charge changes later, the refund
goes with it. A refund for a closed quarter is posted to the next open one.

Without a job, refunds every run that fits --nodes, --from, --until and --state. One of them is enough.`,
		Example: `  corehours refund 4711 --reason "file system outage"
  corehours refund 4711 --percent 50 --reason "slow node"
  corehours refund 20 --all --reason "the whole array hit a bad licence server"
  corehours refund --nodes "kp[001-004]" --from 2026-01-10T06:00 --until 2026-01-10T12:00 --reason "bad switch"`,
		Args: cobra.MaximumNArgs(1),
	}
	which := addJobFlags(cmd)
	hours := cmd.Flags().String("hours", "", "refund only this `NUMBER` of core-hours")
	percent := cmd.Flags().String("percent", "", "refund only this `NUMBER` of hundredths of the charge")
	all := cmd.Flags().Bool("all", false, "refund every job that the id means, such as all tasks of an array")
	cmd.MarkFlagsMutuallyExclusive("hours", "percent")
	outage := addOutageFlags(cmd)
	return a.byHand(cmd, func(ctx context.Context, c clerk.Clerk, args []string) (err error) {
		var portion ledger.Portion
		if cmd.Flags().Changed("hours") {
			portion.Amount, err = positiveHours(*hours)
		} else if cmd.Flags().Changed("percent") {
			portion.Millionths, err = parsePercent(*percent)
		}
		if err != nil {
			return usageError(err)
		}
		if outage.given() == (len(args) == 1) {
			return usageError(errors.New("give either a job, or some of --nodes, --from, --until and --state"))
		}
		if outage.given() {
			filter, err := outage.filter(c.Site, which.cluster)
			if err != nil {
				return usageError(err)
			}
			return c.RefundRuns(ctx, filter, portion)
		}
		job, err := which.job(args[0], c.Site.Policy.Calendar)
		if err != nil {
			return err
		}
		return c.RefundJob(ctx, job, portion, *all)
	})
}

func parsePercent(text string) (millionths int64, err error) {
	n, err := site.ParseDecimal(strings.TrimSuffix(text, "%"))
	if err != nil {
		return 0, err
	}
	if n.Mul(n, big.NewRat(10_000, 1)); n.Cmp(big.NewRat(1, 1)) < 0 || n.Cmp(big.NewRat(1_000_000, 1)) > 0 {
		return 0, fmt.Errorf("--percent is above 0 and at most 100, not %s", text)
	}
	return new(big.Int).Quo(n.Num(), n.Denom()).Int64(), nil
}

type outageFlags struct {
	nodes, from, until string
	states             []string
}

func addOutageFlags(cmd *cobra.Command) *outageFlags {
	f := &outageFlags{}
	cmd.Flags().StringVar(&f.nodes, "nodes", "", "the runs that held one of this `LIST` of nodes")
	cmd.Flags().StringVar(&f.from, "from", "", "the runs that held nodes after this `TIME`")
	cmd.Flags().StringVar(&f.until, "until", "", "the runs that held nodes before this `TIME`")
	cmd.Flags().StringSliceVar(&f.states, "state", nil, "the runs that ended in this `STATE`, or in one of a list")
	return f
}

func (f *outageFlags) given() bool { return f.nodes+f.from+f.until != "" || len(f.states) > 0 }

func (f *outageFlags) filter(s *site.Site, cluster string) (filter figures.RunFilter, err error) {
	filter = figures.RunFilter{States: f.states, Span: calendar.Always}
	if cluster != "" {
		known, err := s.Cluster(cluster)
		if err != nil {
			return filter, err
		}
		filter.Cluster = known.Name
	}
	if f.from != "" {
		if filter.Span.From, err = site.ParseTime(f.from, s.Policy.Calendar); err != nil {
			return filter, err
		}
	}
	if f.until != "" {
		if filter.Span.Until, err = site.ParseTime(f.until, s.Policy.Calendar); err != nil {
			return filter, err
		}
	}
	if filter.Span.Length() == 0 {
		return filter, errors.New("--until must be later than --from")
	}
	filter.Nodes, err = hostlist.Expand(f.nodes)
	return filter, err
}
