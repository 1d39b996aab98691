package reconcile

import (
	"slices"

	"corehours/internal/event"
)

// takeReport gives each account its own CPU time: sreport's total for an account includes all those under it.
// It reports whether the tree had to be guessed.
func (b *builder) takeReport(n int) (guessed bool) {
	report, parents := b.Reports[n], b.parents()
	unit := event.Amount(report.Unit) * second
	indented := len(report.Accounts) > 1 && report.Accounts[0].Indent == 0 && report.Accounts[1].Indent > 0
	var path []int // from the top to the account before this one
	for i, a := range report.Accounts {
		total := event.Amount(a.Total) * second
		l := b.line(a.Name)
		l.Sreport, l.withoutUser, l.slack = total, total-event.Amount(a.Users)*second, unit
		parent, known := parents[a.Name]
		guessed = guessed || !indented && !known && len(path) > 0
		isParent := func(j int) bool {
			above := report.Accounts[j]
			switch {
			case indented:
				return above.Indent < a.Indent
			case known:
				return above.Name == parent
			}
			// Without a tree, the parent is the nearest account above that still has room for this one.
			room := b.line(above.Name)
			return above.Name == "root" || room.withoutUser+room.slack > total
		}
		for len(path) > 0 && !isParent(path[len(path)-1]) {
			path = path[:len(path)-1]
		}
		if len(path) > 0 {
			above := b.line(report.Accounts[path[len(path)-1]].Name)
			above.Sreport, above.withoutUser = above.Sreport-total, above.withoutUser-total
			if unit > second {
				above.slack += unit
			}
		}
		path = append(path, i)
	}
	for _, a := range report.Accounts {
		l := b.line(a.Name)
		if repeated := event.Amount(a.Repeated) * second; l.withoutUser < 0 && l.withoutUser+repeated >= 0 {
			l.withoutUser += repeated
		}
		if unit == second && l.withoutUser < 0 {
			b.note("%s: the report disagrees with itself: its users' rows come to %s CPU-hours more than the account's, and are taken.", a.Name, hours(-l.withoutUser))
			l.Sreport, l.withoutUser = l.Sreport-l.withoutUser, 0
		}
	}
	return guessed
}

func (b *builder) parents() map[string]string {
	parents := map[string]string{}
	for _, a := range b.links {
		if a.User == "" && a.Parent != "" {
			parents[a.Account] = a.Parent
		}
	}
	for _, a := range b.Associations {
		if a.User == "" && a.Parent != "" && b.concerns(a.Cluster) {
			parents[a.Account] = a.Parent
		}
	}
	return parents
}

// owners returns the account of each association that a reservation is for, as far as a listing says.
func (b *builder) owners(ids, accounts, users []string) []string {
	var owners []string
	for _, a := range b.Associations {
		if b.concerns(a.Cluster) && slices.Contains(ids, a.ID) {
			owners = append(owners, a.Account)
		}
	}
	if len(owners) > 0 || len(users) == 0 {
		return append(owners, accounts...)
	}
	for _, a := range b.links {
		if slices.Contains(users, a.User) && (len(accounts) == 0 || slices.Contains(accounts, a.Account)) {
			owners = append(owners, a.Account)
		}
	}
	if len(owners) == 0 && slices.Equal(users, []string{"root"}) {
		return users // every Slurm has root in an account of that name
	}
	return owners
}
