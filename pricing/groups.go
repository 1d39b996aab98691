package pricing

import (
	"cmp"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// groups says who pays for a job: the group that claims its account or the nearest one above it, or else the account itself.
type groups struct {
	claims  map[string][]groupClaim // by account in lower case, the strongest first
	parents map[accountName][]dated[string]
	names   map[string]bool // of groups, today's and former, in lower case
	byUser  bool

	known map[member][]payer
}

type (
	accountName struct{ cluster, name string }
	member      struct{ cluster, account, user string }
)

type groupClaim struct {
	Claim
	group string
}

// payer is who pays until a time.
type payer struct {
	until calendar.Time
	group string
	apart bool // the account stands for itself, under a name that tells it from a group's
}

func newGroups(policy *Policy, facts event.Facts) groups {
	g := groups{
		claims:  map[string][]groupClaim{},
		parents: map[accountName][]dated[string]{},
		names:   map[string]bool{},
		known:   map[member][]payer{},
	}
	for _, name := range facts.FormerNames {
		g.names[strings.ToLower(name)] = true
	}
	for _, withUsers := range []bool{true, false} {
		for _, group := range policy.Groups {
			for _, c := range group.Claims {
				if len(c.Users) > 0 == withUsers {
					g.claim(group.Name, c)
				}
			}
		}
	}
	for _, group := range policy.Groups {
		for _, account := range group.Accounts {
			g.claim(group.Name, Claim{Account: account, Span: calendar.Always})
		}
		for _, name := range append([]string{group.Name}, group.Formerly...) {
			g.names[strings.ToLower(name)] = true
		}
	}
	g.plant(facts.Accounts)
	return g
}

func (g *groups) claim(group string, c Claim) {
	account := strings.ToLower(c.Account)
	g.claims[account] = append(g.claims[account], groupClaim{c, group})
	g.byUser = g.byUser || len(c.Users) > 0
}

// plant dates the account tree. An account's first parent holds for all earlier time.
func (g *groups) plant(accounts []event.Association) {
	byDate := func(a, b event.Association) int { return cmp.Compare(a.Since, b.Since) }
	for _, a := range slices.SortedStableFunc(slices.Values(accounts), byDate) {
		if a.User != "" || a.Parent == "" {
			continue
		}
		name := accountName{a.Cluster, strings.ToLower(a.Account)}
		span := calendar.Always
		if earlier := g.parents[name]; len(earlier) > 0 {
			earlier[len(earlier)-1].span.Until = a.Since
			span.From = a.Since
		}
		g.parents[name] = append(g.parents[name], dated[string]{span, strings.ToLower(a.Parent)})
	}
}

// payers returns who pays through all time.
func (g *groups) payers(m member) []payer {
	if !g.byUser {
		m.user = ""
	}
	all, ok := g.known[m]
	if ok {
		return all
	}
	m = member{strings.Clone(m.cluster), strings.Clone(m.account), strings.Clone(m.user)}
	for t := calendar.Time(0); t < calendar.Forever; {
		next := g.find(m, t)
		if last := len(all) - 1; last >= 0 && all[last].group == next.group {
			all = all[:last]
		}
		all = append(all, next)
		t = next.until
	}
	remember(g.known, m, all)
	return all
}

func (g *groups) find(m member, t calendar.Time) payer {
	until := calendar.Forever
	name := strings.ToLower(m.account)
	for range len(g.parents) + 1 { // a tree put together from several exports may hold a loop
		for _, c := range g.claims[name] {
			if !c.takes(m) {
				continue
			}
			until = min(until, nextEdge(c.Span, t))
			if c.Span.Holds(t) {
				return payer{until: until, group: c.group}
			}
		}
		name = valueAt(g.parents[accountName{m.cluster, name}], t, &until)
		if name == "" {
			break
		}
	}
	if g.names[strings.ToLower(m.account)] {
		return payer{until: until, group: m.account + " (account)", apart: true}
	}
	return payer{until: until, group: cmp.Or(m.account, "(no account)")}
}

func (c *Claim) takes(m member) bool {
	isUser := func(user string) bool { return strings.EqualFold(user, m.user) }
	return (c.Cluster == "" || c.Cluster == m.cluster) && (len(c.Users) == 0 || slices.ContainsFunc(c.Users, isUser))
}

func (g *groups) at(m member, t calendar.Time) payer {
	all := g.payers(m)
	for _, p := range all {
		if t < p.until {
			return p
		}
	}
	return all[len(all)-1]
}

// Group returns who pays for a user's jobs under an account at a time.
func (p *Pricer) Group(cluster, account, user string, t calendar.Time) string {
	return p.groups.at(member{cluster, account, user}, t).group
}

// Memberships returns who pays for them through all time.
func (p *Pricer) Memberships(cluster, account, user string) []event.Membership {
	var all []event.Membership
	var from calendar.Time
	for _, payer := range p.groups.payers(member{cluster, account, user}) {
		all = append(all, event.Membership{Cluster: cluster, Account: account, User: user, From: from, Group: payer.group})
		from = payer.until
	}
	return all
}
