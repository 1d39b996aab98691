package site

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/pricing"
)

// accountClaim is a group's hold on an account, with its place in the file.
type accountClaim struct {
	pricing.Claim
	group string
	at    place
}

// accounts gives each group its accounts, and sees that no job has two payers.
// A group that lists none has those of its own names, wherever no [[group.account]] says otherwise.
func (c *checker) accounts(sections []groupSection) {
	taken := map[string][]accountClaim{}
	plain := map[string]accountClaim{}
	for i, section := range sections {
		at, g := place("group").item(i), &c.site.Policy.Groups[i]
		for j, keys := range section.Claims {
			claim := c.claim(at.key("account").item(j), keys)
			c.take(taken, accountClaim{claim, g.Name, at.key("account").item(j)})
			g.Claims = append(g.Claims, claim)
		}
		g.Accounts = section.Accounts.words()
		if section.Accounts == nil {
			g.Accounts = slices.DeleteFunc(append([]string{g.Name}, g.Formerly...), func(name string) bool {
				return slices.ContainsFunc(g.Claims, func(own pricing.Claim) bool { return strings.EqualFold(own.Account, name) })
			})
		}
		for _, account := range g.Accounts {
			mine := accountClaim{pricing.Claim{Account: account, Span: calendar.Always}, g.Name, at.key("accounts")}
			if other, ok := plain[strings.ToLower(account)]; ok && other.group != g.Name {
				c.twoGroups(mine, other)
			} else if section.Accounts != nil {
				c.refusePattern(mine.at, account)
				c.take(taken, mine)
			}
			plain[strings.ToLower(account)] = mine
		}
	}
}

func (c *checker) claim(at place, keys accountSection) pricing.Claim {
	claim := pricing.Claim{Account: c.need(at.key("name"), keys.Name, `"chem"`), Users: keys.Users.words(), Span: c.span(at, keys.dateKeys)}
	claim.Cluster = parsed(c, at.key("cluster"), keys.Cluster, c.site.Cluster).Name
	c.refusePattern(at.key("name"), claim.Account)
	for _, user := range claim.Users {
		c.refusePattern(at.key("users"), user)
	}
	if keys.Users != nil && len(claim.Users) == 0 {
		c.fail(at.key("users"), errors.New("users is empty; for all users, leave the key out"))
	}
	return claim
}

func (c *checker) refusePattern(at place, name string) {
	if strings.ContainsAny(name, "*?[") {
		c.fail(at, fmt.Errorf("%q is a pattern, and only rules take those; list the names, or the account above them in the tree", name))
	}
}

func (c *checker) take(taken map[string][]accountClaim, mine accountClaim) {
	account := strings.ToLower(mine.Account)
	if i := slices.IndexFunc(taken[account], mine.clashes); i >= 0 {
		c.twoGroups(mine, taken[account][i])
	}
	taken[account] = append(taken[account], mine)
}

func (a accountClaim) clashes(b accountClaim) bool {
	sameUsers := len(a.Users)+len(b.Users) == 0 || slices.ContainsFunc(a.Users, func(user string) bool {
		return slices.ContainsFunc(b.Users, func(other string) bool { return strings.EqualFold(user, other) })
	})
	sameCluster := a.Cluster == "" || b.Cluster == "" || a.Cluster == b.Cluster
	return a.group != b.group && sameUsers && sameCluster && a.Span.Clip(b.Span).Length() > 0
}

func (c *checker) twoGroups(mine, other accountClaim) {
	c.fail(mine.at, fmt.Errorf("account %q is in two groups, %q and %q (line %d); keep it in the one that pays, "+
		"or give each a [[group.account]] with its own dates or users", mine.Account, mine.group, other.group, c.line(other.at)))
}
