package ledger

import (
	"context"
	"errors"
	"fmt"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Verdict is what Verify found.
type Verdict struct {
	Runs, Entries, ClosedQuarters int64
	Outdated                      int64    // runs that an older release priced otherwise; the next change corrects them
	Faults                        []string // the first of each kind
}

const faultsOfEachKind = 20

// Verify prices every run and allocation again from the events, and checks that against the charges, the entries,
// their totals and the balances that quarters were closed with. It checks the snapshot against the ledger too, and changes nothing.
func (l *Ledger) Verify(ctx context.Context, policy Policy) (Verdict, error) {
	v, err := verify(ctx, l.DB, policy)
	if err != nil || store.Exists(l.unpublished()) || !store.Exists(l.files.Snapshot) {
		return v, err
	}
	s, _, err := store.OpenCopy(ctx, l.files.Snapshot, "")
	if err != nil {
		return v, err
	}
	published, errPublished := duck.Value[string](ctx, s.Conn, script("verify/digest"))
	own, errOwn := duck.Value[string](ctx, l.Conn, script("verify/digest"))
	if err = errors.Join(errPublished, errOwn, s.Close()); err == nil && published != own {
		v.Faults = append(v.Faults, l.files.Snapshot+" differs from the ledger; if nothing else is wrong, `corehours reprice` publishes it anew")
	}
	return v, err
}

func verify(ctx context.Context, b *store.DB, policy Policy) (v Verdict, err error) {
	facts, err := b.Facts(ctx)
	if err != nil {
		return v, err
	}
	pricer, err := policy.Pricer(facts)
	if err != nil {
		return v, err
	}
	last, err := b.LastBatch(ctx)
	if err != nil {
		return v, err
	}
	upgraded := revisionOf(last.Fingerprint) < revisionOf(pricer.Fingerprint())
	err = eachBill(ctx, b, pricer, "true", func(run *store.RunRow, bill *event.Bill, differs bool) {
		v.Runs++
		if differs && upgraded {
			v.Outdated++
		} else if differs && len(v.Faults) < faultsOfEachKind {
			var due event.Amount
			for _, c := range bill.Charges {
				due += c.Amount
			}
			v.Faults = append(v.Faults, fmt.Sprintf("job %s on %s: its stored charge is not what its record gives, which is %.4f", run.JobID, run.Cluster, due.Hours()))
		}
	}, func() error { return nil })
	if err != nil {
		return v, err
	}
	worked, err := periodReader{DB: b, cal: policy.Calendar, pricer: pricer}.workOut(ctx)
	if err != nil {
		return v, err
	}
	if err := v.checkMoney(ctx, b, worked.costs(pricer, calendar.Forever)); err != nil {
		return v, err
	}
	defer b.Conn.Stage(allotments.Batch(worked.Allotments))()
	unposted := func(due string) string {
		return `select format('{} for {} in {} {}: the entries are off by {:.4f}', kind, group_name, quarter, pool, books.hours(-amount)) from (` +
			due + "\n) where amount <> 0"
	}
	for _, query := range []string{
		script("verify/entries"), unposted(script("refunds_due")), unposted(script("allotments_due")),
		unposted(script("other_use_due")), script("verify/money"),
		script("verify/totals"), script("verify/transfers"), script("verify/closed"),
	} {
		faults, err := duck.Values[string](ctx, b.Conn, fmt.Sprintf("from (%s\n) order by 1 limit %d", query, faultsOfEachKind))
		if err != nil {
			return v, err
		}
		v.Faults = append(v.Faults, faults...)
	}
	return v, b.Conn.QueryRowContext(ctx, "select (select count(*) from books.entry_rows), (select count(*) from books.closings)").Scan(&v.Entries, &v.ClosedQuarters)
}

func (v *Verdict) checkMoney(ctx context.Context, b *store.DB, due []event.Cost) error {
	defer b.Conn.Stage(store.Costs.Batch(due))()
	unposted, err := duck.All(ctx, b.Conn, store.Costs.Fields, fmt.Sprintf("%s limit %d", script("money_due"), faultsOfEachKind))
	for _, c := range unposted {
		v.Faults = append(v.Faults, fmt.Sprintf("%s in %s %s: the money posted is off from what its use costs by %s",
			c.Group, c.Quarter, c.Pool, c.Money()))
	}
	return err
}
