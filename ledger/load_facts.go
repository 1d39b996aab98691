package ledger

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
)

func lastOfEach[T any, K comparable](rows []T, key func(T) K) []T {
	last := map[K]T{}
	for _, row := range rows {
		last[key(row)] = row
	}
	return slices.Collect(maps.Values(last))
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

func (l *loader) storeSettings(ctx context.Context) error {
	if len(l.settings) == 0 {
		return nil
	}
	stored, err := store.SettingsTable.Select(ctx, l.Conn, store.Live)
	if err != nil {
		return err
	}
	key := func(s event.Setting) event.Setting { return event.Setting{Cluster: s.Cluster, Name: s.Name} }
	rows := mergeRows(new(records.Counts), stored, l.settings, key, func(_, s event.Setting) event.Setting { return s })
	if slices.ContainsFunc(rows, func(s event.Setting) bool { return s.Name == event.AllocatesMemory }) {
		l.pricer = nil
		l.markStale(0)
	}
	return store.SettingsTable.Upsert(ctx, l.Conn, l.batch, 2, rows)
}
