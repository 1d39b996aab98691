package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger"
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
	var wait time.Duration
	addWaitFlag(cmd, &wait)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		current, err := a.site()
		if err != nil {
			return err
		}
		// This finds out whether there are books at all, and of which kind, without making any.
		snapshot, err := a.snapshot(ctx)
		if err != nil {
			return err
		}
		w := books.Writer{Site: current, Simulated: snapshot.Simulated, Wait: wait, Warn: a.warn, Progress: output.Steps(a.stderr, "verifying")}
		if err := snapshot.Close(); err != nil {
			return err
		}
		l, err := ledger.Open(ctx, w.Options())
		if err != nil {
			return err
		}
		var verdict ledger.Verdict
		posted, err := books.Posted(ctx, l.DB, a.sitePath)
		if err == nil {
			verdict, err = l.Verify(ctx, books.Policy(posted))
		}
		if err = errors.Join(err, l.Close()); err != nil {
			return err
		}
		if posted.Text != current.Text {
			a.warn(a.sitePath + " has changed since the books were last priced; `corehours reprice --dry-run` shows what that will do")
		}
		return a.showVerdict(verdict)
	}
	return cmd
}

func (a *app) showVerdict(v ledger.Verdict) error {
	for _, fault := range v.Faults {
		fmt.Fprintln(a.stdout, output.Text(fault))
	}
	if len(v.Faults) > 0 {
		return errors.New("the books do not agree with their events. If corehours was just upgraded, run `corehours reprice`; " +
			"otherwise they were changed from outside, so go back to a backup with `corehours restore`")
	}
	_, err := fmt.Fprintf(a.stdout, "The books hold: %s, %s and %s agree with the events.\n",
		words.Count(v.Runs, "run"), words.Count(v.Entries, "posting"), words.Count(v.ClosedQuarters, "closed quarter"))
	return err
}
