package main

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/internal/site"
	"corehours/ledger"
)

func refundCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "refund JOB",
		GroupID: groupBooks,
		Short:   "Give back a job's charge, whole or in part",
		Long: `Refunds all runs of one job, and never more than its charge. If the charge changes later, the refund
goes with it. A refund for a closed quarter is posted to the next open one.`,
		Example: `  corehours refund 4711 --reason "file system outage"
  corehours refund 4711 --percent 50 --reason "slow node"
  corehours refund 20 --all --reason "the whole array hit a bad licence server"`,
		Args: cobra.ExactArgs(1),
	}
	which := addJobFlags(cmd)
	hours := cmd.Flags().String("hours", "", "refund only this `NUMBER` of core-hours")
	percent := cmd.Flags().String("percent", "", "refund only this `NUMBER` of hundredths of the charge")
	all := cmd.Flags().Bool("all", false, "refund every job that the id means, such as all tasks of an array")
	cmd.MarkFlagsMutuallyExclusive("hours", "percent")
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
