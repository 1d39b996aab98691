// Package fairtree keeps decaying usage in a tree of accounts and users, and ranks the users by Slurm's Fair Tree rule:
// every user of an account that has had less of its share outranks every user of a sibling that has had more.
package fairtree

import (
	"cmp"
	"math"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Tree is the account tree. Accounts and users that it was not told of join it when first seen, with one share.
type Tree struct {
	root     *Member
	members  map[name]*Member
	users    []*Member
	halfLife calendar.Seconds
	decayed  calendar.Time // usage stands as of this time
	ranked   bool
}

type name struct{ account, user string }

// Member is an account, or a user in an account.
type Member struct {
	parent   *Member
	children []*Member
	user     bool
	shares   float64

	usage   float64 // decayed
	rate    float64 // of the jobs now running
	fresh   float64 // used since the last decay, up to counted
	counted calendar.Time

	score float64
	rank  int
}

// New builds the tree. A half-life of zero means that usage never decays.
func New(associations []event.Association, halfLife calendar.Seconds) *Tree {
	t := &Tree{root: &Member{}, halfLife: halfLife}
	t.members = map[name]*Member{{account: "root"}: t.root}
	for _, a := range associations {
		m := t.member(name{a.Account, a.User})
		m.shares = float64(a.Shares)
		if a.User == "" && a.Parent != "" {
			m.moveUnder(t.member(name{account: a.Parent}))
		}
	}
	return t
}

// User returns a user's place in an account.
func (t *Tree) User(account, user string) *Member {
	return t.member(name{account, cmp.Or(user, "(unknown)")})
}

func (t *Tree) member(n name) *Member {
	m := t.members[n]
	if m == nil {
		m = &Member{shares: 1, user: n.user != "", parent: t.root}
		if m.user {
			m.parent = t.member(name{account: n.account})
			t.users, t.ranked = append(t.users, m), false
		}
		m.parent.children = append(m.parent.children, m)
		t.members[n] = m
	}
	return m
}

func (m *Member) moveUnder(parent *Member) {
	for above := parent; above != nil; above = above.parent {
		if above == m {
			return // a loop in the tree: the account stays where it is
		}
	}
	m.parent.children = slices.DeleteFunc(m.parent.children, func(c *Member) bool { return c == m })
	m.parent, parent.children = parent, append(parent.children, m)
}

// Use changes the rate at which a user accrues usage: up when a job starts, and down when it ends.
func (m *Member) Use(now calendar.Time, rate float64) {
	m.fresh += m.rate * float64(now.Sub(m.counted))
	m.rate, m.counted = m.rate+rate, now
}

// Decay ages all usage and adds what was used since the last call. Only this changes the ranking.
func (t *Tree) Decay(now calendar.Time) {
	kept := 1.0
	if t.halfLife > 0 {
		kept = math.Exp2(-float64(now.Sub(t.decayed)) / float64(t.halfLife))
	}
	for _, u := range t.users {
		u.Use(now, 0)
		// The conversion forbids a fused multiply-add, which would round differently on some processors.
		u.usage, u.fresh = float64(u.usage*kept)+u.fresh, 0
	}
	t.decayed, t.ranked = now, false
}

// Factor is the user's rank as a fraction: 1 for the best served next, and 1/users for the last.
func (t *Tree) Factor(user *Member) float64 {
	if !t.ranked {
		t.root.scoreChildren()
		next := len(t.users)
		rank(t.root.children, &next, 0)
		t.ranked = true
	}
	return float64(user.rank) / float64(len(t.users))
}

// scoreChildren sums an account's usage, and scores each child by its fraction of the shares over its fraction of the usage.
func (m *Member) scoreChildren() {
	var shares float64
	m.usage = 0
	for _, c := range m.children {
		if !c.user {
			c.scoreChildren()
		}
		shares, m.usage = shares+c.shares, m.usage+c.usage
	}
	for _, c := range m.children {
		switch {
		case c.shares == 0:
			c.score = 0
		case c.usage <= 0:
			c.score = math.Inf(1)
		default:
			c.score = (c.shares / shares) / (c.usage / m.usage)
		}
	}
}

// rank walks siblings from the best score down, handing out ranks from next. Tied users share a rank, and tied accounts
// pool their children. Users tied with an account share a rank with its best user, which is passed down as shared.
func rank(siblings []*Member, next *int, shared int) {
	slices.SortFunc(siblings, func(a, b *Member) int { return cmp.Compare(b.score, a.score) })
	for len(siblings) > 0 {
		tied := 1
		for tied < len(siblings) && siblings[tied].score == siblings[0].score {
			tied++
		}
		var pooled []*Member
		for _, m := range siblings[:tied] {
			switch {
			case m.user:
				shared = cmp.Or(shared, *next)
				m.rank = shared
				*next--
			case tied == 1:
				pooled = m.children
			default:
				pooled = append(pooled, m.children...)
			}
		}
		rank(pooled, next, shared)
		siblings, shared = siblings[tied:], 0
	}
}
