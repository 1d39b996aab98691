package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"corehours/internal/app/deliver"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/query"
)

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export --out DIR",
		GroupID: groupAsk,
		Short:   "Write events, charges and entries as Parquet, or costs as FOCUS",
		Long: `Writes DIR/VIEW/cluster=C/quarter=Q/*.parquet for jobs, job_events, node_events, charges and entries.
DIR is made whole and then put in place of an earlier export.

--format focus writes DIR/focus.csv instead: every cost, by the FinOps FOCUS specification 1.2.`,
		Example: "  corehours export --out /warehouse/corehours",
		Args:    cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "", "the `DIR` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	format := formatFlag(cmd, "parquet", "focus")
	markOutputs(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *format == "focus" {
			return a.exportFocus(cmd.Context(), *out)
		}
		written, err := query.Export(cmd.Context(), filepath.Dir(a.sitePath), *out, output.Steps(a.stderr, "exporting"))
		for _, w := range written {
			fmt.Fprintf(a.stdout, "%s: %s\n", filepath.Join(*out, w.View), words.Count(w.Rows, "row"))
		}
		return err
	}
	return cmd
}

func (a *app) exportFocus(ctx context.Context, dir string) error {
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	path, rows, err := deliver.WriteFocus(ctx, snapshot, dir)
	if err == nil {
		fmt.Fprintf(a.stdout, "%s: %s\n", path, words.Count(rows, "row"))
	}
	return err
}
