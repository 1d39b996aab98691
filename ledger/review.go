package ledger

import (
	"cmp"
	"context"
	"fmt"

	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// review fills in the outcome: what staff should look at, and what moved.
func (t *Tx) review(ctx context.Context) (err error) {
	o := &t.outcome
	o.UnknownNodes, o.UnknownOwned = map[string][]string{}, map[string][]string{}
	for n := range t.unknown {
		o.UnknownNodes[n.cluster] = append(o.UnknownNodes[n.cluster], n.name)
	}
	err = duck.Each(ctx, t.Conn, func(n *nodeName) []any { return []any{&n.cluster, &n.name} },
		func(n *nodeName) error {
			o.UnknownOwned[n.cluster] = append(o.UnknownOwned[n.cluster], n.name)
			return nil
		},
		"select distinct cluster, node from books.holdings anti join books.hardware using (cluster, node) where "+store.Live)
	var errOverdue, errFuture, errShifted, errMoves error
	o.Overdue, errOverdue = duck.Values[string](ctx, t.Conn, `select job_id from books.runs
		where since = ? and unfinished and books.overdue(start, finish, suspended, time_limit) and `+store.Live+` order by run`, t.batch)
	const slack = 900 // for clocks that differ
	o.Future, errFuture = duck.Values[string](ctx, t.Conn, `select job_id from books.runs
		where since = ? and finish > ? and `+store.Live+` order by run limit 6`, t.batch, int64(t.now)+slack)
	if t.firstRun > 1 && t.nextRun > t.firstRun {
		o.Shifted, errShifted = t.shifted(ctx)
	}
	o.Moves, errMoves = duck.All(ctx, t.Conn, func(m *Move) []any {
		return []any{duck.ScanQuarter(&m.Quarter), duck.ScanQuarter(&m.Posted), &m.Group, &m.Pool, &m.Amount}
	}, "select quarter, posted, group_name, pool, sum(amount)::bigint as moved from books.totals where since = ? group by all having moved <> 0 order by all", t.batch)
	return cmp.Or(err, errOverdue, errFuture, errShifted, errMoves)
}

// shifted finds the bounds first: only as constants do they keep DuckDB from reading every stored run.
func (t *Tx) shifted(ctx context.Context) ([]string, error) {
	var first, last int64
	if err := t.Conn.QueryRowContext(ctx, "select min(submit), max(submit) from books.run_rows where run >= ?", int64(t.firstRun)).Scan(&first, &last); err != nil {
		return nil, err
	}
	return duck.Values[string](ctx, t.Conn, fmt.Sprintf(script("shifted_runs"), t.firstRun, first, last))
}
