package figures

import (
	"context"

	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

const inOpenQuarters = "quarter not in (select quarter from quarters where closed_time is not null)"

// EvenShare returns the part of the open quarters' CPU time that was shared evenly over a run's nodes, for want of evidence.
func EvenShare(ctx context.Context, b *store.DB) (float64, error) {
	return duck.Value[float64](ctx, b.Conn, `
		select coalesce(sum(cpu_hours) filter (evidence in (?, ?)) / nullif(sum(cpu_hours), 0), 0)::double
		from charges where `+inOpenQuarters, string(event.EvenShare), string(event.BatchThenEven))
}

// Billed returns the groups that are charged in an open quarter or in the last closed one.
func Billed(ctx context.Context, b *store.DB) ([]string, error) {
	return duck.Values[string](ctx, b.Conn, `
		select distinct group_name from charges
		where core_hours > 0 and quarter >= (select coalesce(max(quarter), '') from quarters where closed_time is not null)
		order by 1`)
}
