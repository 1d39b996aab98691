// Package statement lays out one group's workbook. A Statement holds that group's figures and no other's.
package statement

import (
	"iter"

	"corehours/internal/event"
	"corehours/ledger/figures"
	"corehours/reports/internal/period"
	"corehours/reports/internal/workbook"
)

// Statement is one group's part of a quarter.
type Statement struct {
	*period.Period
	Group string
	Pools []*Pool // the group's own nodes first

	balances []figures.Balance // of all quarters up to this one
	days     []figures.DayUse
	users    []figures.UserUse
	rules    []figures.RuleUse
	nodes    []figures.NodeUse
	owned    []figures.OwnedCores
	postings []figures.Posting
	costs    []figures.Cost
	awards   []event.AwardState
	advice   []figures.Advice
}

// Split parts a quarter's figures by group.
func Split(f *figures.Quarter, p *period.Period) []*Statement {
	balances := byGroup(f.Balances, func(r *figures.Balance) string { return r.Group })
	days := byGroup(f.Days, func(r *figures.DayUse) string { return r.Group })
	users := byGroup(f.Users, func(r *figures.UserUse) string { return r.Group })
	rules := byGroup(f.Rules, func(r *figures.RuleUse) string { return r.Group })
	nodes := byGroup(f.Nodes, func(r *figures.NodeUse) string { return r.Owner })
	owned := byGroup(f.Owned, func(r *figures.OwnedCores) string { return r.Group })
	postings := byGroup(f.Postings, func(r *figures.Posting) string { return r.Group })
	costs := byGroup(f.Costs, func(r *figures.Cost) string { return r.Group })
	advice := byGroup(f.Advice, func(r *figures.Advice) string { return r.Group })
	awards := byGroup(f.Awards, func(r *event.AwardState) string { return r.Group })
	delete(nodes, "") // nobody's, not those of jobs without an account
	all := make([]*Statement, len(f.Groups))
	for i, g := range f.Groups {
		s := &Statement{
			Period: p, Group: g, balances: balances[g], days: days[g], users: users[g], rules: rules[g],
			nodes: nodes[g], owned: owned[g], postings: postings[g], costs: costs[g],
		}
		for _, a := range advice[g] {
			if !a.StaffOnly {
				s.advice = append(s.advice, a)
			}
		}
		s.awards = awards[g]
		s.gatherPools(f.Pools, f.Prices)
		all[i] = s
	}
	return all
}

func byGroup[T any](rows []T, group func(*T) string) map[string][]T {
	parts := map[string][]T{}
	for i := range rows {
		g := group(&rows[i])
		parts[g] = append(parts[g], rows[i])
	}
	return parts
}

// Name is the group's name for a reader.
func (s *Statement) Name() string { return GroupName(s.Group) }

// GroupName also names the group of jobs that had no account.
func GroupName(group string) string {
	if group == "" {
		return "(no account)"
	}
	return group
}

// Book lays out the workbook. With nil for jobs it has no job sheets, and says so.
func (s *Statement) Book(jobs iter.Seq[[]figures.ChargedRun]) *workbook.Book {
	b := s.NewBook("Statement of " + s.Name())
	s.summary(b, jobs != nil)
	s.usersSheet(b)
	if len(s.nodes) > 0 {
		s.nodesSheet(b)
	}
	s.adjustmentsSheet(b)
	s.adviceSheet(b)
	if jobs != nil {
		s.jobsSheet(b, jobs)
	}
	if len(s.rules) > 0 {
		s.rulesSheet(b)
	}
	s.dailySheet(b)
	return b
}
