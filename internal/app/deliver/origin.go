package deliver

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/ledger"
	"corehours/ledger/store"
)

// Origin is where the nightly job's duties begin. It is zero before the first pass.
type Origin struct {
	Quarter calendar.Quarter // the first that it closes and mails
	Loaded  calendar.Time    // from when the books had records before its first pass
}

const originMark = "origin of the nightly job"

// ReadOrigin returns what Store kept.
func ReadOrigin(ctx context.Context, b *store.DB) (o Origin, err error) {
	marks, err := b.Marks(ctx, originMark)
	if text, ok := marks[originMark]; ok {
		_, err = fmt.Sscanf(text, "%d %d", &o.Quarter, &o.Loaded)
	}
	return o, err
}

// Store keeps it in the books, so that no later setting moves it.
func (o Origin) Store(ctx context.Context, tx *ledger.Tx) error {
	_, err := tx.Mark(ctx, originMark, fmt.Sprintf("%d %d", o.Quarter, o.Loaded))
	return err
}

// ClosedTogether returns the nightly job's quarters that were closed shortly before the last, as after a long hold-up.
// Older ones are left out, or a site that turns mail on would send years of statements.
func ClosedTogether(ctx context.Context, b *store.DB) ([]calendar.Quarter, error) {
	const month = 31 * 24 * 60 * 60
	origin, err := ReadOrigin(ctx, b)
	if err != nil || origin.Quarter == 0 {
		return nil, err
	}
	quarters, err := b.LastClosed(ctx, month)
	return slices.DeleteFunc(quarters, func(q calendar.Quarter) bool { return q < origin.Quarter }), err
}
