package ledger

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Posting is a change that staff made by hand.
type Posting struct {
	Batch           int64
	Time            calendar.Time
	Command, Reason string
	undone          bool
}

// Undo reverses a posting by hand by further entries. Batch 0 is the last one that still stands.
func (t *Tx) Undo(ctx context.Context, batch int64) (Posting, error) {
	fields := func(p *Posting) []any { return []any{&p.Batch, &p.Time, &p.Command, &p.Reason, &p.undone} }
	all, err := duck.All(ctx, t.Conn, fields, script("postings_by_hand"))
	if err != nil {
		return Posting{}, err
	}
	i := slices.IndexFunc(all, func(p Posting) bool { return p.Batch == batch || batch == 0 && !p.undone })
	switch {
	case i < 0 && batch == 0:
		return Posting{}, errors.New("no grant, transfer, refund or charge is left to undo; to undo a file, give --import FILE")
	case i < 0:
		return Posting{}, fmt.Errorf("batch %d is no grant, transfer, refund or charge; the view entries gives each posting's batch", batch)
	case all[i].undone:
		return Posting{}, fmt.Errorf("batch %d has been undone already", batch)
	}
	batch = all[i].Batch
	t.settled = false
	reversed, err := duck.All(ctx, t.Conn, allotments.Fields,
		"select kind, quarter, group_name, pool, -amount from books.totals where since = ? and kind in ('grant', 'transfer')", batch)
	if err != nil {
		return Posting{}, err
	}
	for _, a := range reversed {
		if a.Kind == event.KindGrant {
			if err := t.checkTakeBack(ctx, a); err != nil {
				return Posting{}, err
			}
		}
	}
	if err := t.postAmounts(ctx, reversed); err != nil {
		return Posting{}, err
	}
	return all[i], t.Conn.Exec(ctx, fmt.Sprintf(`
		update books.refunds set until = %[1]d where since = %[2]d;
		update books.other_use_rows set until = %[1]d where since = %[2]d;
		insert into books.undone values (%[1]d, %[2]d, 0)`, t.batch, batch))
}

// loadedTables are those whose rows carry the number of their load, with the columns by which a later row replaces an earlier one.
var loadedTables = []struct{ name, key string }{
	{"books.run_rows", "run"},
	{"books.hardware", "cluster, node, from_time"},
	{"books.inventories", "cluster, time"},
	{"books.outages", "cluster, node, start, kind"},
	{"books.associations", "cluster, account, user_name, from_time"},
	{"books.job_details", "cluster, job_id_raw, submit"},
	{"books.reservations", "cluster, name, from_time"},
	{"books.settings", "cluster, name"},
	{"books.rejects", "id"},
	{"books.doubts", "id"},
}

// Unloaded says what undoing a file did.
type Unloaded struct {
	Source string
	Loaded calendar.Time
	Later  []string // files loaded since that reach over the same time, and may have repeated some of its jobs

	load int64
}

// UndoImport takes back the last load of a file that changed anything. What later files changed again stays.
func (t *Tx) UndoImport(ctx context.Context, name string) (Unloaded, error) {
	u, err := t.findLoad(ctx, name)
	if err != nil {
		return u, err
	}
	if _, err := t.Settle(ctx); err != nil {
		return u, err
	}
	t.settled = false
	runs, err := duck.Values[store.RunID](ctx, t.Conn, "select run from books.run_rows where load = ? and "+store.Live, u.load)
	if err != nil {
		return u, err
	}
	if err := t.supersede(ctx, runs, store.ChargeRows.Name); err != nil {
		return u, err
	}
	if err := t.Conn.Exec(ctx, "insert into books.undone values (?, 0, ?)", t.batch, u.load); err != nil {
		return u, err
	}
	for _, table := range loadedTables {
		if err := t.Conn.Exec(ctx, fmt.Sprintf(script("undo_load"), table.name, table.key, u.load, t.batch)); err != nil {
			return u, err
		}
	}
	t.pricer = nil
	t.reachStale = true
	t.markStale(0)
	u.Later, err = duck.Values[string](ctx, t.Conn, `
		select distinct name from books.load_spans mine join books.load_spans later using (cluster) join books.sources s on s.load = later.load
		where mine.load = $1 and later.load > $1 and later.from_time <= mine.until_time and later.until_time >= mine.from_time
			and unchanged > 0 and name <> $2 and later.load not in (select load from books.undone) order by 1`, u.load, u.Source)
	return u, err
}

// findLoad knows a file by the name that it was loaded under, or else by the last part of that.
func (t *Tx) findLoad(ctx context.Context, name string) (Unloaded, error) {
	all, err := duck.All(ctx, t.Conn, func(u *Unloaded) []any { return []any{&u.Source, &u.Loaded, &u.load} }, `
		select name, time, load from books.sources join books.batches using (since)
		where new + changed + set_aside > 0 and (load = 0 or load not in (select load from books.undone)) order by load desc`)
	if err != nil {
		return Unloaded{}, err
	}
	found := slices.DeleteFunc(slices.Clone(all), func(u Unloaded) bool { return filepath.Clean(u.Source) != filepath.Clean(name) })
	if len(found) == 0 {
		found = slices.DeleteFunc(all, func(u Unloaded) bool { return filepath.Base(u.Source) != filepath.Base(name) })
	}
	other := slices.IndexFunc(found, func(u Unloaded) bool { return filepath.Clean(u.Source) != filepath.Clean(found[0].Source) })
	switch {
	case len(found) == 0:
		return Unloaded{}, fmt.Errorf("nothing in the books came from %s; the view imports lists what was loaded", name)
	case other >= 0:
		return Unloaded{}, fmt.Errorf("%s may mean %s or %s; give the name as the view imports has it", name, found[0].Source, found[other].Source)
	case found[0].load == 0:
		return Unloaded{}, fmt.Errorf("%s was loaded into a ledger of format 1, which did not note what each file brought; "+
			"refund its jobs, or restore a backup", name)
	}
	return found[0], nil
}
