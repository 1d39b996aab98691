package ledger

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

type nodeName struct{ cluster, name string }

// storeNodes dates an inventory. A node's first holds for all earlier time; an undated change holds from now.
func (l *loader) storeNodes(ctx context.Context) error {
	if len(l.nodes) == 0 {
		return nil
	}
	stored, err := store.HardwareTable.Select(ctx, l.Conn, store.Live+" order by from_time")
	if err != nil {
		return err
	}
	versions := map[nodeName][]event.Node{}
	for _, n := range stored {
		versions[nodeName{n.Cluster, n.Name}] = append(versions[nodeName{n.Cluster, n.Name}], n)
	}
	var rows []event.Node
	var anyNew bool
	for _, n := range l.nodes {
		name := nodeName{n.Cluster, n.Name}
		all, dated := versions[name], cmp.Or(n.Since, l.source.AsOf)
		if n.Since = dated; len(all) == 0 {
			l.counts.New++
			versions[name], rows, anyNew = []event.Node{n}, append(rows, n), true
			continue
		}
		n.Since = cmp.Or(dated, l.now)
		next, _ := slices.BinarySearchFunc(all, n.Since+1, func(v event.Node, t calendar.Time) int { return cmp.Compare(v.Since, t) })
		inForce := all[max(0, next-1)]
		sameDate := inForce.Since == n.Since
		inForce.Since = n.Since
		l.counts.Count(true, inForce == n)
		// A dated inventory is kept even when it changes nothing yet: one of an earlier date may follow.
		if inForce == n && (dated == 0 || sameDate) {
			continue
		}
		if inForce.Hardware != n.Hardware && n.Since <= all[0].Since {
			l.markStale(0)
		} else if inForce.Hardware != n.Hardware {
			l.markStale(n.Since)
		}
		versions[name], rows = slices.Insert(all, next, n), append(rows, n)
	}
	if len(rows) == 0 {
		return nil
	}
	if anyNew {
		from, err := duck.Value[calendar.Time](ctx, l.Conn, "select coalesce(min(from_time), ?) from books.charges where unknown_size and "+store.Live, int64(calendar.Forever))
		if l.markStale(from); err != nil {
			return err
		}
	}
	l.pricer = nil
	return store.HardwareTable.Upsert(ctx, l.Conn, l.batch, 3, lastOfEach(rows, func(n event.Node) event.Node {
		return event.Node{Cluster: n.Cluster, Name: n.Name, Since: n.Since}
	}))
}

func lastOfEach[T any, K comparable](rows []T, key func(T) K) []T {
	last := map[K]T{}
	for _, row := range rows {
		last[key(row)] = row
	}
	return slices.Collect(maps.Values(last))
}

func (t *Tx) markStale(from calendar.Time) {
	if t.nextRun > 1 {
		t.staleFrom = min(t.staleFrom, from)
	}
}

// mergeRows counts rows against those stored, and returns the ones that are new or changed once combined with them.
func mergeRows[T, K comparable](counts *records.Counts, stored, rows []T, key func(T) K, combine func(known, row T) T) []T {
	current := make(map[K]T, len(stored))
	for _, row := range stored {
		current[key(row)] = row
	}
	var changed []T
	for _, row := range rows {
		known, ok := current[key(row)]
		if ok {
			row = combine(known, row)
		}
		if counts.Count(ok, known == row); known != row {
			current[key(row)], changed = row, append(changed, row)
		}
	}
	return lastOfEach(changed, key)
}

func (l *loader) storeAssociations(ctx context.Context) error {
	if len(l.associations) == 0 {
		return nil
	}
	stored, err := store.AssociationsTable.Select(ctx, l.Conn, store.Live)
	key := func(a event.Association) [3]string { return [3]string{a.Cluster, a.Account, a.User} }
	rows := mergeRows(&l.counts, stored, l.associations, key, func(known, a event.Association) event.Association {
		a.Parent, a.Shares = cmp.Or(a.Parent, known.Parent), cmp.Or(a.Shares, known.Shares)
		return a
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := store.AssociationsTable.Upsert(ctx, l.Conn, l.batch, 3, rows); err != nil || !slices.ContainsFunc(rows, func(a event.Association) bool { return a.User == "" }) {
		return err
	}
	l.pricer = nil
	if err := l.preparePricer(ctx); err != nil {
		return err
	}
	// Only an account that now belongs to another group makes charges stale.
	return duck.Each(ctx, l.Conn, func(c *store.ChargeRow) []any { return []any{&c.Cluster, &c.Account, &c.Group, &c.Span.From} }, func(c *store.ChargeRow) error {
		if l.pricer.Group(c.Cluster, c.Account) != c.Group {
			l.markStale(c.Span.From)
		}
		return nil
	}, "select cluster, account, group_name, min(from_time) from books.charges where "+store.Live+" group by all")
}

func (l *loader) storeOutages(ctx context.Context) error {
	if len(l.outages) == 0 {
		return nil
	}
	first := slices.MinFunc(l.outages, func(a, b event.Outage) int { return cmp.Compare(a.Start, b.Start) })
	stored, err := store.OutagesTable.Select(ctx, l.Conn, store.Live+" and start >= ?", int64(first.Start))
	if err != nil {
		return err
	}
	key := func(o event.Outage) event.Outage { o.End, o.Reason = 0, ""; return o }
	return store.OutagesTable.Upsert(ctx, l.Conn, l.batch, 4, mergeRows(&l.counts, stored, l.outages, key, func(known, o event.Outage) event.Outage {
		if o.End == 0 && known.End != 0 {
			return known
		}
		return o
	}))
}

// storeSamples counts nothing, as each sample shares its row with a node.
func (l *loader) storeSamples(ctx context.Context) error {
	if len(l.samples) == 0 {
		return nil
	}
	rows := make([]store.SampleRow, len(l.samples))
	for i, s := range l.samples {
		s.Time = cmp.Or(s.Time, l.source.AsOf, l.source.Taken, l.now)
		rows[i] = store.SampleRow{Sample: s, LoadHundredths: max(-1, int64(math.Round(100*s.CPULoad)))}
	}
	return store.SamplesTable.Exec(ctx, l.Conn, rows, `insert into books.samples select distinct on (cluster, node, time) ?, *
		from staged() anti join books.samples using (cluster, node, time) order by time, cluster, node`, l.batch)
}
