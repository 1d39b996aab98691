package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"corehours/ledger/store"
)

// storeNames follows the renaming of groups. A former name stays known after the site file has dropped it.
func (t *Tx) storeNames(ctx context.Context) error {
	known, err := store.NamesTable.Select(ctx, t.Conn, store.Live)
	if err != nil {
		return err
	}
	today := map[string]string{}
	for _, r := range known {
		today[r.Former] = r.Today
	}
	rename := func(from, to string) {
		for former, now := range today {
			if now == from {
				today[former] = to
			}
		}
		today[from] = to
		delete(today, to)
	}
	groups := slices.Sorted(maps.Keys(t.policy.Formerly))
	for _, group := range groups {
		for _, former := range t.policy.Formerly[group] {
			rename(former, group)
		}
	}
	for _, group := range groups {
		other, taken := today[group]
		if !taken {
			continue
		}
		if _, listed := t.policy.Formerly[other]; listed {
			return fmt.Errorf("the books know %q as a former name of %s, whose history it would take; give the group another name", group, other)
		}
		rename(other, group) // the renaming was taken back
	}
	if len(today) == 0 && len(known) == 0 {
		return nil
	}
	var rows []store.Renaming
	for former, now := range today {
		rows = append(rows, store.Renaming{Former: former, Today: now})
	}
	return store.NamesTable.Replace(ctx, t.Conn, t.batch, "true", rows)
}
