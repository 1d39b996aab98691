package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
)

func repriceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "reprice",
		GroupID: groupBooks,
		Short:   "Apply a changed site file, and show what each group gains or loses",
		Long: `Brings the books in line with the site file and the slurm.conf that it names, by new entries.
Every other command that writes applies the site file too, so try a change with --dry-run first.`,
		Example: "  corehours reprice --dry-run\n  corehours reprice --reason \"preempted jobs are free from July\"",
		Args:    cobra.NoArgs,
	}
	flags := addWriteFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := a.site()
		if err != nil {
			return err
		}
		var loaded []books.Loaded
		outcome, err := a.update(cmd, s, flags, func(session *books.Session) error {
			loaded = session.Loaded
			return nil
		})
		if err != nil || flags.dryRun {
			return err
		}
		for _, l := range loaded {
			fmt.Fprintln(a.stdout, l)
		}
		return a.showMoves(outcome.Moves)
	}
	return cmd
}
