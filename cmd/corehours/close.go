package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/ledger"
)

func closeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "close QUARTER",
		GroupID: groupBooks,
		Short:   "Close a quarter, so that its balances and statements never change",
		Long: `Refuses while the quarter is not over, collection has gaps, rows are set aside, nodes are of unknown
size, or an earlier open quarter has something to carry over. Closing cannot be undone: later
differences go to the next open quarter, as corrections.`,
		Example: "  corehours close 2026Q1 --dry-run\n  corehours close 2026Q1",
		Args:    cobra.ExactArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "close it whatever stands against that; the books record what did")
	flags := addWriteFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q, err := calendar.ParseQuarter(args[0])
		if err != nil {
			return usageError(err)
		}
		s, err := a.site()
		if err != nil {
			return err
		}
		var overridden []string
		_, err = a.update(cmd, s, flags, func(session *books.Session) (err error) {
			overridden, err = session.CloseQuarter(cmd.Context(), q, *force)
			return err
		})
		if _, ok := errors.AsType[*ledger.NotReadyError](err); ok {
			return fmt.Errorf("%w\nMend these, or close it anyway with --force", err)
		} else if err != nil || flags.dryRun {
			return err
		}
		for _, reason := range overridden {
			a.warn("closed although " + reason)
		}
		fmt.Fprintf(a.stdout, "%s is closed. Write its final statements with `corehours report --quarter %[1]s --out DIR`.\n", q)
		return nil
	}
	return cmd
}
