package statement

import (
	"cmp"
	"fmt"
	"slices"

	"corehours/internal/event"
	"corehours/ledger/figures"
	wb "corehours/reports/internal/workbook"
)

// member is one user's part of the statement.
type member struct {
	figures.UserUse // over all pools; Amount and Premium only over those in the first pool's unit
	pools           []event.Amount
}

func (s *Statement) members() (all []member, sum figures.UserUse) {
	unit, _ := s.oneUnit()
	for _, u := range s.users {
		if len(all) == 0 || all[len(all)-1].User != u.User {
			all = append(all, member{figures.UserUse{User: u.User}, make([]event.Amount, len(s.Pools))})
		}
		m, p := &all[len(all)-1], s.pool(u.Pool)
		if m.pools[slices.Index(s.Pools, p)] = u.Amount; p.Unit != unit {
			u.Amount, u.Premium = 0, 0
		}
		addUse(&m.UserUse, u)
		addUse(&sum, u)
	}
	slices.SortStableFunc(all, func(a, b member) int { return cmp.Compare(b.Amount, a.Amount) })
	return all, sum
}

func (s *Statement) userWidth(least float64) float64 {
	return wb.Fit(least, s.users, func(u figures.UserUse) string { return u.User })
}

func (s *Statement) usersSheet(b *wb.Book) {
	members, sum := s.members()
	unit, shared := s.oneUnit()
	format := s.scale()
	amount := func(name string) wb.Column { return wb.Column{Name: name, Width: 13.5, Format: format, Sum: true} }
	all, note := "All use", fmt.Sprintf("Charges in %s, the largest first.", unit)
	if !shared {
		all, note = "All "+unit, fmt.Sprintf("Charges in each pool's own unit. The share and what memory added are of the %s.", unit)
	}
	layout := wb.Layout{
		Name: "Users", Title: "Use by user", Empty: "Nobody in the group ran a job in this quarter.",
		Note:    note + " “Added by memory” is how much less the jobs would have cost by their cores alone. Hours held are unpriced.",
		Columns: []wb.Column{{Name: "User", Width: s.userWidth(18)}, {Name: "Jobs", Width: 9, Format: wb.Whole, Sum: true}},
	}
	pools := s.Pools
	if len(pools) == 1 {
		pools = nil
	}
	for _, p := range pools {
		layout.Columns = append(layout.Columns, amount(s.label(p.Pool, p.Unit)))
	}
	layout.Columns = append(layout.Columns, amount(all), wb.Column{Name: "Share of group", Width: 10, Format: wb.Percent}, amount("Added by memory"))
	if layout.Columns = append(layout.Columns, amount("CPU-hours held")); sum.GPUs > 0 {
		layout.Columns = append(layout.Columns, amount("GPU-hours held"))
	}
	t := b.Table(layout)
	for _, m := range members {
		row := []wb.Cell{wb.Text(cmp.Or(m.User, "(unknown)")), wb.Count(m.Jobs)}
		for i := range pools {
			row = append(row, wb.Hours(m.pools[i]))
		}
		row = append(row, wb.Hours(m.Amount).Bold(), wb.Ratio(m.Amount, sum.Amount), wb.Hours(m.Premium), wb.Hours(m.CPUs), wb.Hours(m.GPUs))
		t.Row(row[:len(layout.Columns)]...)
	}
}
