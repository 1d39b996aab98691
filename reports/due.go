package reports

import (
	"context"
	"fmt"
	"slices"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger"
)

// Order says what to mail. The zero value means all that is due: the statements of the last closed quarter,
// earlier ones that failed, and low-balance notices.
type Order struct {
	Quarters []calendar.Quarter // in place of the last closed one; an open one goes as a draft
	Earlier  []calendar.Quarter // beside the last closed one
	Groups   []string
	Again    bool // also the statements that have gone before

	NoStatements, NoNotices bool
}

// Audience says who is told what.
type Audience struct {
	Addresses  map[string][]string // by group
	Thresholds []int64             // percentages left, at each of which a notice goes
	Pools      []event.Pool        // that get notices; nil for all but owner
}

// address is a message without its outcome, so that attempts at the same one compare equal.
type address struct {
	kind             ledger.MailKind
	quarter          calendar.Quarter
	group, recipient string
	pool             event.Pool
}

func addressOf(d ledger.Delivery) address {
	return address{d.Kind, d.Quarter, d.Group, d.Recipient, d.Pool}
}

// Due returns the messages of an order that are not known to have gone, given the attempts so far.
// A message is due, failed before, or unsure; a group with no address has one without a recipient.
func (a Audience) Due(ctx context.Context, snap *ledger.Snapshot, order Order, past []ledger.Delivery, now time.Time) ([]ledger.Delivery, error) {
	known, err := snap.Groups(ctx)
	if err != nil {
		return nil, err
	}
	groups, err := pick(known, order.Groups)
	if err != nil {
		return nil, err
	}
	balances, err := snap.Balances(ctx)
	if err != nil {
		return nil, err
	}
	quarters, err := order.quarters(balances)
	if err != nil {
		return nil, err
	}
	present := snap.Calendar.Quarter(calendar.At(now))
	topUps, err := snap.TopUps(ctx, present)
	if err != nil {
		return nil, err
	}
	attempts := map[address][]ledger.Delivery{}
	for _, d := range past {
		attempts[addressOf(d)] = append(attempts[addressOf(d)], d)
	}
	var statements, notices []ledger.Delivery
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

func (o Order) quarters(balances []ledger.Balance) ([]calendar.Quarter, error) {
	for _, q := range o.Quarters {
		if !slices.ContainsFunc(balances, func(b ledger.Balance) bool { return b.Quarter == q }) {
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

func (a Audience) recipients(group string) []string {
	if addresses := a.Addresses[group]; len(addresses) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(addresses)))
	}
	return []string{""}
}

func (a Audience) statementsDue(b ledger.Balance, order Order, ordered bool, attempts map[address][]ledger.Delivery) (due []ledger.Delivery) {
	d := ledger.Delivery{Kind: ledger.MailDraft, Quarter: b.Quarter, Group: b.Group, State: ledger.MailDue}
	if b.Closed {
		d.Kind = ledger.MailStatement
	}
	for _, d.Recipient = range a.recipients(b.Group) {
		switch past := attempts[addressOf(d)]; {
		case ordered && (len(past) == 0 || order.Again):
			due = append(due, d)
		case len(past) > 0 && past[len(past)-1].State != ledger.MailSent && (ordered || b.Closed && len(order.Quarters) == 0):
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
func (a Audience) noticesDue(b ledger.Balance, topUps []ledger.Balance, attempts map[address][]ledger.Delivery) (due []ledger.Delivery) {
	funds := b.Allocated + b.Adjusted
	passed := slices.DeleteFunc(slices.Clone(a.Thresholds), func(percent int64) bool { return !below(percent, funds, b.Used) })
	watched := slices.Contains(a.Pools, b.Pool) || a.Pools == nil && b.Pool != event.Owner
	if !watched || len(passed) == 0 || b.Used == 0 || b.Allocated <= 0 {
		return nil
	}
	d := ledger.Delivery{Kind: ledger.MailLowBalance, Quarter: b.Quarter, Group: b.Group, Pool: b.Pool, Threshold: slices.Min(passed), Funds: funds, Used: b.Used}
	for _, d.Recipient = range a.recipients(b.Group) {
		d.State, d.Detail = ledger.MailDue, ""
		stands := false
		for _, past := range attempts[addressOf(d)] {
			toppedUp := funds > past.Funds && slices.ContainsFunc(topUps, func(then ledger.Balance) bool {
				return then.Group == b.Group && then.Pool == b.Pool && then.Allocated > past.Funds && !below(d.Threshold, then.Allocated, max(then.Used, past.Used))
			})
			if past.State == ledger.MailFailed {
				d.State, d.Detail = past.State, past.Detail
			} else if d.State, d.Detail = ledger.MailDue, ""; past.Threshold <= d.Threshold && !toppedUp {
				stands = true
			}
		}
		if !stands {
			due = append(due, d)
		}
	}
	return due
}
