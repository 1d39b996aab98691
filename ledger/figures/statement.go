package figures

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Quarter is what the statements of one quarter are made from, for all groups. Every sum is exact and every list
// has a total order, so that the same books always give the same figures.
type Quarter struct {
	Quarter  calendar.Quarter
	Closed   calendar.Time // zero while it is open
	Groups   []string      // those of the site file, and those with a balance in the quarter
	Reach    []store.ClusterSpan
	Pools    []event.PoolTerms
	Prices   []event.Price
	Awards   []event.AwardState // the dated ones that touch the quarter
	Balances []Balance          // of this quarter and the earlier ones

	Days     []DayUse
	Users    []UserUse
	Rules    []RuleUse
	Nodes    []NodeUse
	Owned    []OwnedCores
	Postings []Posting
	Costs    []Cost
	Advice   []Advice
}

// DayUse is a group's charges on one day, each spread evenly over its time. The days of a quarter sum to its use.
type DayUse struct {
	Group  string
	Pool   event.Pool
	Day    int // of the quarter, from 0
	Amount event.Amount
}

// UserUse is a user's charges in one pool.
type UserUse struct {
	Group, User     string
	Pool            event.Pool
	Jobs            int64 // one in several pools counts in the first
	ByMemory        int64 // jobs whose charge memory decided
	ByRule          int64 // jobs whose charge a rule made differ from the default
	Amount, Premium event.Amount
	CPUs, GPUs      event.Amount
}

// RuleUse is a group's charges that one rule made differ from the default.
type RuleUse struct {
	Group, Rule, Text string
	Jobs              int64
}

// NodeUse is how one node was used under one owner, as in the node_utilisation view.
type NodeUse struct {
	Owner, Cluster, Node string
	event.Hardware                    // the last in the quarter
	Capacity, Used       event.Amount // Used holds GuestUsed
	GuestUsed            event.Amount
	Idle, Down           event.Amount
}

// OwnedCores is nodes of one size that a group owned over one span.
type OwnedCores struct {
	Group        string
	Nodes, Cores int64
	Span         calendar.Span
}

// Posting is the net of a quarter's entries for one cause, other than charges for use in that quarter.
type Posting struct {
	Group          string
	Pool           event.Pool
	Kind           event.Kind
	Quarter        calendar.Quarter // that it is for
	Allocation     bool             // it counts as allocated, not as adjusted
	Time           calendar.Time    // of the last entry
	Cluster, JobID string
	Partner        string // the other group of a transfer
	Reason         string
	Amount         event.Amount // in the group's favour
}

// Cost is a row of the costs view.
type Cost struct {
	Group          string
	Pool           event.Pool
	Quarter        calendar.Quarter // of use
	CostCentre     string
	Percent, Units float64
	Unit           string
	money.Rate
	Coins money.Coins
}

// Money is the cost with its currency.
func (c Cost) Money() money.Sum { return money.Sum{Coins: c.Coins, Currency: c.Currency} }

// Advice is the findings of one kind on one user's jobs of one name. Finding is the largest, with the stake of them all in the quarter.
type Advice struct {
	Group, User, JobName string
	Cluster, JobID       string // of the largest
	Runs                 int64
	Saves                bool // mending the jobs would lower their charge
	Finding
}

// OfQuarter gathers a quarter's figures. Rewind first, for a closed quarter to show as it was closed.
// Only for staff are the findings that take a search of the whole cluster included.
func OfQuarter(ctx context.Context, b *store.DB, q calendar.Quarter, forStaff bool) (*Quarter, error) {
	known, err := duck.Values[string](ctx, b.Conn, "select quarter from books.quarter_spans order by 1")
	if err != nil {
		return nil, err
	} else if len(known) == 0 {
		return nil, store.ErrNoSnapshot
	} else if !slices.Contains(known, q.String()) {
		return nil, fmt.Errorf("the books have nothing for %s; they reach from %s to %s", q, known[0], known[len(known)-1])
	}
	f := &Quarter{Quarter: q}
	var errs [7]error
	f.Closed, errs[0] = duck.Value[calendar.Time](ctx, b.Conn, "select coalesce(epoch(closed_time), 0)::bigint from quarters where quarter = ?", q.String())
	f.Groups, errs[1] = duck.Values[string](ctx, b.Conn, `select group_name from books.groups where `+store.Live+`
		union select group_name from books.exact_balances where quarter = $1
		union select group_name from books.charges where `+store.Live+` and quarter = $1 order by 1`, q.String())
	f.Reach, errs[2] = b.RecordedSpans(ctx)
	f.Balances, errs[3] = Balances(ctx, b)
	f.Pools, errs[4] = store.PoolsTable.Select(ctx, b.Conn, store.Live+" and quarter = ? order by pool", q.String())
	f.Prices, errs[5] = store.PricesTable.Select(ctx, b.Conn, store.Live+" and quarter = ? order by pool, rank", q.String())
	f.Awards, errs[6] = Awards(ctx, b, q)
	f.Balances = slices.DeleteFunc(f.Balances, func(b Balance) bool { return b.Quarter > q })
	return f, errors.Join(errors.Join(errs[:]...), gatherUse(ctx, b, f), gatherPostings(ctx, b, f), gatherAdvice(ctx, b, f, forStaff))
}

