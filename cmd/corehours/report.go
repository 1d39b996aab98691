package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"corehours/internal/app/deliver"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/store"
	"corehours/reports"
)

func reportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report [GROUP...]",
		GroupID: groupAsk,
		Short:   "Write each group's statement, and the centre's workbook",
		Long: `Writes DIR/GROUP.xlsx for each group and, unless groups are named, DIR/_centre.xlsx for staff.
An open quarter is marked DRAFT. A closed one is shown as it was closed, and gives the same bytes every time.`,
		Example: "  corehours report --quarter 2026Q1 --out statements\n  corehours report smith",
	}
	quarter := quarterFlag(cmd, "the quarter (default: the latest that the records reach)")
	dir := cmd.Flags().String("out", "", "the `DIR` to write to (default: statements/QUARTER beside the site file)")
	cmd.RunE = func(cmd *cobra.Command, groups []string) error {
		snapshot, err := a.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		defer snapshot.Close()
		if *quarter == 0 {
			if *quarter, err = quarterReached(cmd.Context(), snapshot); err != nil {
				return err
			}
		}
		if *dir == "" {
			*dir = filepath.Join(filepath.Dir(a.sitePath), "statements", quarter.String())
		}
		progress := output.Progress(a.stderr, "statements", -1, false)
		paths, err := deliver.Write(cmd.Context(), snapshot, *quarter, *dir, reports.Options{Groups: groups, Progress: func() { progress.Add(1) }})
		if progress.Close(); err != nil {
			return err
		}
		if len(groups) > 0 {
			for _, path := range paths {
				fmt.Fprintln(a.stdout, "Wrote", output.Text(path))
			}
			return nil
		}
		fmt.Fprintf(a.stdout, "Wrote %s for %s to %s, and the centre's workbook, %s.\n",
			words.Count(len(paths)-1, "statement"), quarter, output.Text(*dir), filepath.Base(paths[len(paths)-1]))
		return nil
	}
	return cmd
}

// quarterReached is the latest quarter that any cluster's records reach.
func quarterReached(ctx context.Context, s *store.Snapshot) (q calendar.Quarter, err error) {
	spans, err := s.RecordedSpans(ctx)
	for _, span := range spans {
		q = max(q, s.Calendar.Quarter(span.Until-1))
	}
	if q == 0 && err == nil {
		err = store.ErrNoSnapshot
	}
	return q, err
}
