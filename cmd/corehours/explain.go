package main

import (
	"github.com/spf13/cobra"

	"corehours/internal/app/explain"
)

func explainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain JOB",
		GroupID: groupAsk,
		Short:   "Show how a job's charge comes about",
		Long: `Shows each run of a job: its record, each node's share, both fractions and which one won, the pool,
the split over quarters, the arithmetic, what was posted, and any advice. For an array, the total comes first.`,
		Example: "  corehours explain 4711\n  corehours explain 20_1 --cluster kp",
		Args:    cobra.ExactArgs(1),
	}
	which := addJobFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		snapshot, err := a.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		defer snapshot.Close()
		runs, err := which.find(cmd.Context(), snapshot.DB, snapshot.Calendar, args[0])
		if err != nil {
			return err
		}
		explainer, err := explain.New(cmd.Context(), snapshot.DB, a.sitePath)
		if err != nil {
			return err
		}
		return explainer.Write(cmd.Context(), a.stdout, args[0], runs)
	}
	return cmd
}
