package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/ledger"
)

func invoiceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "invoice --out DIR",
		GroupID: groupBooks,
		Short:   "Issue invoices for a quarter or a month, with a journal for finance",
		Long: `Writes a PDF for each group and cost centre that owes or is owed, and journal.csv.
A closed quarter, or a month that is over, is invoiced once: the same command writes the same files again.
A month bills what is due to its end less what has been invoiced, and the quarter bills the rest.
Anything else gets drafts without numbers.`,
		Example: `  corehours invoice --quarter 2026Q1 --out invoices/2026Q1
  corehours invoice --month 2026-01 --out invoices/2026-01`,
		Args: cobra.NoArgs,
	}
	quarter := quarterFlag(cmd, "the quarter")
	month := cmd.Flags().String("month", "", "the `MONTH`, such as 2026-01")
	out := cmd.Flags().String("out", "", "the `DIR` to write to")
	cmd.MarkFlagsOneRequired("quarter", "month")
	cmd.MarkFlagsMutuallyExclusive("quarter", "month")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	markOutputs(cmd, "out")
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, _ []string) error {
		if *quarter != 0 {
			return c.Invoice(ctx, ledger.BillingPeriod{Quarter: *quarter}, *out)
		}
		first, err := time.Parse("2006-1", *month)
		if err != nil {
			return usageError(fmt.Errorf("%q is not a month; write it like 2026-01", *month))
		}
		cal := c.Site.Policy.Calendar
		end := cal.Midnight(first.Year(), first.Month()+1, 1)
		return c.Invoice(ctx, ledger.BillingPeriod{Quarter: cal.Quarter(end - 1), Month: first.Format("2006-01"), Until: end}, *out)
	})
}
