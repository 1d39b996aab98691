package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/ledger"
)

func chargeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "charge [GROUP AMOUNT]",
		GroupID: groupBooks,
		Short:   "Post use that is no job, such as storage",
		Long: `The amount is in the pool's unit, and has the price and the cost centres of its date.

--file takes a spreadsheet, CSV or xlsx, with the columns group, amount, pool, date and reason.
The last three can be given as flags instead. A row that was charged before is not charged again.`,
		Example: `  corehours charge jones 2.5 --pool storage --date 2026-01-31 --reason "project space"
  corehours charge --file storage-january.csv`,
		Args: cobra.MaximumNArgs(2),
	}
	pool := cmd.Flags().String("pool", "", "the `POOL`")
	date := cmd.Flags().String("date", "", "the `DATE` of use (default: today)")
	file := cmd.Flags().String("file", "", "a `FILE` with many charges")
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, args []string) (err error) {
		use := ledger.OtherUse{Reason: strings.TrimSpace(c.Change.Reason)}
		if *date != "" {
			if use.Time, err = site.ParseTime(*date, c.Site.Policy.Calendar); err != nil {
				return usageError(err)
			}
		}
		if *pool != "" {
			if use.Pool, err = c.Site.Pool(*pool); err != nil {
				return usageError(err)
			}
		}
		switch {
		case *file != "" && len(args) == 0:
			return c.ChargeFile(ctx, *file, use)
		case *file != "" || len(args) < 2:
			return usageError(errors.New("give either a group and an amount, or --file"))
		case use.Pool == "" || use.Reason == "":
			return usageError(errors.New(`say what this is for, with --pool POOL and --reason "TEXT"`))
		}
		use.Group = args[0]
		use.Time = cmp.Or(use.Time, calendar.At(a.now()))
		use.Amount, err = positiveHours(args[1])
		if err = errors.Join(err, c.CheckDayOfUse(use.Time)); err != nil {
			return usageError(err)
		}
		return c.Charge(ctx, use)
	})
}