// gather runs one of the queries in sql/statement, whose first parameter is the quarter.
func gather[T any](ctx context.Context, b *store.DB, q calendar.Quarter, name string, into *[]T, fields func(*T) []any, args ...any) (err error) {
	if *into, err = duck.All(ctx, b.Conn, fields, script("statement/"+name), append([]any{q.String()}, args...)...); err != nil {
		return fmt.Errorf("cannot read the %s of %s: %w", name, q, err)
	}
	return nil
}

func gatherUse(ctx context.Context, b *store.DB, f *Quarter) error {
	return errors.Join(
		gather(ctx, b, f.Quarter, "days", &f.Days, func(d *DayUse) []any { return []any{&d.Group, &d.Pool, &d.Day, &d.Amount} }),
		gather(ctx, b, f.Quarter, "users", &f.Users, func(u *UserUse) []any {
			return []any{&u.Group, &u.User, &u.Pool, &u.Jobs, &u.ByMemory, &u.ByRule, &u.Amount, &u.Premium, &u.CPUs, &u.GPUs}
		}),
		gather(ctx, b, f.Quarter, "rules", &f.Rules, func(r *RuleUse) []any { return []any{&r.Group, &r.Rule, &r.Text, &r.Jobs} }),
		gather(ctx, b, f.Quarter, "nodes", &f.Nodes, func(n *NodeUse) []any {
			return []any{&n.Owner, &n.Cluster, &n.Node, &n.Cores, &n.CPUs, &n.MemMiB, &n.GPUs, &n.Capacity, &n.Used, &n.GuestUsed, &n.Idle, &n.Down}
		}),
		gather(ctx, b, f.Quarter, "ownership", &f.Owned, func(o *OwnedCores) []any { return []any{&o.Group, &o.Nodes, &o.Cores, &o.Span.From, &o.Span.Until} }),
	)
}

func gatherPostings(ctx context.Context, b *store.DB, f *Quarter) error {
	return errors.Join(
		gather(ctx, b, f.Quarter, "postings", &f.Postings, func(p *Posting) []any {
			return []any{&p.Group, &p.Pool, &p.Kind, duck.ScanQuarter(&p.Quarter), &p.Allocation, &p.Time, &p.Cluster, &p.JobID, &p.Partner, &p.Reason, &p.Amount}
		}),
		gather(ctx, b, f.Quarter, "costs", &f.Costs, func(c *Cost) []any {
			return []any{&c.Group, &c.Pool, duck.ScanQuarter(&c.Quarter), &c.CostCentre, &c.Percent, &c.Units, &c.Unit, &c.Code, &c.Micros, &c.Decimals, &c.Coins}
		}),
	)
}

func gatherAdvice(ctx context.Context, b *store.DB, f *Quarter, forStaff bool) error {
	var first, last int64
	err := b.Conn.QueryRowContext(ctx, "select coalesce(min(run), 0), coalesce(max(run), 0) from books.charges where quarter = ?", f.Quarter.String()).Scan(&first, &last)
	if err != nil {
		return err
	}
	return gather(ctx, b, f.Quarter, "advice", &f.Advice, func(a *Advice) []any {
		return append([]any{&a.Group, &a.User, &a.JobName, &a.Cluster, &a.JobID, &a.Runs, &a.Saves}, a.fields()...)
	}, forStaff, first, last)
}

// Check is one measure of how far a quarter's figures can be trusted. A count of zero is good.
type Check struct {
	Name   string
	Count  int64
	Effect string
	Remedy string
}

// Checks measures the quality of a quarter's data.
func Checks(ctx context.Context, b *store.DB, q calendar.Quarter) (checks []Check, err error) {
	err = gather(ctx, b, q, "checks", &checks, func(c *Check) []any { return []any{&c.Name, &c.Count, &c.Effect, &c.Remedy} },
		int(event.MemRounded|event.MemRequested), int(event.HourRepeated|event.EndCut))
	return checks, err
}
