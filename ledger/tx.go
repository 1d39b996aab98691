package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Change says when and why the books are changed. The ledger adds who.
type Change struct {
	Time    time.Time
	Command string
	Reason  string

	ReachBack bool // a changed site file may alter closed quarters
}

// Tx is one change to the books: its events and entries commit together or not at all.
// After an error it can only be rolled back.
type Tx struct {
	*store.DB
	NewSiteFile bool // it differs from the one that the books last saw

	ledger *Ledger
	policy Policy
	batch  int64
	now    calendar.Time

	pricer        Pricer      // nil when the facts have changed
	firstRun      store.RunID // the first that this batch adds
	firstUnposted store.RunID
	nextRun       store.RunID
	touched       map[store.RunID]bool // the stretches in which charges were superseded since they were last posted
	latest        calendar.Time        // no stored run was submitted later
	staleFrom     calendar.Time        // stored charges from this time on may not be what is due

	runLabels, chargeLabels duck.Labels
	named                   struct { // the last quarter in a label
		quarter calendar.Quarter
		name    string
	}

	reach      map[string]calendar.Span
	reachStale bool // the run that reached furthest was cut back
	nodeUse    map[nodeUseKey]held
	unknown    map[nodeName]bool
	small      map[nodeName]bool
	waiting    map[jobName][]records.Reject // open rejects that a good record would clear
	closing    calendar.Quarter
	outcome    Outcome
	settled    bool
}

// Begin starts a change. Whatever else it does, it brings the books in line with the policy.
func (l *Ledger) Begin(ctx context.Context, policy Policy, change Change) (*Tx, error) {
	t := &Tx{
		DB:           l.DB,
		ledger:       l,
		policy:       policy,
		now:          calendar.At(change.Time),
		staleFrom:    calendar.Forever,
		runLabels:    runLabels,
		chargeLabels: chargeLabels,
		reach:        map[string]calendar.Span{},
		nodeUse:      map[nodeUseKey]held{},
		unknown:      map[nodeName]bool{},
		small:        map[nodeName]bool{},
		touched:      map[store.RunID]bool{},
	}
	t.outcome.Unseen = map[event.Quantity]string{}
	if err := t.begin(ctx, change); err != nil {
		t.Rollback()
		return nil, err
	}
	return t, nil
}

func (t *Tx) begin(ctx context.Context, change Change) error {
	if err := t.Conn.Exec(ctx, "begin"); err != nil {
		return err
	}
	last, err := t.LastBatch(ctx)
	if err != nil {
		return err
	}
	t.batch = last.Number + 1
	if err := t.each(ctx, t.recallRuns, t.storeNames, t.preparePricer, t.loadRejects); err != nil {
		return err
	}
	if err := t.checkCalendar(ctx, last); err != nil {
		return err
	}
	if revisionOf(last.Fingerprint) > revisionOf(t.pricer.Fingerprint()) {
		return errors.New("the ledger was priced by a newer corehours, whose charges this one would undo; upgrade corehours")
	}
	if last.Fingerprint != t.pricer.Fingerprint() {
		t.markStale(0)
	}
	cal := t.policy.Calendar
	err = t.Conn.Exec(ctx, "insert into books.batches values (?, ?, ?, ?, ?, ?, ?, ?)",
		t.batch, int64(t.now), store.Storable(store.Who()), change.Command, store.Storable(change.Reason),
		cal.Zone.String(), int(max(cal.FirstMonth, time.January)), t.pricer.Fingerprint())
	if err != nil {
		return err
	}
	t.NewSiteFile, err = t.adoptSiteFile(ctx)
	if err != nil || !t.NewSiteFile || change.ReachBack {
		return err
	}
	return t.refuseReachBack(ctx)
}

// each takes steps until one fails.
func (t *Tx) each(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) recallRuns(ctx context.Context) error {
	spans, err := t.RecordedSpans(ctx)
	if err != nil {
		return err
	}
	for _, s := range spans {
		t.reach[s.Cluster] = s.Span
		t.latest = max(t.latest, s.Until)
	}
	t.firstRun, err = duck.Value[store.RunID](ctx, t.Conn, "select coalesce(max(run), 0) + 1 from books.run_rows")
	t.firstUnposted, t.nextRun = t.firstRun, t.firstRun
	return err
}

func (t *Tx) markStale(from calendar.Time) {
	if t.nextRun > 1 {
		t.staleFrom = min(t.staleFrom, from)
	}
}

func revisionOf(fingerprint string) (revision int) {
	_, _ = fmt.Sscan(fingerprint, &revision)
	return revision
}

// checkCalendar refuses a change that would give stored times or quarters another meaning.
func (t *Tx) checkCalendar(ctx context.Context, last store.Batch) error {
	cal := t.policy.Calendar
	if t.firstRun > 1 && last.Zone != cal.Zone.String() {
		return fmt.Errorf("the site file's timezone is %s, but the ledger's jobs were read in %s, and in another zone the same jobs would be charged twice; "+
			"put timezone back, or move %s and %s away and load the exports again", cal.Zone, last.Zone, store.Files(t.ledger.opts.Dir).Private, store.SnapshotName)
	}
	if last.Number == 0 || last.FirstMonth == max(cal.FirstMonth, time.January) {
		return nil
	}
	t.staleFrom = 0
	fixed, err := duck.Value[bool](ctx, t.Conn, `select count(*) > 0 from (
		select quarter from books.closings union all
		select quarter from books.totals where kind in ('grant', 'transfer', 'other-use') group by quarter, group_name, pool having sum(amount) <> 0)`)
	if fixed {
		return fmt.Errorf("first_month cannot change once a quarter is closed, or has a grant or a transfer; put it back to %d", last.FirstMonth)
	}
	return err
}

func (t *Tx) preparePricer(ctx context.Context) error {
	if t.pricer != nil {
		return nil
	}
	facts, err := t.Facts(ctx)
	if err == nil {
		t.pricer, err = t.policy.Pricer(facts)
	}
	return err
}

// Commit settles the books and makes the change last. Closing the ledger publishes it.
func (t *Tx) Commit(ctx context.Context) (Outcome, error) {
	outcome, err := t.Settle(ctx)
	if err != nil {
		return outcome, err
	}
	marked := store.Exists(t.ledger.unpublished())
	if err = t.ledger.markUnpublished(); err == nil {
		err = t.Conn.Exec(context.WithoutCancel(ctx), "commit")
	}
	if err != nil && !marked {
		err = errors.Join(err, os.RemoveAll(t.ledger.unpublished()))
	}
	return outcome, err
}

// Rollback drops the change. After Commit it does nothing.
func (t *Tx) Rollback() { t.ledger.rollback() }

// Batch is the number of this change.
func (t *Tx) Batch() int64 { return t.batch }

// Now is the time of the change.
func (t *Tx) Now() calendar.Time { return t.now }
