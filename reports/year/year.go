// Package year lays out the director's workbook: who used the centre, how full it was, and whether it broke even.
package year

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/reports/internal/statement"
	wb "corehours/reports/internal/workbook"
)

// Report is one year, and how to show it.
type Report struct {
	figures.Year
	Centre       string
	Name, Before string // of the year and the one before, as finance has them
	By           string // a label of the groups; empty for the groups themselves
	Date         time.Time
	UnderWay     bool // the records end within the year, and the year before counts to the same day
	YearlyCosts  []YearlyCost
}

// YearlyCost is what it costs to provide a pool.
type YearlyCost struct {
	Pool event.Pool
	Unit string
	Cost money.Sum
}

// shownRows is how many users of the centre fit on the first page.
const shownRows = 12

// user is a group, or all groups with one value of the label.
type user struct {
	name         string
	used, before event.Amount
}

// Save writes the workbook.
func (r Report) Save(path string) error {
	if r.By != "" && !slices.ContainsFunc(r.Labels, func(l event.Label) bool { return strings.EqualFold(l.Name, r.By) }) {
		return fmt.Errorf("no group has the label %q; give groups labels = { %[1]s = \"...\" } in the site file, and run `corehours reprice`", r.By)
	}
	book := wb.New("The year "+r.Name, r.Centre, r.Date)
	page := book.Page("Summary", 28, 15, 12, 15, 12, 15)
	page.Title(strings.TrimSpace(r.Centre+" "+r.Name), wb.Text(r.status()))
	page.Lead(wb.Text(r.headline()).Bold())
	for i, unit := range r.units() {
		r.usersTable(page, unit, i == 0)
	}
	r.fullnessTable(page)
	r.ratesTable(page)
	r.groupsSheet(book)
	return book.Save(path)
}

func (r Report) quarters(year int) []figures.Fullness {
	return slices.DeleteFunc(slices.Clone(r.Quarters), func(f figures.Fullness) bool {
		return !strings.HasPrefix(f.Quarter.String(), strconv.Itoa(year))
	})
}

func (r Report) status() string {
	quarters := r.quarters(r.Number)
	switch {
	case r.UnderWay:
		return "So far"
	case slices.ContainsFunc(quarters, func(f figures.Fullness) bool { return !f.Closed }):
		return "Draft"
	}
	return "Final"
}

