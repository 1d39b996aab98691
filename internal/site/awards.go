package site

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/sheet"
	"corehours/pricing"
)

// Awards is the spreadsheet of awards that a site file names.
type Awards struct {
	Path string // empty for none
	Text string // as plain CSV, which the books keep
}

var awardColumns = []sheet.Column{
	{Name: "group", Also: []string{"group name"}, Needed: true},
	{Name: "name", Also: []string{"award", "award name"}},
	{Name: "from", Also: []string{"start", "start date"}, Needed: true},
	{Name: "until", Needed: true},
	{Name: "amount", Also: []string{"core hours", "hours"}, Needed: true},
	{Name: "pool"},
}

func (c *checker) award(at place, section awardSection) pricing.Award {
	c.need(at.key("core_hours"), section.CoreHours, "10000")
	award := pricing.Award{
		Name:    section.Name.text,
		Quarter: parsed(c, at.key("quarter"), section.Quarter, calendar.ParseQuarter),
		Amount:  parsed(c, at.key("core_hours"), section.CoreHours, ParseHours),
		Pool:    cmp.Or(parsed(c, at.key("pool"), section.Pool, c.site.Pool), event.General),
	}
	switch dated := section.From != nil || section.Until != nil; {
	case !dated:
		c.need(at.key("quarter"), section.Quarter, `"2026Q1", or give from and until`)
	case section.Quarter.text != "":
		c.fail(at.key("quarter"), errors.New("an award has either a quarter, or from and until; leave one out"))
	default:
		c.need(at.key("from"), dateText(section.From), "2026-02-15")
		c.need(at.key("until"), dateText(section.Until), "2027-02-15")
		award.Span = c.span(at, section.dateKeys)
		award.Name = cmp.Or(award.Name, c.nameless(award))
	}
	return award
}

func (c *checker) nameless(a pricing.Award) string {
	return "award of " + a.Span.From.In(c.site.Policy.Calendar.Zone).Format(time.DateOnly)
}

func (c *checker) awardsFile(at place, name scalar) {
	if name.text == "" {
		return
	}
	path := c.path(name)
	c.site.Awards.Path = path
	var table *sheet.Table
	var err error
	if c.keptAwards != nil {
		table, err = sheet.Read(path, c.keptAwards, awardColumns)
	} else {
		table, err = sheet.Open(path, awardColumns)
	}
	if err != nil {
		c.fail(at, fmt.Errorf("the awards: %w", err))
		return
	}
	kept := [][]string{{"group", "name", "from", "until", "amount", "pool"}}
	seen := map[string]int{}
	for _, row := range table.Rows {
		cells, err := c.awardRow(row)
		key := strings.Join(cells, "\x00")
		if err == nil && seen[key] > 0 {
			err = row.Errorf("the same award is on line %d; remove one, or give them different names", seen[key])
		}
		if err != nil {
			c.mistakes = append(c.mistakes, err)
			continue
		}
		seen[key] = row.Line
		kept = append(kept, cells)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(kept) // to memory
	c.site.Awards.Text = text.String()
}

// awardRow gives a group its award, and returns the row in plain form.
func (c *checker) awardRow(row sheet.Row) (cells []string, err error) {
	cal := c.site.Policy.Calendar
	g := c.site.Group(row.Text("group"))
	if g == nil {
		return nil, row.Errorf("there is no group %q; check the name, or add a [[group]] to %s", row.Text("group"), c.site.Path)
	}
	award := pricing.Award{Name: row.Text("name")}
	if award.Span.From, err = row.Time("from", cal); err != nil {
		return nil, err
	}
	if award.Span.Until, err = row.Time("until", cal); err != nil {
		return nil, err
	}
	if award.Span.Length() == 0 {
		return nil, row.Errorf("until must be later than from; it is the first day left out")
	}
	if award.Amount, err = HoursIn(row, "amount"); err != nil {
		return nil, err
	}
	if award.Amount < 0 {
		return nil, row.Errorf("the amount is negative; to lower an award, change its row")
	}
	if award.Pool, err = c.site.Pool(cmp.Or(row.Text("pool"), string(event.General))); err != nil {
		return nil, row.Errorf("%w", err)
	}
	award.Name = cmp.Or(award.Name, c.nameless(award))
	g.Awards = append(g.Awards, award)
	show := func(t calendar.Time) string { return t.In(cal.Zone).Format(time.DateTime) }
	hours := big.NewRat(int64(award.Amount), int64(event.Hour)).FloatString(8)
	return []string{g.Name, award.Name, show(award.Span.From), show(award.Span.Until), hours, string(award.Pool)}, nil
}

// Group finds a group of the site file by its name or a former one, in any letter case. It is nil if there is none.
func (s *Site) Group(name string) *pricing.Group {
	same := func(other string) bool { return strings.EqualFold(other, name) }
	for i := range s.Policy.Groups {
		if g := &s.Policy.Groups[i]; same(g.Name) || slices.ContainsFunc(g.Formerly, same) {
			return g
		}
	}
	return nil
}
