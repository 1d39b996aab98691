package reconcile

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/words"
)

// column is one figure of the bridge. A step that is zero for all accounts is left out of a table, unless it is always shown.
type column struct {
	heading, name string
	step, always  bool
	of            func(*Line) event.Amount
}

var columns = []column{
	{"sreport", "sreport", false, true, func(l *Line) event.Amount { return l.Sreport }},
	{"Idle resv.", "idle_reservations", true, true, func(l *Line) event.Amount { return l.IdleReservations }},
	{"Resizes", "resizes", true, true, func(l *Line) event.Amount { return l.Resizes }},
	{"Suspensions", "suspensions", true, true, func(l *Line) event.Amount { return l.Suspensions }},
	{"Past limit", "past_limit", true, false, func(l *Line) event.Amount { return l.PastLimit }},
	{"Rounding", "rounding", true, false, func(l *Line) event.Amount { return l.Rounding }},
	{"Unexplained", "unexplained", true, true, func(l *Line) event.Amount { return l.Unexplained }},
	{"CPU-hours", "cpu_hours", false, true, func(l *Line) event.Amount { return l.CPUTime }},
	{"Threads", "threads", true, true, func(l *Line) event.Amount { return l.Threads }},
	{"Memory", "memory", true, true, func(l *Line) event.Amount { return l.Memory }},
	{"Rules", "rules", true, true, func(l *Line) event.Amount { return l.Rules }},
	{"Charge", "core_hours", false, true, func(l *Line) event.Amount { return l.Charge }},
}

// cpuTimeColumn ends the first half of the bridge, and begins the second.
const cpuTimeColumn = 7

func hours(a event.Amount) string { return words.Number(a.Hours(), 2) }

func signed(a event.Amount) string {
	switch text := hours(a); {
	case text == "0.00":
		return "-"
	case a > 0:
		return "+" + text
	default:
		return text
	}
}

// Print writes the bridge for a person, in two halves that each fit a terminal.
func (b Bridge) Print(w io.Writer) error {
	const minutes = "2006-01-02 15:04"
	fmt.Fprintf(w, "Cluster %s, %s to %s (%s)\n", output.Text(b.Cluster), b.Span.From.In(b.Zone).Format(minutes), b.Span.Until.In(b.Zone).Format(minutes), b.Zone)
	if err := b.table(w, "From sreport's CPU-hours to those in the books:", columns[:cpuTimeColumn+1]); err != nil {
		return err
	}
	if err := b.table(w, "From CPU-hours to the charge in core-hours:", columns[cpuTimeColumn:]); err != nil {
		return err
	}
	text := "\n"
	for _, note := range b.Notes {
		text += output.Text(note) + "\n"
	}
	if b.Unexplained() == 0 {
		text += "Nothing is left unexplained.\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

func (b Bridge) table(w io.Writer, title string, shown []column) error {
	heading, rows := []string{"Account"}, make([][]string, len(b.Lines)+1)
	for i, l := range b.Lines {
		rows[i] = []string{l.Account}
	}
	rows[len(b.Lines)] = []string{"Total"}
	for _, c := range shown {
		if !c.always && !slices.ContainsFunc(b.Lines, func(l Line) bool { return signed(c.of(&l)) != "-" }) {
			continue
		}
		show, total := hours, event.Amount(0)
		if c.step {
			show = signed
		}
		for i := range b.Lines {
			figure := c.of(&b.Lines[i])
			text := show(figure)
			if c.name == "unexplained" && figure != 0 && text == "-" {
				text = fmt.Sprintf("%+.4f", figure.Hours())
			}
			rows[i], total = append(rows[i], text), total+figure
		}
		heading, rows[len(b.Lines)] = append(heading, c.heading), append(rows[len(b.Lines)], show(total))
	}
	fmt.Fprintf(w, "\n%s\n", title)
	return output.Table(w, heading, rows)
}

// WriteCSV writes every step of some bridges, in hours.
func WriteCSV(w io.Writer, bridges []Bridge) error {
	records := [][]string{{"cluster", "from_time", "until_time", "account"}}
	for _, c := range columns {
		records[0] = append(records[0], c.name)
	}
	for _, b := range bridges {
		for _, l := range b.Lines {
			record := []string{b.Cluster, b.Span.From.In(b.Zone).Format(time.RFC3339), b.Span.Until.In(b.Zone).Format(time.RFC3339), l.Account}
			for _, c := range columns {
				record = append(record, strconv.FormatFloat(c.of(&l).Hours(), 'f', 6, 64))
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