// units are those with use, core-hours first.
func (r Report) units() (all []string) {
	for _, g := range r.Groups {
		all = append(all, g.Unit)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	if i := slices.Index(all, event.DefaultUnit); i > 0 {
		all = slices.Insert(slices.Delete(all, i, i+1), 0, event.DefaultUnit)
	}
	return all
}

func (r Report) nameOf(group string) string {
	if r.By == "" {
		return statement.GroupName(group)
	}
	for _, l := range r.Labels {
		if l.Group == group && strings.EqualFold(l.Name, r.By) {
			return l.Value
		}
	}
	return "(no " + r.By + ")"
}

// users returns them by their use of a unit, the largest first, and their total.
func (r Report) users(unit string) (all []user, total user) {
	at := map[string]int{}
	for _, g := range r.Groups {
		if g.Unit != unit {
			continue
		}
		name := r.nameOf(g.Group)
		if _, known := at[name]; !known {
			at[name] = len(all)
			all = append(all, user{name: name})
		}
		all[at[name]].add(user{used: g.Used, before: g.Before})
		total.add(user{used: g.Used, before: g.Before})
	}
	slices.SortStableFunc(all, func(a, b user) int { return cmp.Compare(b.used, a.used) })
	return all, total
}

func (u *user) add(other user) {
	u.used += other.used
	u.before += other.before
}

func sum(quarters []figures.Fullness) (total figures.Fullness) {
	for _, q := range quarters {
		total.Capacity += q.Capacity
		total.Used += q.Used
		total.Down += q.Down
		total.GPUCapacity += q.GPUCapacity
		total.GPUUsed += q.GPUUsed
	}
	return total
}

func (r Report) headline() string {
	unit := r.units()[0]
	users, total := r.users(unit)
	text := fmt.Sprintf("Groups were charged %s %s in %s", words.Hours(total.used), unit, r.Name)
	within := "in"
	if r.UnderWay {
		text += " up to " + words.Day(r.Date)
		within = "on the same days of"
	}
	if total.before > 0 {
		text += fmt.Sprintf(", against %s %s %s", words.Hours(total.before), within, r.Before)
	}
	text += fmt.Sprintf(". %s had the most, %s.", users[0].name, words.Percent(users[0].used, total.used))
	if full := sum(r.quarters(r.Number)); full.Capacity > 0 {
		text += fmt.Sprintf(" Jobs held %s of all cores.", words.Percent(full.Used, full.Capacity))
	}
	return text
}

func (r Report) usersTable(page *wb.Sheet, unit string, withChart bool) {
	users, total := r.users(unit)
	if len(users) > shownRows {
		rest := user{name: fmt.Sprintf("%d others", len(users)-shownRows+1)}
		for _, u := range users[shownRows-1:] {
			rest.add(u)
		}
		users = append(users[:shownRows-1], rest)
	}
	format := statement.Scale(total.used)
	cells := func(u user) []wb.Cell {
		change := wb.Cell{}
		if u.before > 0 {
			change = wb.Ratio(u.used-u.before, u.before).As(`+0%;"−"0%;0%`)
		}
		share := wb.Ratio(u.used, total.used).As(wb.Percent)
		return []wb.Cell{wb.Text(u.name), wb.Hours(u.used).As(format), share, wb.Hours(u.before).As(format), change}
	}
	page.Heading("Who used the centre, in " + unit)
	head := page.Next()
	page.Head("By "+cmp.Or(r.By, "group"), r.Name, "Share", r.Before, "Change")
	for _, u := range users {
		page.Row(cells(u)...)
	}
	total.name = "Total"
	page.Total(cells(total)...)
	if !withChart {
		return
	}
	series := func(column int) wb.Series {
		return wb.Series{Name: wb.Cells("Summary", column, head, head), Values: wb.Cells("Summary", column, head+1, head+len(users))}
	}
	chart := wb.Chart{Kind: wb.Columns, Title: "Use, in " + unit, Format: format, Series: []wb.Series{series(1)}}
	chart.Categories = wb.Cells("Summary", 0, head+1, head+len(users))
	if total.before > 0 {
		earlier := series(3)
		earlier.Tone = wb.Muted
		chart.Series = slices.Insert(chart.Series, 0, earlier)
	}
	page.Gap(10)
	page.Charts(12, chart)
}

func (r Report) fullnessTable(page *wb.Sheet) {
	quarters := r.quarters(r.Number)
	if len(quarters) == 0 {
		return
	}
	part := func(some, whole event.Amount) wb.Cell {
		if whole == 0 {
			return wb.Cell{}
		}
		return wb.Ratio(some, whole).As(wb.Percent)
	}
	cells := func(name string, f figures.Fullness) []wb.Cell {
		return []wb.Cell{
			wb.Text(name), wb.Hours(f.Capacity).As(wb.Whole), part(f.Used, f.Capacity), part(f.Down, f.Capacity), part(f.GPUUsed, f.GPUCapacity),
		}
	}
	page.Heading("How full it was")
	page.Head("Quarter", "Core-hours", "Held", "Out of service", "GPUs held")
	for _, q := range quarters {
		page.Row(cells(q.Quarter.String(), q)...)
	}
	page.Total(cells(r.Name, sum(quarters))...)
	if before := r.quarters(r.Number - 1); len(before) > 0 {
		page.Row(cells(r.Before, sum(before))...)
	}
}

func (r Report) groupsSheet(book *wb.Book) {
	columns := []wb.Column{
		{Name: "Group", Width: 24},
		{Name: "Pool", Width: 14},
		{Name: "Unit", Width: 14},
		{Name: r.Name, Width: 16, Format: wb.Tenths, Sum: true},
		{Name: r.Before, Width: 16, Format: wb.Tenths, Sum: true},
	}
	if r.By != "" {
		columns = append(columns, wb.Column{Name: "By " + r.By, Width: 24})
	}
	table := book.Table(wb.Layout{Name: "Groups", Title: "Use by group, less refunds", Columns: columns, SumBy: "Unit"})
	for _, g := range r.Groups {
		row := []wb.Cell{wb.Text(statement.GroupName(g.Group)), wb.Text(g.Pool), wb.Text(g.Unit), wb.Hours(g.Used), wb.Hours(g.Before)}
		table.Row(append(row, wb.Text(r.nameOf(g.Group)))[:len(columns)]...)
	}
}
