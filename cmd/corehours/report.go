package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"corehours/internal/app/deliver"
	"corehours/internal/output"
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
	year := new(int)
	cmd.Flags().Func("year", "write one workbook for the director, on the quarters of this `YEAR`", func(text string) (err error) {
		if *year, err = strconv.Atoi(text); err != nil {
			return errors.New("give the year as the names of quarters have it, such as 2026 for 2026Q1 to 2026Q4")
		}
		return nil
	})
	by := cmd.Flags().String("by", "", "with --year, sum the groups by this `LABEL`, such as college")
	cmd.MarkFlagsMutuallyExclusive("year", "quarter")
	markOutputs(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, groups []string) error {
		if *year == 0 && *by != "" || *year != 0 && len(groups) > 0 {
			return usageError(errors.New("--year is for all groups, and --by needs it"))
		}
		snapshot, err := a.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		defer snapshot.Close()
		if *year != 0 {
			path, err := deliver.WriteYear(cmd.Context(), snapshot, a.sitePath, *year, *by, *dir)
			if err == nil {
				fmt.Fprintln(a.stdout, "Wrote", output.Text(path))
			}
			return err
		}
		report := deliver.Report{SiteDir: filepath.Dir(a.sitePath), Quarter: *quarter, Groups: groups, Dir: *dir}
		return report.Run(cmd.Context(), snapshot, a.stdout, a.stderr)
	}
	return cmd
}
