// Package ask answers staff's questions from the published books: where groups stand, which runs an id means, and SQL.
package ask

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// Balance is the question where groups stand.
type Balance struct {
	Groups      []string         // none for all
	Quarter     calendar.Quarter // zero for the latest that the records reach
	AllQuarters bool
	Format      Format // Table, CSV or JSON
}

// Answer writes the balances.
func (q Balance) Answer(ctx context.Context, s *store.Snapshot, w io.Writer) error {
	last, err := figures.LastRecord(ctx, s.DB)
	if err != nil {
		return err
	}
	if q.Quarter == 0 && !q.AllQuarters && last != 0 {
		q.Quarter = s.Calendar.Quarter(last - 1)
	}
	balances, err := q.find(ctx, s)
	if err != nil {
		return err
	}
	switch q.Format {
	case CSV:
		return balanceCSV(w, balances)
	case JSON:
		return balanceJSON(w, balances)
	}
	if len(balances) == 0 {
		_, err := fmt.Fprintln(w, "Nothing was allocated or used then. `corehours balance --all` shows every quarter.")
		return err
	}
	if err := balanceTable(w, balances); err != nil {
		return err
	}
	if err := awardsTable(ctx, s, w, balances); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "\n%s\n", balanceFootnote(balances, last, s.Calendar))
	return err
}

func (q Balance) find(ctx context.Context, s *store.Snapshot) ([]figures.Balance, error) {
	var groups []string
	for _, name := range q.Groups {
		group, err := figures.FindGroup(ctx, s.DB, name)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	all, err := q.ofAllGroups(ctx, s)
	return slices.DeleteFunc(all, func(b figures.Balance) bool { return len(groups) > 0 && !slices.Contains(groups, b.Group) }), err
}

func (q Balance) ofAllGroups(ctx context.Context, s *store.Snapshot) ([]figures.Balance, error) {
	if q.Quarter == 0 {
		return figures.Balances(ctx, s.DB)
	}
	return figures.BalancesOf(ctx, s.DB, q.Quarter)
}

func balanceTable(w io.Writer, balances []figures.Balance) error {
	var rows [][]string
	for _, b := range balances {
		allocated, left := hours(b.Allocated), hours(b.Left())
		if !b.Limited() {
			allocated, left = "-", "-"
		}
		rows = append(rows, []string{
			b.Quarter.String(), b.Group, string(b.Pool), allocated, hours(b.Used), hours(b.Adjusted), left, balanceNote(b),
		})
	}
	return output.Table(w, []string{"Quarter", "Group", "Pool", "Allocated", "Used", "Adjusted", "Balance", ""}, rows)
}

// awardsTable lists the dated awards of the groups shown, for the last quarter shown.
func awardsTable(ctx context.Context, s *store.Snapshot, w io.Writer, shown []figures.Balance) error {
	awards, err := figures.Awards(ctx, s.DB, shown[len(shown)-1].Quarter)
	var rows [][]string
	for _, a := range awards {
		if slices.ContainsFunc(shown, func(b figures.Balance) bool { return b.Group == a.Group }) {
			lastDay := (a.Span.Until - 1).In(s.Calendar.Zone).Format(time.DateOnly)
			rows = append(rows, []string{a.Group, a.Name, string(a.Pool), hours(a.Amount), hours(a.Used), hours(a.Expired), hours(a.Remaining()), lastDay})
		}
	}
	if err != nil || len(rows) == 0 {
		return err
	}
	fmt.Fprintln(w, "\nAwards, as they stand now:")
	return output.Table(w, []string{"Group", "Award", "Pool", "Amount", "Used", "Expired", "Left", "Last day"}, rows)
}

func hours(amount event.Amount) string { return words.Number(amount.Hours(), 1) }

func balanceNote(b figures.Balance) string {
	var notes []string
	if b.Unit != event.DefaultUnit {
		notes = append(notes, "in "+b.Unit)
	}
	if b.Overdrawn() {
		notes = append(notes, "overdrawn")
	}
	if b.Closed {
		notes = append(notes, "closed")
	}
	return strings.Join(notes, ", ")
}

func balanceFootnote(balances []figures.Balance, last calendar.Time, cal calendar.Calendar) string {
	text := "In core-hours."
	if last != 0 {
		text += fmt.Sprintf(" The records reach %s.", last.In(cal.Zone).Format("2006-01-02 15:04 MST"))
	}
	if slices.ContainsFunc(balances, func(b figures.Balance) bool { return b.Overdrawn() && b.Pool == event.Owner }) {
		text += "\nJobs that share a node can cost more core-hours than it has, so an owner can overdraw. " +
			"That blocks nothing."
	}
	return text
}

func balanceCSV(w io.Writer, balances []figures.Balance) error {
	rows := [][]string{{"quarter", "group_name", "pool", "allocated", "used", "adjusted", "balance", "unit", "closed"}}
	hours := func(amount event.Amount) string { return strconv.FormatFloat(amount.Hours(), 'f', -1, 64) }
	for _, b := range balances {
		rows = append(rows, []string{
			b.Quarter.String(), output.Text(b.Group), output.Text(string(b.Pool)),
			hours(b.Allocated), hours(b.Used), hours(b.Adjusted), hours(b.Left()),
			output.Text(b.Unit), strconv.FormatBool(b.Closed),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func balanceJSON(w io.Writer, balances []figures.Balance) error {
	rows := make([]figures.BalanceRow, len(balances))
	for i, b := range balances {
		rows[i] = b.Row()
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}
