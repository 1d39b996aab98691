package main

import (
	"context"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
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
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, _ []string) error { return c.Reprice(ctx) })
}
