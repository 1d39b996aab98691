package ledger

import (
	"cmp"
	"context"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

type nodeName struct{ cluster, name string }

func nodeDate(n event.Node) calendar.Time { return n.Since }

// history is the versions of one cluster's nodes, as an inventory is added to them.
type history struct {
	*loader
	cluster     string
	versions    map[string][]event.Node // by date
	inventories []calendar.Time         // that listed the whole cluster
	added       []event.Node
}

// storeNodes dates inventories. A cluster's first holds for all earlier time; an undated change holds from now.
func (l *loader) storeNodes(ctx context.Context) error {
	type listing struct {
		cluster string
		dated   calendar.Time
	}
	var order []listing
	lists := map[listing][]event.Node{}
	for _, n := range l.nodes {
		key := listing{n.Cluster, cmp.Or(n.Since, l.source.AsOf)}
		if lists[key] == nil {
			order = append(order, key)
		}
		lists[key] = append(lists[key], n)
	}
	l.nodes = nil
	slices.SortStableFunc(order, func(a, b listing) int { return cmp.Compare(cmp.Or(a.dated, l.now), cmp.Or(b.dated, l.now)) })
	for _, key := range order {
		h := &history{loader: l, cluster: key.cluster, versions: map[string][]event.Node{}}
		if err := h.read(ctx); err != nil {
			return err
		}
		if err := h.addInventory(ctx, lists[key], key.dated); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) read(ctx context.Context) error {
	stored, err := store.HardwareTable.Select(ctx, h.Conn, store.Live+" and cluster = ? order by from_time", h.cluster)
	if err != nil {
		return err
	}
	for _, n := range stored {
		h.versions[n.Name] = append(h.versions[n.Name], n)
	}
	h.inventories, err = duck.Values[calendar.Time](ctx, h.Conn,
		"select time from books.inventories where cluster = ? and "+store.Live, h.cluster)
	return err
}

func (h *history) addInventory(ctx context.Context, nodes []event.Node, dated calendar.Time) error {
	first := len(h.versions) == 0
	at := cmp.Or(dated, h.now)
	lacked, whole := h.compare(nodes, dated)
	var fresh []event.Node
	for _, n := range nodes {
		if len(h.versions[n.Name]) == 0 {
			fresh = append(fresh, n)
		} else {
			h.update(n, at, dated != 0)
		}
	}
	if err := h.addFresh(ctx, fresh, dated, first); err != nil {
		return err
	}
	if whole {
		for _, n := range lacked {
			h.addAbsence(n, at, dated != 0)
		}
	}
	if len(h.added) == 0 {
		return nil
	}
	h.pricer = nil
	if first {
		at = dated
	}
	if whole && !slices.Contains(h.inventories, at) {
		if err := h.Conn.Exec(ctx, "insert into books.inventories (since, cluster, time) values (?, ?, ?)", h.batch, h.cluster, int64(at)); err != nil {
			return err
		}
	}
	return store.HardwareTable.Upsert(ctx, h.Conn, h.batch, 3, lastOfEach(h.added, func(n event.Node) event.Node {
		return event.Node{Name: n.Name, Since: n.Since}
	}))
}

// compare returns the known nodes that an inventory lacks, and whether it can be taken for the whole cluster.
// It cannot if it only repeats a few nodes, as `scontrol show node n1` does, or has no date and only new ones.
func (h *history) compare(nodes []event.Node, dated calendar.Time) (lacked []event.Node, whole bool) {
	listed := map[string]bool{}
	fresh := 0
	for _, n := range nodes {
		listed[n.Name] = true
		if len(h.versions[n.Name]) == 0 {
			fresh++
		}
	}
	kept, gone := 0, 0
	for name := range h.versions {
		n := h.inForce(name, cmp.Or(dated, h.now))
		switch {
		case listed[name]:
			kept++
		case n.Presence != event.Absent:
			gone++
			fallthrough
		default:
			lacked = append(lacked, n)
		}
	}
	excerpt := fresh == 0 && gone > kept
	supplement := dated == 0 && kept == 0 && gone > 0
	return lacked, !excerpt && !supplement
}

func (h *history) inForce(name string, t calendar.Time) event.Node {
	all := h.versions[name]
	return all[max(0, firstAfter(all, t, nodeDate)-1)]
}

func (h *history) add(n event.Node) {
	all := h.versions[n.Name]
	h.versions[n.Name] = slices.Insert(all, firstAfter(all, n.Since, nodeDate), n)
	h.added = append(h.added, n)
}

// update adds a version of a known node. A dated one is kept even when it changes nothing yet: one of an earlier date may follow.
func (h *history) update(n event.Node, at calendar.Time, dated bool) {
	n.Since = at
	old := h.inForce(n.Name, at)
	sameDate := old.Since == at
	old.Since = at
	h.counts.Count(true, old == n)
	if old == n && (!dated || sameDate) {
		return
	}
	if old.Hardware != n.Hardware || old.Features != n.Features || old.Presence == event.Absent {
		present := func(v event.Node) bool { return v.Since < at && v.Presence != event.Absent }
		if !slices.ContainsFunc(h.versions[n.Name], present) {
			at = 0
		}
		h.markStale(at)
	}
	h.add(n)
}

// addAbsence leaves a node alone that another file of the same date has.
func (h *history) addAbsence(n event.Node, at calendar.Time, dated bool) {
	if n.Since == at || n.Presence == event.Absent && !dated {
		return
	}
	n.Since, n.Presence = at, event.Absent
	h.add(n)
}

// addFresh adds the nodes that no inventory had before, and notes that the other inventories lack them.
func (h *history) addFresh(ctx context.Context, nodes []event.Node, dated calendar.Time, first bool) error {
	if len(nodes) == 0 {
		return nil
	}
	h.counts.New += int64(len(nodes))
	signs, err := h.firstSigns(ctx)
	if err != nil {
		return err
	}
	for _, n := range nodes {
		n.Since = dated
		if dated == 0 && !first && h.nextRun > 1 {
			n.Since = h.now
			if seen, ok := signs[n.Name]; ok {
				n.Since = min(seen, h.now)
			}
		}
		h.add(n)
		for _, other := range h.inventories {
			if other < n.Since || dated != 0 {
				h.addAbsence(n, other, true)
			}
		}
	}
	from, err := duck.Value[calendar.Time](ctx, h.Conn,
		"select coalesce(min(from_time), ?) from books.charges where unknown_size and "+store.Live, int64(calendar.Forever))
	h.markStale(from)
	return err
}

// firstSigns says since when nodes that no inventory had must have been there: a job ran on them, or a group owned them.
func (h *history) firstSigns(ctx context.Context) (map[string]calendar.Time, error) {
	signs := map[string]calendar.Time{}
	note := func(n *event.Node) error {
		if known, ok := signs[n.Name]; !ok || n.Since < known {
			signs[n.Name] = n.Since
		}
		return nil
	}
	if len(h.inventories) == 0 || h.nextRun == 1 {
		return signs, nil
	}
	if err := h.preparePricer(ctx); err != nil {
		return nil, err
	}
	for _, held := range h.pricer.Terms(0, 0).Holdings {
		if held.Cluster == h.cluster && held.Group != "" {
			_ = note(&event.Node{Name: held.Node, Since: held.Span.From})
		}
	}
	if err := h.expandHostLists(ctx); err != nil {
		return nil, err
	}
	err := duck.Each(ctx, h.Conn, func(n *event.Node) []any { return []any{&n.Name, &n.Since} }, note, `
		select unnest(nodes), first from books.host_lists join (
			select node_list, min(start) as first from books.runs
			where cluster = ? and `+store.Live+` and run in (select run from books.charge_rows where unknown_size and `+store.Live+`)
			group by node_list) using (node_list)`, h.cluster)
	return signs, err
}
