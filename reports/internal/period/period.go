// Package period places a quarter's figures in time, and heads the first page of each workbook.
package period

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/reports/internal/workbook"
)

// Period is a quarter, as far as the books have it.
type Period struct {
	Quarter   calendar.Quarter
	Span      calendar.Span
	Days      []calendar.Span
	Closed    calendar.Time // zero while it is open
	Start     calendar.Time // of the data, within the quarter
	Reach     calendar.Time // their end
	Centre    string        // may be empty
	Simulated bool

	zone     *time.Location
	clusters []store.ClusterSpan // that have records in the quarter
}

// Of returns the period of some figures.
func Of(f *figures.Quarter, cal calendar.Calendar) *Period {
	p := &Period{Quarter: f.Quarter, Span: cal.Span(f.Quarter), Closed: f.Closed, zone: cal.Zone}
	p.Start, p.Reach = p.Span.Until, p.Span.From
	for _, c := range f.Reach {
		if c.Span = c.Clip(p.Span); c.Length() > 0 {
			p.clusters, p.Start, p.Reach = append(p.clusters, c), min(p.Start, c.From), max(p.Reach, c.Until)
		}
	}
	for from := p.Span.From; from < p.Span.Until; {
		year, month, day := p.Local(from).Date()
		until := max(cal.Midnight(year, month, day+1), from+1)
		p.Days, from = append(p.Days, calendar.Span{From: from, Until: until}), until
	}
	return p
}

// Local is a moment on the site's clock.
func (p *Period) Local(t calendar.Time) time.Time { return t.In(p.zone) }

// Draft reports whether the figures may still change.
func (p *Period) Draft() bool { return p.Closed == 0 }

// Running reports whether the data stop short of the quarter's last day, so that there is something to project.
func (p *Period) Running() bool { return p.Draft() && p.Reach <= p.Days[len(p.Days)-1].From }

// SeveralClusters reports whether a job id or a node's name needs its cluster beside it.
func (p *Period) SeveralClusters() bool { return len(p.clusters) > 1 }

// On names a job or a node, with its cluster where there are several.
func (p *Period) On(cluster, name string) string {
	if name == "" || !p.SeveralClusters() {
		return name
	}
	return name + " on " + cluster
}

// Zone names the site's time zone.
func (p *Period) Zone() string { return p.zone.String() }

// Dates writes the quarter's first and last day.
func (p *Period) Dates() string {
	first, last := p.Local(p.Span.From), p.Local(p.Span.Until-1)
	if first.Year() == last.Year() {
		return words.Day(first) + " to " + words.Date(last)
	}
	return words.Date(first) + " to " + words.Date(last)
}

// Status says whether the figures are final and, if not, how far they reach.
func (p *Period) Status() string {
	if !p.Draft() {
		return fmt.Sprintf("Final: the quarter was closed on %s. Later corrections appear in a later statement.", words.Date(p.Local(p.Closed)))
	}
	const open = "The quarter is still open, so these figures may change. "
	if len(p.clusters) == 0 {
		return open + "No jobs have been recorded in it yet."
	}
	reach := func(t calendar.Time) string {
		if t == p.Span.Until {
			return "the end of the quarter"
		}
		return p.Local(t).Format("2 January 2006, 15:04 MST")
	}
	text := open + "The data reach to " + reach(p.Reach)
	if late := slices.MinFunc(p.clusters, func(a, b store.ClusterSpan) int { return cmp.Compare(a.Until, b.Until) }); p.Reach.Sub(late.Until) > 86400 {
		text += fmt.Sprintf("; those of %s only to %s", late.Cluster, reach(late.Until))
	}
	return text + "."
}

// NewBook starts a workbook about the period.
func (p *Period) NewBook(subject string) *workbook.Book {
	title := fmt.Sprintf("%.90s, %s", subject, p.Quarter)
	if p.Draft() {
		title = "DRAFT: " + title
	}
	return workbook.New(title, p.Centre, p.Local(cmp.Or(p.Closed, p.Reach)))
}

// Head writes the top of a first page.
func (p *Period) Head(page *workbook.Sheet, title, what string) {
	var mark workbook.Cell
	if p.Draft() {
		mark = workbook.Text("DRAFT").In(workbook.Warning)
	}
	page.Title(title, mark)
	line := fmt.Sprintf("%s for %s, %s", what, p.Quarter, p.Dates())
	if p.Centre != "" && p.Centre != title {
		line += "  ·  " + p.Centre
	}
	page.Lead(workbook.Text(line).In(workbook.Muted))
	if p.Simulated {
		page.Banner(workbook.Text("These figures come from a simulation. They are no bill."))
	}
	if p.Draft() {
		page.Banner(workbook.Text(p.Status()))
	} else {
		page.Paragraph(workbook.Text(p.Status()).In(workbook.Muted))
	}
	page.Gap(8)
}
