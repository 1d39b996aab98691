package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
)

// eachBill prices the stored runs that a condition picks, a page at a time. visit gets each run's bill,
// and whether the stored charges differ from it; afterPage follows each page.
func eachBill(ctx context.Context, b *store.DB, pricer Pricer, where string, visit func(*store.RunRow, *event.Bill, bool), afterPage func() error) error {
	var bill event.Bill
	var due []store.ChargeRow
	return b.EachPage(ctx, where, chunkRuns, func(page []store.RunRow) error {
		stored, err := store.ChargesTable.Select(ctx, b.Conn, fmt.Sprintf("%s and run between %d and %d order by run", store.Live, page[0].ID, page[len(page)-1].ID))
		if err != nil {
			return err
		}
		for i := range page {
			run, n := &page[i], 0
			for len(stored) > 0 && stored[0].Run < run.ID {
				stored = stored[1:]
			}
			for n < len(stored) && stored[n].Run == run.ID {
				n++
			}
			pricer.Price(&run.Run, &bill)
			due = store.AppendCharges(due[:0], run, bill.Charges)
			visit(run, &bill, n != len(due) || slices.ContainsFunc(due, func(c store.ChargeRow) bool { return !slices.Contains(stored[:n], c) }))
		}
		return afterPage()
	})
}

// reprice brings stale charges in line with the policy and the facts, from the start of the first stale quarter.
func (t *Tx) reprice(ctx context.Context) error {
	if t.staleFrom == calendar.Forever {
		return nil
	}
	if err := t.recallLabels(ctx); err != nil {
		return err
	}
	first := t.policy.Calendar.Quarter(t.staleFrom)
	maps.DeleteFunc(t.nodeUse, func(key nodeUseKey, _ held) bool { return key.quarter >= first })
	facts, err := t.Facts(ctx)
	if err != nil {
		return err
	}
	for _, n := range facts.Nodes {
		delete(t.unknown, nodeName{n.Cluster, n.Name})
	}
	clear(t.small)
	var ids []store.RunID
	var due []store.ChargeRow
	err = eachBill(ctx, t.DB, t.pricer, fmt.Sprintf("start > 0 and greatest(finish, start, submit) >= %d", t.policy.Calendar.Span(first).From),
		func(run *store.RunRow, bill *event.Bill, differs bool) {
			t.addNodeUse(slices.DeleteFunc(bill.Uses, func(u event.NodeUse) bool { return u.Quarter < first }), 1)
			t.noteBill(&run.Run, bill)
			if differs {
				t.labelRun(run)
				ids, due = append(ids, run.ID), store.AppendCharges(due, run, bill.Charges)
			}
		},
		func() error {
			if err := t.supersede(ctx, ids, store.ChargeRows.Name); err != nil {
				return err
			}
			page := due
			t.outcome.Repriced += len(ids)
			ids, due = ids[:0], due[:0]
			t.labelCharges(page)
			return t.Conn.Insert(ctx, t.chargeInsertions(page)...)
		})
	t.staleFrom = calendar.Forever
	if err != nil {
		return err
	}
	return t.storeNodeUse(ctx, first)
}

// noteBill keeps what staff should be told of a bill. A run's text may be reused, so it is copied.
func (t *Tx) noteBill(run *event.Run, bill *event.Bill) {
	note := func(nodes map[nodeName]bool, names []string) {
		for _, name := range names {
			if !nodes[nodeName{run.Cluster, name}] {
				nodes[nodeName{strings.Clone(run.Cluster), strings.Clone(name)}] = true
			}
		}
	}
	note(t.unknown, bill.UnknownNodes)
	note(t.small, bill.SmallNodes)
	if bill.Unseen != "" && t.outcome.Unseen[bill.Unseen] == "" {
		t.outcome.Unseen[bill.Unseen] = strings.Clone(run.JobID)
	}
}
