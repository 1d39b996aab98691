package main

import (
	"github.com/spf13/cobra"

	"corehours/internal/app/ask"
)

func balanceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "balance [GROUP...]",
		GroupID: groupAsk,
		Short:   "Show where groups stand",
		Long:    "Shows balance = allocated - used + adjusted, for each group and pool. A balance may be negative.",
		Example: "  corehours balance\n  corehours balance smith --all\n  corehours balance --quarter 2026Q1 --format csv",
	}
	quarter := quarterFlag(cmd, "the quarter (default: the latest that the records reach)")
	all := cmd.Flags().Bool("all", false, "show every quarter")
	format := formatFlag(cmd, textFormats...)
	cmd.MarkFlagsMutuallyExclusive("quarter", "all")
	cmd.RunE = func(cmd *cobra.Command, groups []string) error {
		snapshot, err := a.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		defer snapshot.Close()
		question := ask.Balance{Groups: groups, Quarter: *quarter, AllQuarters: *all, Format: ask.Format(*format)}
		return question.Answer(cmd.Context(), snapshot, a.stdout)
	}
	return cmd
}
