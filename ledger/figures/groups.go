package figures

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Groups returns the names of all groups: those of the site file, and those that have entries.
func Groups(ctx context.Context, b *store.DB) ([]string, error) {
	return duck.Values[string](ctx, b.Conn, `select group_name from books.groups where `+store.Live+`
		union select group_name from books.totals where since <= books.as_of() order by 1`)
}

// FindGroup returns a group's name as the books have it, or else as one of also does. Letter case does not matter.
func FindGroup(ctx context.Context, b *store.DB, name string, also ...string) (string, error) {
	known, err := Groups(ctx, b)
	if err != nil {
		return "", err
	}
	found, ok := MatchGroup(slices.Concat(also, known), name)
	if !ok {
		today, err := duck.Values[string](ctx, b.Conn, "select today from books.renamed where lower(former) = lower(?)", name)
		if err != nil || len(today) > 0 {
			return cmp.Or(today...), err
		}
		return "", fmt.Errorf("there is no group %q; `corehours balance --all` shows the groups, "+
			"and a [[group]] in the site file makes a new one", name)
	}
	return found, nil
}

// MatchGroup finds a name among some groups: as it is written or, failing that, in any letter case.
func MatchGroup(groups []string, name string) (found string, ok bool) {
	if slices.Contains(groups, name) {
		return name, true
	}
	i := slices.IndexFunc(groups, func(group string) bool { return strings.EqualFold(group, name) })
	if i < 0 {
		return "", false
	}
	return groups[i], true
}
