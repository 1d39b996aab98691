package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"corehours/internal/app/ask"
	"corehours/internal/app/clerk"
)

func rejectsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rejects",
		GroupID: groupAsk,
		Short:   "List the rows that were set aside, and the doubts about records",
		Long: "Each stays listed, and stands against closing its quarter, until better records are loaded or `corehours dismiss` takes it off the list.\n" +
			"--format gives the rows alone; the view doubts has the doubts.",
		Example: "  corehours rejects\n  corehours rejects --format csv   # with each row's whole text",
		Args:    cobra.NoArgs,
	}
	format := formatFlag(cmd, textFormats...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *format != "table" {
			return a.answer(cmd.Context(), "from rejects order by id", *format, "")
		}
		snapshot, err := a.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		defer snapshot.Close()
		return ask.ListRejects(cmd.Context(), a.stdout, snapshot)
	}
	return cmd
}

func dismissCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss ID...",
		GroupID: groupBooks,
		Short:   "Take rows that were set aside, or doubts, off the list",
		Long:    "The rows are never charged, and no longer hold up closing. `corehours rejects` gives their ids.",
		Example: "  corehours dismiss 3 4 --reason \"test jobs\"\n  corehours dismiss --all --reason \"the export was made again\"",
	}
	all := cmd.Flags().Bool("all", false, "dismiss every row that is set aside, and every doubt")
	return a.byHand(cmd, func(ctx context.Context, c clerk.Clerk, args []string) error {
		if *all == (len(args) > 0) {
			return usageError(errors.New("give either ids or --all"))
		}
		ids := make([]int64, len(args))
		for i, arg := range args {
			var err error
			if ids[i], err = strconv.ParseInt(arg, 10, 64); err != nil {
				return usageError(fmt.Errorf("%q is not an id; `corehours rejects` gives them", arg))
			}
		}
		return c.Dismiss(ctx, ids)
	})
}
