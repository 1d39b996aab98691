package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/app/clerk"
	"corehours/internal/app/guard"
	"corehours/internal/site"
)

func backupCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "backup FILE",
		GroupID: groupBooks,
		Short:   "Write the whole ledger, with its site file, to one file",
		Example: "  corehours backup /backup/corehours-$(date +%F).duckdb",
		Args:    cobra.ExactArgs(1),
	}
	a.withClerk(cmd, func(ctx context.Context, c clerk.Clerk, args []string) error {
		if err := guard.Backup(a.sitePath, args[0]); err != nil {
			return usageError(err)
		}
		return c.Backup(ctx, args[0])
	})
	return cmd
}

func restoreCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore FILE",
		GroupID: groupBooks,
		Short:   "Make a backup the ledger again",
		Long: `Reads a backup whole, puts it in place and publishes it. A published usage.duckdb serves as a backup too. Where the
site file is missing, the one in the backup is written. Afterwards, load the exports made since.`,
		Example: "  corehours restore /backup/corehours-2026-04-01.duckdb",
		Args:    cobra.ExactArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "put an existing ledger aside")
	c := clerk.Clerk{Writer: books.Writer{Warn: a.warn}, Out: a.stdout, Err: a.stderr}
	addWaitFlag(cmd, &c.Wait)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		c.Site, err = a.site()
		if _, missing := errors.AsType[*site.MissingError](err); missing {
			c.Site = &site.Site{Path: a.sitePath, Dir: filepath.Dir(a.sitePath)}
		} else if err != nil {
			return err
		}
		return c.Restore(cmd.Context(), args[0], *force)
	}
	return cmd
}
