package health

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"corehours/internal/output"
	"corehours/internal/wholefile"
	"corehours/internal/words"
)

func show(t time.Time) string { return t.Format("2006-01-02 15:04") }

func (r Report) age(t time.Time) string {
	switch d := max(0, r.Time.Sub(t)); {
	case d < time.Hour:
		return words.Count(int(d.Minutes()), "minute")
	case d < 48*time.Hour:
		return words.Count(int(d.Hours()), "hour")
	default:
		return words.Count(int(d.Hours()/24), "day")
	}
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer) error {
	var rows [][]string
	for _, c := range r.Clusters {
		row := []string{c.Name, cmp.Or(c.Method, "no"), "never", "", strconv.Itoa(c.Gaps), c.state()}
		if !c.Fresh.IsZero() {
			row[2], row[3] = show(c.Fresh), r.age(c.Fresh)
		}
		rows = append(rows, row)
	}
	if err := output.Table(w, []string{"Cluster", "Collected", "Fresh as of", "Age", "Gaps", "State"}, rows); err != nil {
		return err
	}
	last, warnings := "none", []string(nil)
	if p := r.LastPass; p != nil {
		outcome := "ok"
		if p.Failed {
			outcome = "failed"
		}
		last, warnings = fmt.Sprintf("%s, %s, took %s", show(p.Start), outcome, p.End.Sub(p.Start)), p.Warnings
	}
	text := fmt.Sprintf("\nLast pass:       %s\nLast closed:     %s\nRows set aside:  %d\nUnsent mail:     %d\n", last, cmp.Or(r.LastClosed, "none"), r.SetAside, r.Unsent) +
		fmt.Sprintf("Even share:      %.1f%% of the use in open quarters\n", 100*r.EvenShare) +
		list("Warnings of the last pass:", warnings) + list("Needs attention:", r.Problems)
	if len(r.Problems) == 0 {
		text += "\nNothing needs attention.\n"
	}
	_, err := io.WriteString(w, output.Lines(text))
	return err
}

func (c Cluster) state() string {
	switch {
	case c.Method == "":
		return "-"
	case c.Failed:
		return "failed"
	case c.Stale:
		return "stale"
	case c.Gaps > 0:
		return "has gaps"
	case c.Fresh.IsZero():
		return "waiting"
	}
	return "ok"
}

func list(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	text := "\n" + heading + "\n"
	for _, item := range items {
		text += "- " + strings.ReplaceAll(item, "\n", "\n  ") + "\n"
	}
	return text
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Prometheus returns the report in Prometheus's text format. Times are instants, not ages, so that they stay true when the job stops.
func (r Report) Prometheus() string {
	var text strings.Builder
	head := func(name, help string) {
		fmt.Fprintf(&text, "# HELP corehours_%s %s\n# TYPE corehours_%[1]s gauge\n", name, help)
	}
	gauge := func(name, help string, value int64) {
		head(name, help)
		fmt.Fprintf(&text, "corehours_%s %d\n", name, value)
	}
	byCluster := func(name, help string, value func(Cluster) int64) {
		head(name, help)
		for _, c := range r.Clusters {
			if c.Method != "" {
				fmt.Fprintf(&text, "corehours_%s{cluster=\"%s\"} %d\n", name, labelEscapes.Replace(c.Name), value(c))
			}
		}
	}
	last := cmp.Or(r.LastPass, &Pass{Failed: true})
	gauge("problems", "How many things need staff.", int64(len(r.Problems)))
	gauge("last_pass_timestamp_seconds", "When the last pass ended; 0 for never.", max(0, last.End.Unix()))
	gauge("last_pass_duration_seconds", "How long it took.", int64(last.End.Sub(last.Start).Seconds()))
	gauge("last_pass_success", "1 if it had no failure.", one(!last.Failed))
	gauge("rows_set_aside", "Rows that could not be read, and are neither cleared nor dismissed.", int64(r.SetAside))
	gauge("unsent_messages", "Messages that are due and have not gone.", int64(r.Unsent))
	byCluster("cluster_fresh_timestamp_seconds", "How far the cluster's records are up to date; 0 for never.", func(c Cluster) int64 { return max(0, c.Fresh.Unix()) })
	byCluster("cluster_success", "1 if its last collection had no failure.", func(c Cluster) int64 { return one(!c.Failed) })
	byCluster("cluster_gaps", "Gaps in the time for which Slurm was asked.", func(c Cluster) int64 { return int64(c.Gaps) })
	return text.String()
}

func one(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// WriteFile puts the Prometheus text in place whole, readable by the exporter's user.
func (r Report) WriteFile(path string) error {
	return wholefile.WriteBytes(path, 0o644, []byte(r.Prometheus()))
}
