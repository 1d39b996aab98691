package ledger

import (
	"context"
	"strconv"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// OtherUse is use that is no job, such as storage or consulting.
type OtherUse struct {
	Time   calendar.Time
	Group  string
	Pool   event.Pool
	Amount event.Amount
	Reason string

	id      int64
	quarter calendar.Quarter
	key     string
}

var otherUses = duck.Table[OtherUse]{Columns: []duck.Column[OtherUse]{
	duck.Int("id", func(u *OtherUse) *int64 { return &u.id }),
	duck.Int("time", func(u *OtherUse) *calendar.Time { return &u.Time }),
	duck.Quarter("quarter", func(u *OtherUse) *calendar.Quarter { return &u.quarter }),
	duck.Text("group_name", func(u *OtherUse) *string { return &u.Group }),
	duck.Text("pool", func(u *OtherUse) *event.Pool { return &u.Pool }),
	duck.Int("amount", func(u *OtherUse) *event.Amount { return &u.Amount }),
	duck.Text("reason", func(u *OtherUse) *string { return &u.Reason }),
	duck.Text("key", func(u *OtherUse) *string { return &u.key }),
}}

// Charge posts use that is no job.
func (t *Tx) Charge(ctx context.Context, use OtherUse) error {
	_, err := t.charge(ctx, []OtherUse{use})
	return err
}

// ChargeOnce posts the rows of a spreadsheet, but for those that an earlier one had, and counts them. Rows that are alike count one by one.
func (t *Tx) ChargeOnce(ctx context.Context, rows []OtherUse) (int64, error) {
	seen := map[OtherUse]int{}
	keyed := make([]OtherUse, len(rows))
	for i, row := range rows {
		seen[row]++
		keyed[i] = row
		keyed[i].key = strconv.Itoa(seen[row])
	}
	return t.charge(ctx, keyed)
}

func (t *Tx) charge(ctx context.Context, rows []OtherUse) (int64, error) {
	for i := range rows {
		rows[i].id = int64(i)
		rows[i].quarter = t.policy.Calendar.Quarter(rows[i].Time)
		rows[i].Reason = store.Storable(rows[i].Reason)
	}
	t.settled = false
	defer t.Conn.Stage(otherUses.Batch(rows))()
	result, err := t.Conn.ExecContext(ctx, script("add_other_use"), t.batch)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (t *Tx) postOtherUse(ctx context.Context) error {
	changed, err := duck.Value[bool](ctx, t.Conn, "select count(*) > 0 from books.other_use_rows where $1 in (since, until)", t.batch)
	if err != nil || !changed {
		return err
	}
	return t.post(ctx, script("other_use_due"))
}

// Recharged describes the rows of this change that an earlier spreadsheet had with another amount. They may be meant as corrections.
func (t *Tx) Recharged(ctx context.Context) ([]string, error) {
	return duck.Values[string](ctx, t.Conn, `
		with rows as (from books.other_use where key not in ('', 'idle') and `+store.Live+`)
		select distinct format('{} ({}, batch {})', group_name, reason, old.since)
		from rows new join rows old using (time, group_name, pool, reason)
		where new.since = $1 and old.since < $1 and new.amount <> old.amount order by 1`, t.batch)
}
