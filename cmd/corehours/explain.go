package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/app/explain"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/pricing"
)

// maxExplained keeps the id of a large array from filling the terminal.
const maxExplained = 20

func explainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain JOB",
		GroupID: groupAsk,
		Short:   "Show how a job's charge comes about",
		Long: `Shows each run of a job: its record, each node's share, both fractions and which one won, the pool,
the split over quarters, the arithmetic, what was posted, and any advice.`,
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
		if len(runs) > maxExplained {
			a.warn(fmt.Sprintf("%s means %s, of which the first %d are shown; name one, such as %s",
				args[0], words.Count(len(runs), "run"), maxExplained, runs[maxExplained].JobID))
		}
		return a.explain(cmd.Context(), snapshot, runs[:min(len(runs), maxExplained)])
	}
	return cmd
}

func (a *app) explain(ctx context.Context, snapshot *store.Snapshot, runs []figures.StoredRun) error {
	posted, err := books.Posted(ctx, snapshot.DB, a.sitePath)
	if err != nil {
		return err
	}
	facts, err := snapshot.Facts(ctx)
	if err != nil {
		return err
	}
	pricer, err := pricing.New(&posted.Policy, facts)
	if err != nil {
		return err
	}
	for i, run := range runs {
		page := explain.Page{Run: &run.Run, Policy: &posted.Policy, Group: pricer.Group(run.Cluster, run.Account), Why: pricer.Explain(&run.Run)}
		if page.Entries, err = figures.Entries(ctx, snapshot.DB, run.ID); err != nil {
			return err
		}
		if page.Findings, err = figures.Findings(ctx, snapshot.DB, run); err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprint(a.stdout, "\n\n")
		}
		if err := page.Write(a.stdout); err != nil {
			return err
		}
	}
	return nil
}
