package ledger

import (
	"cmp"
	"context"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
)

// storeAssociations dates an account's parent. Its first holds for all earlier time; an undated change holds from now.
func (l *loader) storeAssociations(ctx context.Context) error {
	if len(l.associations) == 0 {
		return nil
	}
	stored, err := store.AssociationsTable.Select(ctx, l.Conn, store.Live+" order by from_time")
	if err != nil {
		return err
	}
	key := func(a event.Association) event.Association {
		return event.Association{Cluster: a.Cluster, Account: a.Account, User: a.User}
	}
	versions := map[event.Association][]event.Association{}
	for _, a := range stored {
		versions[key(a)] = append(versions[key(a)], a)
	}
	var rows []event.Association
	for _, a := range l.associations {
		all := versions[key(a)]
		a, changed := l.dateAssociation(a, all)
		l.counts.Count(len(all) > 0, !changed)
		if !slices.Contains(all, a) {
			rows = append(rows, a)
			versions[key(a)] = slices.Insert(all, firstAfter(all, a.Since, associationDate), a)
		}
	}
	rows = lastOfEach(rows, func(a event.Association) event.Association {
		dated := key(a)
		dated.Since = a.Since
		return dated
	})
	if !slices.ContainsFunc(rows, func(a event.Association) bool { return a.User == "" }) {
		return store.AssociationsTable.Upsert(ctx, l.Conn, l.batch, 4, rows)
	}
	return l.changeTree(ctx, rows)
}

func associationDate(a event.Association) calendar.Time { return a.Since }

// firstAfter finds the first of some versions, in order of date, that is dated after t.
func firstAfter[T any](versions []T, t calendar.Time, date func(T) calendar.Time) int {
	i, _ := slices.BinarySearchFunc(versions, t+1, func(v T, t calendar.Time) int { return cmp.Compare(date(v), t) })
	return i
}

// dateAssociation returns the version that a row stands for, and whether it differs from the one in force.
func (l *loader) dateAssociation(a event.Association, known []event.Association) (_ event.Association, changed bool) {
	dated := cmp.Or(a.Since, l.source.AsOf)
	if a.User != "" {
		dated = 0
	}
	if len(known) == 0 {
		a.Since = dated
		return a, true
	}
	inForce := known[max(0, firstAfter(known, cmp.Or(dated, l.now), associationDate)-1)]
	a.Parent = cmp.Or(a.Parent, inForce.Parent)
	a.Shares = cmp.Or(a.Shares, inForce.Shares)
	a.Since = inForce.Since
	changed = a != inForce
	switch {
	case dated != 0: // it is kept even when it changes nothing yet, since one of an earlier date may follow
		a.Since = dated
	case a.User == "" && inForce.Parent != "" && a.Parent != inForce.Parent:
		a.Since = l.now
	}
	return a, changed
}

// changeTree stores rows of the account tree. Charges are stale only from when someone's group changes.
func (l *loader) changeTree(ctx context.Context, rows []event.Association) error {
	if err := l.preparePricer(ctx); err != nil {
		return err
	}
	before, err := l.memberships(ctx)
	if err != nil {
		return err
	}
	if err := store.AssociationsTable.Upsert(ctx, l.Conn, l.batch, 4, rows); err != nil {
		return err
	}
	l.pricer = nil
	if err := l.preparePricer(ctx); err != nil {
		return err
	}
	after, err := l.memberships(ctx)
	differs := map[event.Membership]bool{}
	for _, m := range slices.Concat(before, after) {
		differs[m.Membership] = !differs[m.Membership]
	}
	for m, changed := range differs {
		if changed {
			l.markStale(m.From)
		}
	}
	return err
}
