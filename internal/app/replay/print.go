package replay

import (
	"fmt"
	"io"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"corehours/internal/app/simulation"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/reports"
)

const lineWidth = 100

// Print shows a what-if in the terminal.
func Print(w io.Writer, a reports.WhatIf) error {
	fmt.Fprintf(w, "What if %s?\n%s on %s, from %s, simulated as the site is and with the change.\n\n",
		output.Text(strings.Join(a.Changes, ", and ")), words.Count(a.Jobs, "job"), output.Text(a.Cluster), a.Period)
	var overall, groups, pools [][]string
	for _, m := range a.Overall {
		if m.Unit == reports.WhatIfSeconds {
			m.Name += " (min)"
		}
		show, recorded := formats[m.Unit], "-"
		if m.Recorded != nil {
			recorded = show(*m.Recorded)
		}
		overall = append(overall, append([]string{m.Name, recorded}, cells(m.WhatIfFigures, show)...))
	}
	for _, g := range a.Groups {
		row := append([]string{g.Group, whole(float64(g.Jobs))}, cells(g.MeanWait, minutes)...)
		groups = append(groups, append(row, cells(g.Preemptions, whole)...))
	}
	for _, p := range a.Pools {
		if p.Unit != event.DefaultUnit {
			p.Pool += " (" + p.Unit + ")"
		}
		pools = append(pools, append(append([]string{p.Group, p.Pool}, cells(p.Charge, whole)...), cells(p.Balance, whole)...))
	}
	for _, table := range []struct {
		title   string
		heading []string
		rows    [][]string
	}{
		{"", []string{"Overall", "Recorded", "As it is", "Changed", "Effect"}, overall},
		{"\nMean wait in minutes, and preemptions:\n", []string{"Group", "Jobs", "Wait", "Changed", "Effect", "Preempted", "Changed", "Effect"}, groups},
		{"\nCore-hours in " + a.Quarters + ":\n", []string{"Group", "Pool", "Charge", "Changed", "Effect", "Balance", "Changed", "Effect"}, pools},
	} {
		fmt.Fprint(w, table.title)
		if err := output.Table(w, table.heading, table.rows); err != nil {
			return err
		}
	}
	notes := "\nHow far to trust this:\n"
	for _, note := range a.Trust {
		for i, line := range strings.Split(text.WrapSoft(output.Text(note), lineWidth), "\n") {
			notes += [...]string{"- ", "  "}[min(i, 1)] + strings.TrimRight(line, " ") + "\n"
		}
	}
	_, err := io.WriteString(w, notes)
	return err
}

func whole(n float64) string { return words.Number(n, 0) }

func minutes(seconds float64) string { return words.Number(seconds/60, 1) }

var formats = map[reports.WhatIfUnit]func(float64) string{
	reports.WhatIfSeconds: minutes, reports.WhatIfFraction: simulation.Percent, reports.WhatIfCount: whole,
	reports.WhatIfRatio: func(n float64) string { return words.Number(n, 2) },
}

func cells(f reports.WhatIfFigures, show func(float64) string) []string {
	effect := show(f.Effect())
	if effect == show(0) {
		effect = "-"
	} else if f.Effect() > 0 {
		effect = "+" + effect
	}
	return []string{show(f.Unchanged), show(f.Changed), effect}
}
