package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/site"
	"corehours/ledger"
)

func backupCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "backup FILE",
		GroupID: groupBooks,
		Short:   "Write the whole ledger, with its site file, to one file",
		Example: "  corehours backup /backup/corehours-$(date +%F).duckdb",
		Args:    cobra.ExactArgs(1),
	}
	var wait time.Duration
	addWaitFlag(cmd, &wait)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.site()
		if err == nil {
			err = a.checkOutputPath(args[0])
		}
		if err == nil {
			err = ledger.Backup(cmd.Context(), books.Writer{Site: s, Wait: wait, Warn: a.warn}.Options(), args[0])
		}
		if err == nil {
			fmt.Fprintf(a.stdout, "Wrote %s. `corehours restore %[1]s` brings it back.\n", args[0])
		}
		return err
	}
	return cmd
}

func restoreCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore FILE",
		GroupID: groupBooks,
		Short:   "Make a backup the ledger again",
		Long: `Puts a backup in place and publishes it. A published usage.duckdb serves as a backup too. Where the
site file is missing, the one in the backup is written. Afterwards, load the exports made since.`,
		Example: "  corehours restore /backup/corehours-2026-04-01.duckdb",
		Args:    cobra.ExactArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "put an existing ledger aside")
	var wait time.Duration
	addWaitFlag(cmd, &wait)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.site()
		_, missing := errors.AsType[*site.MissingError](err)
		if missing {
			s = &site.Site{Dir: filepath.Dir(a.sitePath)}
		} else if err != nil {
			return err
		}
		text, keptAs, err := ledger.Restore(cmd.Context(), books.Writer{Site: s, Wait: wait, Warn: a.warn}.Options(), args[0], *force)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "Restored the books from %s.\n", args[0])
		if keptAs != "" {
			fmt.Fprintf(a.stdout, "The ledger that was there is now %s.\n", keptAs)
			a.warn("grants, transfers, refunds, closings and mail since the backup are forgotten; post them again before the next nightly pass, " +
				"which would close and mail a due quarter anew")
		}
		if !missing {
			if s.Text != text {
				a.warn(a.sitePath + " differs from the site file in the backup; `corehours reprice --dry-run` shows what that will do")
			}
			return nil
		}
		fmt.Fprintf(a.stdout, "Writing %s as the backup has it.\n", a.sitePath)
		return os.WriteFile(a.sitePath, []byte(text), 0o640)
	}
	return cmd
}
