package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// runWrite is what one chunk changes in the ledger.
type runWrite struct {
	rows       []store.RunRow
	superseded map[store.RunID]bool
	insertions []duck.Insertion
	cleared    []int64 // rejects
}

// prepareWrite prices the rows that differ from what the ledger held before, and withdraws the doubles. It leaves the database alone.
func (l *loader) prepareWrite(rows []store.RunRow, before map[int]*store.RunRow, doubles []store.RunRow) runWrite {
	w := runWrite{superseded: map[store.RunID]bool{}, cleared: l.cleared}
	l.cleared, l.outcome.Cleared = nil, l.outcome.Cleared+len(l.cleared)
	var bill event.Bill
	withdraw := func(old *store.RunRow) {
		w.superseded[old.ID] = true
		l.pricer.Price(&old.Run, &bill)
		l.addNodeUse(bill.Uses, -1)
	}
	for i := range doubles {
		withdraw(&doubles[i])
	}
	kept := 0
	l.due = l.due[:0]
	for i := range rows {
		row := &rows[i]
		if old := before[i]; old != nil {
			if old.Record == row.Record {
				continue
			}
			withdraw(old)
			l.reachStale = l.reachStale || old.End > row.End && old.End == l.reach[row.Cluster].Until
		}
		l.widen(row.Cluster, calendar.Span{From: row.Submit, Until: max(row.End, row.Submit+1)})
		l.pricer.Price(&row.Run, &bill)
		l.addNodeUse(bill.Uses, 1)
		l.noteBill(&row.Run, &bill)
		row.Load = l.number
		l.labelRun(row)
		l.due = store.AppendCharges(l.due, row, bill.Charges)
		l.labelCharges(l.due[len(l.due)-len(bill.Charges):])
		if kept++; kept <= i {
			rows[kept-1] = *row
		}
	}
	w.rows = rows[:kept]
	w.insertions = append(l.runInsertions(w.rows), l.chargeInsertions(l.due)...)
	return w
}

// startWriting hands the prepared write, and the connection, to the writing stage.
func (l *loader) startWriting(ctx context.Context) {
	w := l.unwritten
	l.unwritten = runWrite{}
	l.writing.start(func() error {
		if err := l.supersede(ctx, slices.Collect(maps.Keys(w.superseded)), store.RunRows.Name, store.ChargeRows.Name); err != nil {
			return err
		}
		if err := l.Conn.Insert(ctx, w.insertions...); err != nil {
			return err
		}
		return l.endListed(ctx, records.RejectRows.Name, w.cleared)
	})
}

// supersede ends the current rows of some runs.
func (t *Tx) supersede(ctx context.Context, ids []store.RunID, tables ...string) error {
	if len(ids) == 0 {
		return nil
	}
	for _, id := range ids {
		t.touched[id/summedRuns()] = true
	}
	for _, table := range tables {
		err := store.RunIDs.Exec(ctx, t.Conn, ids, fmt.Sprintf("update %s set until = %d where %s and run between %d and %d and run in (from staged())",
			table, t.batch, store.Live, slices.Min(ids), slices.Max(ids)))
		if err != nil {
			return err
		}
	}
	return nil
}
