package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"corehours/internal/app/health"
	"corehours/internal/words"
)

func statusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		GroupID: groupAsk,
		Short:   "Show whether the nightly job keeps up, and what needs staff",
		Long: `Shows how fresh each cluster's records are, gaps in collection, how the last pass went, rows set
aside and unsent mail. It exits with 1 when staff are needed, so monitoring can call it.`,
		Example: "  corehours status\n  corehours status --format json",
		Args:    cobra.NoArgs,
	}
	format := formatFlag(cmd, "table", "json", "prometheus")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s, err := a.site()
		if err != nil {
			return err
		}
		report, err := health.Check(cmd.Context(), s, a.now())
		if err != nil {
			return err
		}
		switch *format {
		case "json":
			err = json.NewEncoder(a.stdout).Encode(report)
		case "prometheus":
			_, err = io.WriteString(a.stdout, report.Prometheus())
		default:
			err = report.Print(a.stdout)
		}
		if err == nil && len(report.Problems) > 0 {
			return fmt.Errorf("staff are needed for %s", words.Count(len(report.Problems), "problem"))
		}
		return err
	}
	return cmd
}
