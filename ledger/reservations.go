package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// idleKey marks the other use that the ledger works out itself. sql/postings_by_hand.sql has the same word.
const idleKey = "idle"

func (l *loader) storeReservations(ctx context.Context) error {
	if len(l.reservations) == 0 {
		return nil
	}
	stored, err := store.ReservationsTable.Select(ctx, l.Conn, store.Live)
	if err != nil {
		return err
	}
	key := func(r event.Reservation) event.Reservation {
		return event.Reservation{Cluster: r.Cluster, Name: r.Name, Span: calendar.Span{From: r.Span.From}}
	}
	rows := mergeRows(&l.counts, stored, l.reservations, key, func(_, r event.Reservation) event.Reservation { return r })
	return store.ReservationsTable.Upsert(ctx, l.Conn, l.batch, 3, rows)
}

// idleDay is what went unused of a reservation on one day, on the nodes of one owner.
type idleDay struct {
	cluster, name, accounts string
	time                    calendar.Time
	owner                   string
	amount                  event.Amount
}

// chargeIdleReservations keeps the other use for idle time in line with the reservations and the jobs that are known.
func (t *Tx) chargeIdleReservations(ctx context.Context) error {
	some, err := duck.Value[bool](ctx, t.Conn, "select count(*) > 0 from books.reservations")
	if err != nil || !some {
		return err
	}
	if err := t.storeTerms(ctx); err != nil { // the days and the owners
		return err
	}
	fields := func(d *idleDay) []any { return []any{&d.cluster, &d.name, &d.accounts, &d.time, &d.owner, &d.amount} }
	days, err := duck.All(ctx, t.Conn, fields, script("idle_reservations"))
	if err != nil {
		return err
	}
	var due []OtherUse
	for _, day := range days {
		if slices.ContainsFunc(t.policy.Clusters, func(c Cluster) bool { return c.Name == day.cluster && c.ChargeIdle }) {
			due = append(due, t.shareIdle(day)...)
		}
	}
	due = sumAlike(due)
	err = otherUses.Exec(ctx, t.Conn, due, fmt.Sprintf(`update books.other_use_rows set until = %d where id in (
		select id from (from books.other_use where key = '%s' and %s) anti join staged() using (time, group_name, pool, amount, reason))`,
		t.batch, idleKey, store.Live))
	if err != nil {
		return err
	}
	_, err = t.charge(ctx, due)
	return err
}

// shareIdle gives each of a reservation's associations an equal part, as sreport does.
func (t *Tx) shareIdle(day idleDay) (uses []OtherUse) {
	accounts := strings.Split(day.accounts, ",")
	n := event.Amount(len(accounts))
	for i, account := range accounts {
		use := OtherUse{Time: day.time, Group: t.pricer.Group(day.cluster, account, "", day.time), Pool: event.Guest, key: idleKey}
		switch day.owner {
		case "":
			use.Pool = event.General
		case use.Group:
			use.Pool = event.Owner
		}
		use.Amount = day.amount*event.Amount(i+1)/n - day.amount*event.Amount(i)/n
		use.Reason = store.Storable(fmt.Sprintf("idle time of reservation %s on %s, %s",
			day.name, day.cluster, day.time.In(t.policy.Calendar.Zone).Format(time.DateOnly)))
		uses = append(uses, use)
	}
	return uses
}

// sumAlike joins the uses that differ only in their amounts, and keeps their order.
func sumAlike(uses []OtherUse) (sums []OtherUse) {
	places := map[OtherUse]int{}
	for _, use := range uses {
		key := use
		key.Amount = 0
		if i, ok := places[key]; ok {
			sums[i].Amount += use.Amount
		} else {
			places[key] = len(sums)
			sums = append(sums, use)
		}
	}
	return sums
}
