package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/internal/output"
	"corehours/ledger/records"
)

func rejectsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rejects",
		GroupID: groupAsk,
		Short:   "List the rows that were set aside",
		Long:    "A row stays listed until a good record of its run is loaded, or `corehours dismiss` takes it off the list.",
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
		rejects, err := records.Rejects(cmd.Context(), snapshot.DB)
		for _, r := range rejects {
			fmt.Fprintf(a.stdout, "%d. %s:%d: %s\n   %.200s\n", r.ID, output.Text(r.Source), r.Line, output.Text(r.Reason), output.Text(r.Text))
		}
		if err == nil && len(rejects) == 0 {
			fmt.Fprintln(a.stdout, "No rows are set aside.")
		} else if err == nil {
			fmt.Fprintf(a.stdout, "\nLoad good records of these, or take them off the list with `corehours dismiss %d --reason TEXT`.\n", rejects[0].ID)
		}
		return err
	}
	return cmd
}

func dismissCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dismiss ID...",
		GroupID: groupBooks,
		Short:   "Take rows that were set aside off the list",
		Long:    "The rows are never charged, and no longer hold up closing. `corehours rejects` gives their ids.",
		Example: "  corehours dismiss 3 4 --reason \"test jobs\"\n  corehours dismiss --all --reason \"the export was made again\"",
	}
	all := cmd.Flags().Bool("all", false, "dismiss every row that is set aside")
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
