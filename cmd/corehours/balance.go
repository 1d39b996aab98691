package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/pricing"
)

func balanceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "balance [GROUP...]",
		GroupID: groupAsk,
		Short:   "Show where groups stand",
		Long:    "Shows balance = allocated - used + adjusted, for each group and pool. A balance may be negative.",
		Example: "  corehours balance\n  corehours balance smith --all\n  corehours balance --quarter 2026Q1 --format csv",
	}
	quarter := quarterFlag(cmd, "the quarter (default: the latest that the records reach)")
	all := cmd.Flags().Bool("all", false, "show every quarter")
	format := formatFlag(cmd, textFormats...)
	cmd.MarkFlagsMutuallyExclusive("quarter", "all")
	cmd.RunE = func(cmd *cobra.Command, groups []string) error {
		snapshot, err := a.snapshot(cmd.Context())
		if err != nil {
			return err
		}
		defer snapshot.Close()
		rows, reach, err := balances(cmd.Context(), snapshot, groups, *quarter, *all)
		switch {
		case err != nil:
			return err
		case *format == "csv":
			return a.balanceCSV(rows)
		case *format == "json":
			return a.balanceJSON(rows)
		}
		return a.balanceTable(rows, reach, snapshot.Calendar)
	}
	return cmd
}

// balances returns the rows asked for, and the time that the records reach.
func balances(ctx context.Context, s *store.Snapshot, groups []string, q calendar.Quarter, all bool) ([]figures.Balance, calendar.Time, error) {
	for i := range groups {
		var err error
		if groups[i], err = findGroup(ctx, s.DB, groups[i]); err != nil {
			return nil, 0, err
		}
	}
	spans, err := s.RecordedSpans(ctx)
	if err != nil {
		return nil, 0, err
	}
	var reach calendar.Time
	for _, span := range spans {
		reach = max(reach, span.Until)
	}
	if q == 0 && !all && reach != 0 {
		q = s.Calendar.Quarter(reach - 1)
	}
	rows, err := figures.Balances(ctx, s.DB)
	return slices.DeleteFunc(rows, func(b figures.Balance) bool {
		return q != 0 && b.Quarter != q || len(groups) > 0 && !slices.Contains(groups, b.Group)
	}), reach, err
}

// findGroup returns a group's name as the books have it, or else as one of also does.
func findGroup(ctx context.Context, b *store.DB, name string, also ...string) (string, error) {
	known, err := figures.Groups(ctx, b)
	if known = append(also, known...); err != nil || slices.Contains(known, name) {
		return name, err
	}
	if i := slices.IndexFunc(known, func(g string) bool { return strings.EqualFold(g, name) }); i >= 0 {
		return known[i], nil
	}
	return "", fmt.Errorf("there is no group %q; `corehours balance --all` shows the groups, and a [[group]] in the site file makes a new one", name)
}

func (a *app) balanceTable(balances []figures.Balance, reach calendar.Time, cal calendar.Calendar) error {
	if len(balances) == 0 {
		_, err := fmt.Fprintln(a.stdout, "Nothing was allocated or used then. `corehours balance --all` shows every quarter.")
		return err
	}
	var rows [][]string
	var overdrawn []string
	for _, b := range balances {
		var notes []string
		if b.Unit != pricing.DefaultUnit {
			notes = append(notes, "in "+b.Unit)
		}
		if b.Left() < 0 && b.Allocated > 0 {
			if notes = append(notes, "overdrawn"); b.Pool == event.Owner {
				overdrawn = append(overdrawn, b.Group)
			}
		}
		if b.Closed {
			notes = append(notes, "closed")
		}
		hours := func(amount event.Amount) string { return words.Number(amount.Hours(), 1) }
		rows = append(rows, []string{b.Quarter.String(), b.Group, string(b.Pool),
			hours(b.Allocated), hours(b.Used), hours(b.Adjusted), hours(b.Left()), strings.Join(notes, ", ")})
	}
	if err := output.Table(a.stdout, []string{"Quarter", "Group", "Pool", "Allocated", "Used", "Adjusted", "Balance", ""}, rows); err != nil {
		return err
	}
	fmt.Fprint(a.stdout, "\nIn core-hours.")
	if reach != 0 {
		fmt.Fprintf(a.stdout, " The records reach %s.", reach.In(cal.Zone).Format("2006-01-02 15:04 MST"))
	}
	if len(overdrawn) > 0 {
		fmt.Fprint(a.stdout, "\nJobs that share a node can cost more core-hours than it has, so an owner can overdraw. That blocks nothing.")
	}
	_, err := fmt.Fprintln(a.stdout)
	return err
}

func (a *app) balanceCSV(balances []figures.Balance) error {
	rows := [][]string{{"quarter", "group_name", "pool", "allocated", "used", "adjusted", "balance", "unit", "closed"}}
	hours := func(amount event.Amount) string { return strconv.FormatFloat(amount.Hours(), 'f', -1, 64) }
	for _, b := range balances {
		rows = append(rows, []string{b.Quarter.String(), output.Text(b.Group), output.Text(string(b.Pool)),
			hours(b.Allocated), hours(b.Used), hours(b.Adjusted), hours(b.Left()), output.Text(b.Unit), strconv.FormatBool(b.Closed)})
	}
	return csv.NewWriter(a.stdout).WriteAll(rows)
}

func (a *app) balanceJSON(balances []figures.Balance) error {
	type row struct {
		Quarter   calendar.Quarter `json:"quarter"`
		Group     string           `json:"group_name"`
		Pool      event.Pool       `json:"pool"`
		Allocated float64          `json:"allocated"`
		Used      float64          `json:"used"`
		Adjusted  float64          `json:"adjusted"`
		Balance   float64          `json:"balance"`
		Unit      string           `json:"unit"`
		Closed    bool             `json:"closed"`
	}
	rows := make([]row, len(balances))
	for i, b := range balances {
		rows[i] = row{b.Quarter, b.Group, b.Pool, b.Allocated.Hours(), b.Used.Hours(), b.Adjusted.Hours(), b.Left().Hours(), b.Unit, b.Closed}
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}
