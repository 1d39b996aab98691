package main

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/ask"
	"corehours/internal/app/books"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/store"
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
	flags := addWriteFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("hours", "percent")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var portion ledger.Portion
		var err error
		if cmd.Flags().Changed("hours") {
			portion.Amount, err = positiveHours(*hours)
		} else if cmd.Flags().Changed("percent") {
			portion.Millionths, err = parsePercent(*percent)
		}
		if err = errors.Join(err, flags.needReason()); err != nil {
			return usageError(err)
		}
		s, err := a.site()
		if err != nil {
			return err
		}
		var done string
		_, err = a.update(cmd, s, flags, func(session *books.Session) error {
			runs, err := which.find(cmd.Context(), session.DB, s.Policy.Calendar, args[0])
			if err != nil {
				return err
			} else if !*all && !ask.OneJob(runs) {
				return fmt.Errorf("%s means several jobs; say which, or add --all for all of them:\n%s", args[0], ask.ListRuns(runs, s.Policy.Calendar))
			}
			ids := make([]store.RunID, len(runs))
			for i, r := range runs {
				ids[i] = r.ID
			}
			amount, err := session.Refund(cmd.Context(), ids, portion)
			if err != nil {
				return fmt.Errorf("job %s: %w; `corehours explain %[1]s` shows its entries", args[0], err)
			}
			done = fmt.Sprintf("Refunded %s of the charge for job %s (%s).", words.Short(amount.Hours()), args[0], words.Count(len(runs), "run"))
			return nil
		})
		if err == nil && !flags.dryRun {
			fmt.Fprintln(a.stdout, output.Text(done))
		}
		return err
	}
	return cmd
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
