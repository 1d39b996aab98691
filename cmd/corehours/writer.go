package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/store"
)

// writeFlags are those of every command that changes the books.
type writeFlags struct {
	wait   time.Duration
	dryRun bool
	reason string

	inventoryDate calendar.Time // of the site's slurm.conf, if it has changed; zero for now
}

func addWriteFlags(cmd *cobra.Command) *writeFlags {
	var f writeFlags
	addWaitFlag(cmd, &f.wait)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what each group would gain or lose, and change nothing")
	cmd.Flags().StringVar(&f.reason, "reason", "", "the `TEXT` that the books keep as the reason")
	return &f
}

func addWaitFlag(cmd *cobra.Command, wait *time.Duration) {
	cmd.Flags().DurationVar(wait, "wait", 10*time.Minute, "how long to wait for another writer")
}

// update makes a command's change to the books, and tells of repricing. A dry run shows all that it would post.
func (a *app) update(cmd *cobra.Command, s *site.Site, f *writeFlags, work func(*books.Session) error) (ledger.Outcome, error) {
	w := books.Writer{Site: s, DryRun: f.dryRun, Wait: f.wait, Warn: a.warn, Progress: output.Steps(a.stderr, "repricing")}
	outcome, err := w.Update(cmd.Context(), ledger.Change{Time: a.now(), Command: cmd.Name(), Reason: f.reason}, func(session *books.Session) error {
		if err := session.LoadInventories(cmd.Context(), f.inventoryDate); err != nil {
			return err
		}
		return work(session)
	})
	switch {
	case err != nil:
	case f.dryRun:
		fmt.Fprintf(a.stdout, "Dry run: nothing is changed. %s would be repriced.\n", words.Count(outcome.Repriced, "stored run"))
		err = a.showMoves(outcome.Moves)
	case outcome.Repriced > 0:
		fmt.Fprintf(a.stdout, "Repriced %s, since the policy, the inventory or the account tree changed.\n", words.Count(outcome.Repriced, "stored run"))
	}
	return outcome, err
}

func (a *app) showMoves(moves []ledger.Move) error {
	if len(moves) == 0 {
		_, err := fmt.Fprintln(a.stdout, "No balance moves.")
		return err
	}
	var rows [][]string
	for _, m := range moves {
		change, note := words.Number(m.Amount.Hours(), 2), ""
		if m.Amount > 0 {
			change = "+" + change
		}
		if m.Quarter != m.Posted {
			note = "correction to " + m.Quarter.String()
		}
		rows = append(rows, []string{m.Posted.String(), m.Group, string(m.Pool), change, note})
	}
	return output.Table(a.stdout, []string{"Quarter", "Group", "Pool", "Gain or loss", ""}, rows)
}

// snapshot opens the published books. It needs no site file: staff who only read may not have one.
func (a *app) snapshot(ctx context.Context) (*store.Snapshot, error) {
	return store.OpenSnapshot(ctx, filepath.Dir(a.sitePath))
}
