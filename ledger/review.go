package ledger

import (
	"context"
	"maps"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Outcome is what a change did, beyond its sources' counts.
type Outcome struct {
	Repriced int // stored runs whose charges changed with the policy, the inventory or the account tree
	Cleared  int // rejects that a good record answered

	// Nodes, by cluster.
	UnknownNodes map[string][]string // runs on them were charged by their CPUs
	SmallNodes   map[string][]string // runs held more than the inventory gives them
	UnknownOwned map[string][]string // their owners have no allocation for them
	Unlisted     map[string][]string // jobs ran on them in an open quarter in which no inventory has them
	Retired      map[string][]string // an inventory no longer has them

	Unseen  map[event.Quantity]string // a job that a rule charged by something of which its record shows none
	Doubts  []records.Doubt           // those that this change raised
	NoPayer []string                  // groups with use in an open quarter for which none of their cost centres holds
	Moves   []Move
	Costs   []CostMove
}

// Balance names one, and the quarter that a change to it is for.
type Balance struct {
	Quarter, Posted calendar.Quarter // of use, and posted to
	Group           string
	Pool            event.Pool
}

func (b *Balance) fields(more ...any) []any {
	return append([]any{duck.ScanQuarter(&b.Quarter), duck.ScanQuarter(&b.Posted), &b.Group, &b.Pool}, more...)
}

// Move is the sum of a change's entries for one balance.
type Move struct {
	Balance
	Amount   event.Amount // in the group's favour
	Refunded event.Amount // of that
	Allotted bool         // all of it is allocation that follows from the site file
}

// CostMove is how much more a change makes a payer owe.
type CostMove struct {
	Balance
	CostCentre string
	Cost       money.Sum
}

// review fills in the outcome: what staff should look at, and what moved.
func (t *Tx) review(ctx context.Context) (err error) {
	o := &t.outcome
	o.UnknownNodes = byCluster(slices.Collect(maps.Keys(t.unknown)))
	o.SmallNodes = byCluster(slices.Collect(maps.Keys(t.small)))
	if o.UnknownOwned, err = t.nodeNames(ctx, `select distinct cluster, node from books.holdings
		anti join books.node_versions using (cluster, node) where `+store.Live); err != nil {
		return err
	}
	if o.Retired, err = t.nodeNames(ctx, `select cluster, node from books.node_versions
		semi join (from books.hardware where since = ?) using (cluster, node)
		qualify presence = 'absent' and lag(presence) over (partition by cluster, node order by dated) <> 'absent'
			and (cluster, dated) in (select (cluster, from_time) from books.hardware where since = ?)`, t.batch, t.batch); err != nil {
		return err
	}
	if o.Unlisted, err = t.nodeNames(ctx, `select distinct cluster, node from (
			select cluster, node, quarter from books.node_use semi join (from books.node_versions where presence = 'absent') using (cluster, node)
			where quarter not in (select quarter from books.closings) group by all having sum(cores) > 0
		) anti join books.node_periods using (cluster, node, quarter)`); err != nil {
		return err
	}
	if o.Doubts, err = records.DoubtRows.Select(ctx, t.Conn, store.Live+" and since = ? order by id", t.batch); err != nil {
		return err
	}
	if o.NoPayer, err = duck.Values[string](ctx, t.Conn, `select distinct group_name from books.unpaid
		where posted not in (select quarter from books.closings) order by 1`); err != nil {
		return err
	}
	if o.Moves, err = duck.All(ctx, t.Conn, func(m *Move) []any { return m.fields(&m.Amount, &m.Refunded, &m.Allotted) }, `
		select quarter, posted, group_name, pool, sum(amount)::bigint as moved,
			sum(if(kind = 'refund', amount, 0))::bigint, bool_and(books.is_allotted(kind))
		from books.totals where since = ?
		group by all having moved <> 0 order by all`, t.batch); err != nil {
		return err
	}
	cost := func(m *CostMove) []any { return m.fields(&m.CostCentre, &m.Cost.Code, &m.Cost.Decimals, &m.Cost.Coins) }
	o.Costs, err = duck.All(ctx, t.Conn, cost, `
		select quarter, posted, group_name, pool, cost_centre, currency, decimals, sum(coins)::bigint as moved from books.money where since = ?
		group by all having moved <> 0 order by all`, t.batch)
	return err
}

func (t *Tx) nodeNames(ctx context.Context, query string, args ...any) (map[string][]string, error) {
	nodes, err := duck.All(ctx, t.Conn, func(n *nodeName) []any { return []any{&n.cluster, &n.name} }, query, args...)
	return byCluster(nodes), err
}

func byCluster(nodes []nodeName) map[string][]string {
	names := map[string][]string{}
	for _, n := range nodes {
		names[n.cluster] = append(names[n.cluster], n.name)
	}
	return names
}
