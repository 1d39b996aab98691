package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
)

func undoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "undo",
		GroupID: groupBooks,
		Short:   "Reverse a posting by hand, or the loading of a file",
		Long: `Reverses the last grant, transfer, refund or charge that still stands, or that of --batch.
With --import, takes back what a file brought, and puts back what it replaced.

Nothing is deleted: undoing adds entries, as corrections where their quarter is closed.`,
		Example: `  corehours undo --reason "999 was meant"
  corehours undo --batch 41 --dry-run
  corehours undo --import wrong.txt --reason "from the test cluster"`,
		Args: cobra.NoArgs,
	}
	batch := cmd.Flags().Int64("batch", 0, "the `NUMBER` that the view entries gives the posting")
	file := cmd.Flags().String("import", "", "the `FILE` that should not have been loaded")
	cmd.MarkFlagsMutuallyExclusive("batch", "import")
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, _ []string) error {
		if cmd.Flags().Changed("import") {
			return c.UndoImport(ctx, *file)
		}
		if cmd.Flags().Changed("batch") && *batch < 1 {
			return usageError(errors.New("batches are numbered from 1"))
		}
		return c.Undo(ctx, *batch)
	})
}
