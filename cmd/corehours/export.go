package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/query"
)

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export --out DIR",
		GroupID: groupAsk,
		Short:   "Write events, charges and entries as Parquet, for a warehouse",
		Long: `Writes DIR/VIEW/cluster=C/quarter=Q/*.parquet for jobs, job_events, node_events, charges and entries.
DIR is made whole and then put in place of an earlier export.`,
		Example: "  corehours export --out /warehouse/corehours",
		Args:    cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "", "the `DIR` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	markOutputs(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		written, err := query.Export(cmd.Context(), filepath.Dir(a.sitePath), *out, output.Steps(a.stderr, "exporting"))
		for _, w := range written {
			fmt.Fprintf(a.stdout, "%s: %s\n", filepath.Join(*out, w.View), words.Count(w.Rows, "row"))
		}
		return err
	}
	return cmd
}
