package centre

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/reports/internal/statement"
	wb "corehours/reports/internal/workbook"
)

func (r Report) summary(b *wb.Book) {
	page := b.Page("Summary", 25, 12.5, 12.5, 12.5, 12.5, 12.5, 12.5)
	r.Head(page, cmp.Or(r.Centre, "All groups"), "Usage report")
	page.Lead(wb.Text(r.headline()).Bold())
	page.Gap(8)
	r.poolTable(page)
	r.utilisation(page)
	page.Heading("Worth a look")
	page.Item("Overdrawn", wb.Text(r.overdrawn()))
	page.Item("Findings", wb.Text(r.findings()))
	page.Item("Data quality", wb.Text(r.quality()))
}

func (r Report) headline() string {
	groups, users := map[string]bool{}, map[string]bool{}
	var jobs int64
	for _, u := range r.Figures.Users {
		groups[u.Group], users[u.User], jobs = true, true, jobs+u.Jobs
	}
	text := fmt.Sprintf("%s in %s ran %s.", words.Count(len(users), "user"), words.Count(len(groups), "group"), words.Count(jobs, "job"))
	var used, capacity event.Amount
	for _, n := range r.Figures.Nodes {
		used, capacity = used+n.Used, capacity+n.Capacity
	}
	if capacity > 0 {
		text += fmt.Sprintf(" They held %s of the %s core-hours that the nodes had.", words.Percent(used, capacity), words.Hours(capacity))
	}
	if cost := statement.Cost(r.Figures.Costs); cost != "" {
		text += " The cost to groups is " + cost + "."
	}
	return text
}

func (r Report) poolTable(page *wb.Sheet) {
	sums, groups := map[event.Pool]figures.Balance{}, map[event.Pool]int{}
	for _, b := range r.Figures.Balances {
		if sum := sums[b.Pool]; b.Quarter == r.Quarter {
			sums[b.Pool] = figures.Balance{Unit: b.Unit, Allocated: sum.Allocated + b.Allocated, Used: sum.Used + b.Used, Adjusted: sum.Adjusted + b.Adjusted}
			groups[b.Pool]++
		}
	}
	page.Head("Pool", "Groups", "Allocated", "Used", "Adjusted", "Balance", "Share used")
	format := r.scale()
	for _, pool := range slices.SortedFunc(maps.Keys(sums), statement.ComparePools) {
		sum := &statement.Pool{Balance: sums[pool]}
		sum.Pool = pool
		page.Row(wb.Text(fmt.Sprintf("%s (%s)", pool, sum.Unit)), wb.Count(groups[pool]).As(wb.Whole),
			wb.Hours(sum.Allocated).As(format), wb.Hours(sum.Used).As(format), wb.Hours(sum.Adjusted).As(format), sum.BalanceCell("CDE", page.Next(), format), sum.Share())
	}
}

func (r Report) overdrawn() string {
	const most = 8
	var pools []*statement.Pool
	for _, s := range r.Statements {
		for _, p := range s.Pools {
			if p.Overdrawn() {
				pools = append(pools, p)
			}
		}
	}
	if len(pools) == 0 {
		return "No group is over an allocation."
	}
	slices.SortStableFunc(pools, func(a, b *statement.Pool) int { return cmp.Compare(a.Left(), b.Left()) })
	var names []string
	for _, p := range pools[:min(most, len(pools))] {
		names = append(names, fmt.Sprintf("%s by %s (%s)", statement.GroupName(p.Group), words.Hours(-p.Left()), p.Pool))
	}
	if len(pools) > most {
		names = append(names, fmt.Sprintf("%d more on the Groups sheet", len(pools)-most))
	}
	return words.List(names) + "."
}

func (r Report) findings() string {
	stakes := map[string]event.Amount{}
	for _, a := range r.Figures.Advice {
		stakes[a.Kind] += a.AtStake
	}
	if len(stakes) == 0 {
		return "No job showed measured waste."
	}
	kinds := slices.SortedFunc(maps.Keys(stakes), func(a, b string) int { return cmp.Or(cmp.Compare(stakes[b], stakes[a]), cmp.Compare(a, b)) })
	for i, kind := range kinds {
		kinds[i] = strings.ToLower(statement.Problem(kind)) + " " + words.Hours(stakes[kind])
	}
	return "Core-hours at stake: " + strings.Join(kinds, "; ") + "."
}

func (r Report) quality() string {
	var found []string
	for _, c := range r.Checks {
		if c.Count > 0 {
			found = append(found, fmt.Sprintf("%s: %s.", c.Name, words.Exact(float64(c.Count), 0)))
		}
	}
	return cmp.Or(strings.Join(found, " "), fmt.Sprintf("None of the %d checks found anything.", len(r.Checks)))
}
