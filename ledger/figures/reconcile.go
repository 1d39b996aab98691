package figures

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// AccountUse is an account's charges in some period, with what they were made from.
type AccountUse struct {
	Account                       string
	CPUs, Cores, Premium, Charged event.Amount
}

// UseByAccount sums a cluster's charges in a span, by account.
func UseByAccount(ctx context.Context, b *store.DB, cluster string, span calendar.Span) ([]AccountUse, error) {
	return duck.All(ctx, b.Conn, func(u *AccountUse) []any { return []any{&u.Account, &u.CPUs, &u.Cores, &u.Premium, &u.Charged} },
		script("account_use"), cluster, int64(span.From), int64(span.Until))
}

// IrregularRuns returns the started runs in a span that Slurm's own totals may count differently:
// those resized, suspended, unfinished or in a reservation.
func IrregularRuns(ctx context.Context, b *store.DB, cluster string, span calendar.Span) ([]event.Run, error) {
	return selectRuns(ctx, b, `cluster = ? and start > 0 and start < ? and (finish > ? or unfinished)
		and (submit > start or suspended > 0 or unfinished or reservation <> '')`, cluster, int64(span.Until), int64(span.From))
}
