package reports

import (
	"context"
	"fmt"
	"slices"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	"corehours/ledger/records"
	"corehours/ledger/store"
)

// Order says what to mail. The zero value means all that is due: the statements of the last closed quarter,
// earlier ones that failed, and low-balance notices.
type Order struct {
	Quarters []calendar.Quarter // in place of the last closed one; an open one goes as a draft
	Earlier  []calendar.Quarter // beside the last closed one
	Groups   []string
	Again    bool // also the statements that have gone before

	NoStatements, NoNotices bool
	Invoices                bool
}

// Audience says who is told what.
type Audience struct {
	Addresses  map[string][]string // by group
	Thresholds []int64             // percentages left, at each of which a notice goes
	Pools      []event.Pool        // that get notices; nil for all but owner
}

// address is a message without its outcome, so that attempts at the same one compare equal.
type address struct {
	kind             records.MailKind
	quarter          calendar.Quarter
	group, recipient string
	pool             event.Pool
	invoice          string
}

func addressOf(d records.Delivery) address {
	return address{d.Kind, d.Quarter, d.Group, d.Recipient, d.Pool, d.Invoice}
}

// Due returns the messages of an order that are not known to have gone, given the attempts so far.
// A message is due, failed before, or unsure; a group with no address has one without a recipient.
func (a Audience) Due(ctx context.Context, snap *store.Snapshot, order Order, past []records.Delivery, now time.Time) ([]records.Delivery, error) {
	known, err := figures.Groups(ctx, snap.DB)
	if err != nil {
		return nil, err
	}
	groups, err := pick(known, order.Groups)
	if err != nil {
		return nil, err
	}
	balances, err := figures.Balances(ctx, snap.DB)
	if err != nil {
		return nil, err
	}
	quarters, err := order.quarters(balances)
	if err != nil {
		return nil, err
	}
	present := snap.Calendar.Quarter(calendar.At(now))
	topUps, err := figures.TopUps(ctx, snap.DB, present)
	if err != nil {
		return nil, err
	}
	attempts := map[address][]records.Delivery{}
	for _, d := range past {
		attempts[addressOf(d)] = append(attempts[addressOf(d)], d)
	}
	var statements, notices []records.Delivery
	for i, b := range balances {
		if _, picked := slices.BinarySearch(groups, b.Group); !picked {
			continue
		}
		if first := i == 0 || balances[i-1].Quarter != b.Quarter || balances[i-1].Group != b.Group; first && !order.NoStatements {
			statements = append(statements, a.statementsDue(b, order, slices.Contains(quarters, b.Quarter), attempts)...)
		}
		if !order.NoNotices && !b.Closed && b.Quarter == present {
			notices = append(notices, a.noticesDue(b, topUps, attempts)...)
		}
	}
	return append(statements, notices...), nil
}

func (o Order) quarters(balances []figures.Balance) ([]calendar.Quarter, error) {
	for _, q := range o.Quarters {
		if !slices.ContainsFunc(balances, func(b figures.Balance) bool { return b.Quarter == q }) {
			return nil, fmt.Errorf("no group has a balance in %s; `corehours balance --all` shows the quarters", q)
		}
	}
	for _, b := range slices.Backward(balances) {
		if len(o.Quarters) == 0 && b.Closed {
			return append(slices.Clone(o.Earlier), b.Quarter), nil
		}
	}
	return o.Quarters, nil
}

// orNobody gives each address once, or an empty one for none, so that what cannot be sent is still seen to be due.
func orNobody(addresses []string) []string {
	if len(addresses) == 0 {
		return []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(addresses)))
}

func (a Audience) statementsDue(b figures.Balance, order Order, ordered bool, attempts map[address][]records.Delivery) (due []records.Delivery) {
	d := records.Delivery{Kind: records.MailDraft, Quarter: b.Quarter, Group: b.Group, State: records.MailDue}
	if b.Closed {
		d.Kind = records.MailStatement
	}
	for _, d.Recipient = range orNobody(a.Addresses[b.Group]) {
		switch past := attempts[addressOf(d)]; {
		case ordered && (len(past) == 0 || order.Again):
			due = append(due, d)
		case len(past) > 0 && past[len(past)-1].State != records.MailSent && (ordered || b.Closed && len(order.Quarters) == 0):
			due = append(due, past[len(past)-1])
		}
	}
	return due
}

// below reports whether no more than a percentage of some funds is left.
func below(percent int64, funds, used event.Amount) bool {
	return funds-used <= funds/100*event.Amount(percent)+funds%100*event.Amount(percent)/100
}

// noticesDue gives the notice for the lowest threshold that a balance has passed. An earlier notice for that
// or a lower one stands, until a top-up has lifted the balance over the threshold.
func (a Audience) noticesDue(b figures.Balance, topUps []figures.Balance, attempts map[address][]records.Delivery) (due []records.Delivery) {
	funds := b.Allocated + b.Adjusted
	passed := slices.DeleteFunc(slices.Clone(a.Thresholds), func(percent int64) bool { return !below(percent, funds, b.Used) })
	watched := slices.Contains(a.Pools, b.Pool) || a.Pools == nil && b.Pool != event.Owner
	if !watched || len(passed) == 0 || b.Used == 0 || !b.Limited() {
		return nil
	}
	d := records.Delivery{Kind: records.MailLowBalance, Quarter: b.Quarter, Group: b.Group, Pool: b.Pool, Threshold: slices.Min(passed), Funds: funds, Used: b.Used}
	for _, d.Recipient = range orNobody(a.Addresses[b.Group]) {
		d.State, d.Detail = records.MailDue, ""
		stands := false
		for _, past := range attempts[addressOf(d)] {
			toppedUp := funds > past.Funds && slices.ContainsFunc(topUps, func(then figures.Balance) bool {
				return then.Group == b.Group && then.Pool == b.Pool && then.Allocated > past.Funds && !below(d.Threshold, then.Allocated, max(then.Used, past.Used))
			})
			if past.State == records.MailFailed {
				d.State, d.Detail = past.State, past.Detail
			} else if d.State, d.Detail = records.MailDue, ""; past.Threshold <= d.Threshold && !toppedUp {
				stands = true
			}
		}
		if !stands {
			due = append(due, d)
		}
	}
	return due
}
