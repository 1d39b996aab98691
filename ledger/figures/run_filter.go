package figures

import (
	"context"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/hostlist"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// RunFilter picks the runs that held some nodes in some time, and ended in some state. What is left empty picks all.
type RunFilter struct {
	Cluster string
	Nodes   []string
	Span    calendar.Span
	States  []string
}

// Runs returns those that the filter picks.
func (f RunFilter) Runs(ctx context.Context, b *store.DB) (ids []store.RunID, err error) {
	wanted := map[string]bool{}
	for _, name := range f.Nodes {
		wanted[name] = true
	}
	fields := func(r *store.RunRow) []any { return []any{&r.ID, &r.State, &r.NodeList} }
	visit := func(r *store.RunRow) error {
		nodes, err := hostlist.Expand(r.NodeList)
		onNodes := len(wanted) == 0 || slices.ContainsFunc(nodes, func(name string) bool { return wanted[name] })
		inState := len(f.States) == 0 || slices.ContainsFunc(f.States, func(s string) bool { return strings.EqualFold(s, string(r.State)) })
		if onNodes && inState {
			ids = append(ids, r.ID)
		}
		return err
	}
	err = duck.Each(ctx, b.Conn, fields, visit, `select run, state, node_list from books.runs
		where `+store.Live+` and start > 0 and $1 in ('', cluster) and finish > $2 and greatest(start, submit) < $3 order by run`,
		f.Cluster, int64(f.Span.From), int64(f.Span.Until))
	return ids, err
}
