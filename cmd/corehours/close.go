package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/internal/calendar"
)

func closeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "close QUARTER[..LAST]",
		GroupID: groupBooks,
		Short:   "Close a quarter, so that its balances and statements never change",
		Long: `Refuses while records may be missing, rows are set aside, doubts stand, nodes are of unknown size, or an
earlier open quarter has something to carry over. --force overrides these, but never closes a quarter that
is not over. Closing cannot be undone: later differences go to the next open quarter, as corrections.`,
		Example: "  corehours close 2026Q1 --dry-run\n  corehours close 2026Q1\n  corehours close 2023Q1..2025Q4",
		Args:    cobra.RangeArgs(1, 2),
	}
	force := cmd.Flags().Bool("force", false, "close it whatever stands against that; the books record what did")
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, args []string) error {
		first, last, err := calendar.ParseQuarters(strings.Join(args, ".."))
		if err != nil {
			return usageError(err)
		}
		return c.Close(ctx, first, last, *force)
	})
}
