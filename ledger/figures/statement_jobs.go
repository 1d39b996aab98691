package figures

import (
	"context"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// ChargedRun is a line of a statement: one charge, with what it takes to know its run.
type ChargedRun struct {
	Group, Cluster, JobID, Name string
	User, Account, Partition    string
	State, NodeList             string
	Pool, Driver, Rule          string
	UnknownSize                 bool
	Split                       bool  // the run has time in another quarter
	From, Until                 int64 // of the time charged, in Unix seconds
	Allocated                   event.Resources

	// As in event.Charge.
	Amount, Millis, NodeCores, Cores, Memory int64
}

// The fields have plain types, which database/sql fills without reflection.
func (r *ChargedRun) fields() []any {
	return []any{&r.Group, &r.Cluster, &r.JobID, &r.Name, &r.User, &r.Account, &r.Partition, &r.State, &r.NodeList, &r.Pool, &r.Driver, &r.Rule,
		&r.UnknownSize, &r.Split, &r.From, &r.Until, &r.Allocated.Nodes, &r.Allocated.CPUs, &r.Allocated.MemMiB, &r.Allocated.GPUs,
		&r.Amount, &r.Millis, &r.NodeCores, &r.Cores, &r.Memory}
}

// pageRows bounds what is read at once, since the driver holds a whole result in memory. A query for each group
// would scan the quarter each time, so a page holds many small groups, or part of a large one.
var pageRows = 65536

// stretch is a group's charges that start within one hour: the unit that pages are made of.
type stretch struct {
	group      string
	hour, rows int64
}

// EachChargedRun visits a quarter's charges for some groups, by group and then by time. Each call has runs of one group,
// and may keep them.
func EachChargedRun(ctx context.Context, b *store.DB, q calendar.Quarter, groups []string, visit func([]ChargedRun) error) error {
	all, err := duck.All(ctx, b.Conn, func(s *stretch) []any { return []any{&s.group, &s.hour, &s.rows} },
		"select group_name, from_time // 3600, count(*) from books.charges where "+store.Live+" and quarter = ? group by all order by 1, 2", q.String())
	if err != nil {
		return err
	}
	groups = slices.Sorted(slices.Values(groups))
	wanted := func(group string) bool { _, found := slices.BinarySearch(groups, group); return found }
	for len(all) > 0 {
		n, rows := 0, 0
		for ; n < len(all) && wanted(all[n].group) && (n == 0 || rows+int(all[n].rows) <= pageRows); n++ {
			rows += int(all[n].rows)
		}
		if n > 0 {
			if err := readPage(ctx, b, q, all[0], all[n-1], rows, visit); err != nil {
				return err
			}
		}
		all = all[max(n, 1):]
	}
	return nil
}

func readPage(ctx context.Context, b *store.DB, q calendar.Quarter, first, last stretch, rows int, visit func([]ChargedRun) error) error {
	page := make([]ChargedRun, 0, rows)
	err := duck.Each(ctx, b.Conn, (*ChargedRun).fields, func(r *ChargedRun) error { page = append(page, *r); return nil },
		script("statement/jobs"), q.String(), first.group, first.hour*3600, last.group, (last.hour+1)*3600)
	for len(page) > 0 && err == nil {
		n, _ := slices.BinarySearchFunc(page, page[0].Group+"\x00", func(r ChargedRun, next string) int { return strings.Compare(r.Group, next) })
		err, page = visit(page[:n:n]), page[n:]
	}
	return err
}
