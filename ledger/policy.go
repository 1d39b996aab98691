package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/store"
)

// Pricer says what is due. *pricing.Pricer is one.
type Pricer interface {
	Fingerprint() string // differs when a charge might; its first word is the revision of the arithmetic
	Group(cluster, account, user string, at calendar.Time) string
	Memberships(cluster, account, user string) []event.Membership
	Price(*event.Run, *event.Bill)
	Allot(event.Period) event.Due
	AwardDates() []calendar.Time
	Costs(kept event.Tariff, uses []event.Use, uncovered []event.Amount) []event.Cost
	Terms(first, last calendar.Quarter) event.Terms
}

// Policy is how a site charges.
type Policy struct {
	Calendar calendar.Calendar
	File     store.SiteFile // the ledger keeps it, so that its charges can be reproduced
	Pricer   func(event.Facts) (Pricer, error)
	Clusters []Cluster           // a quarter closes only when all their records are in
	Formerly map[string][]string // every group of the site file, with the names that it has had
}

// Cluster is one whose jobs the books are to hold.
type Cluster struct {
	Name       string
	InService  calendar.Span
	ChargeIdle bool // the idle time of its reservations
}

// ReachBackError says that the site file has changed in a way that alters closed quarters.
type ReachBackError struct {
	Quarters []calendar.Quarter
	Groups   []string
}

func (e *ReachBackError) Error() string {
	quarters := make([]string, len(e.Quarters))
	for i, q := range e.Quarters {
		quarters[i] = q.String()
	}
	return fmt.Sprintf("the site file has changed in a way that alters what was billed in closed quarters (%s), for %s, among them %s. "+
		"Nothing is written until that is settled: see the amounts with `corehours reprice --dry-run`, "+
		"then give the change a date, or apply it with `corehours reprice`",
		words.List(quarters), words.Count(len(e.Groups), "group"), e.Groups[0])
}

// adoptSiteFile keeps the site file, and reports whether it is another than before.
func (t *Tx) adoptSiteFile(ctx context.Context) (changed bool, err error) {
	file := store.SiteFile{Text: store.Storable(t.policy.File.Text), Awards: store.Storable(t.policy.File.Awards)}
	known, err := t.SiteFile(ctx)
	if err != nil || known == file {
		return false, err
	}
	return true, t.Conn.Exec(ctx, "insert into books.sites values (?, ?, ?)", t.batch, file.Text, file.Awards)
}

// refuseReachBack settles before anything else is changed, so that whatever moves is the site file's doing.
func (t *Tx) refuseReachBack(ctx context.Context) error {
	closed, err := t.ClosedQuarters(ctx)
	if err != nil || len(closed) == 0 {
		return err
	}
	outcome, err := t.Settle(ctx)
	if err != nil {
		return err
	}
	quarters, groups := map[calendar.Quarter]bool{}, map[string]bool{}
	note := func(b Balance) {
		if b.Quarter != b.Posted {
			quarters[b.Quarter] = true
			groups[b.Group] = true
		}
	}
	for _, m := range outcome.Moves {
		note(m.Balance)
	}
	for _, c := range outcome.Costs {
		note(c.Balance)
	}
	if len(groups) == 0 {
		return nil
	}
	return &ReachBackError{slices.Sorted(maps.Keys(quarters)), slices.Sorted(maps.Keys(groups))}
}
