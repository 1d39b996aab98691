package main

import (
	"context"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
)

func verifyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "verify",
		GroupID: groupBooks,
		Short:   "Recompute every charge from the events, and check the books against that",
		Long: `Prices every run and allocation again, by the site file that the books were last priced with, and checks
the charges, the entries, their totals, the closed quarters and the published snapshot. It changes no entry.`,
		Example: "  corehours verify",
		Args:    cobra.NoArgs,
	}
	a.withClerk(cmd, func(ctx context.Context, c clerk.Clerk, _ []string) error { return c.Verify(ctx) })
	return cmd
}
