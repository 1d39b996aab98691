package store

import (
	"context"
	"strings"

	"corehours/internal/hostlist"
	"corehours/ledger/store/duck"
)

// hostList is a list with the names that it stands for, between blanks.
type hostList struct{ list, names string }

var hostLists = duck.Table[hostList]{Columns: []duck.Column[hostList]{
	duck.Text("node_list", func(h *hostList) *string { return &h.list }),
	duck.Text("names", func(h *hostList) *string { return &h.names }),
}}

// ExpandHostLists stores the names in the lists that have come since a batch, so that no view has to parse one.
func (b *DB) ExpandHostLists(ctx context.Context, since int64) error {
	const chunkBytes = 8 << 20
	lists, err := duck.Values[string](ctx, b.Conn, script("new_host_lists"), since)
	if err != nil {
		return err
	}
	for len(lists) > 0 {
		var chunk []hostList
		for size := 0; len(lists) > 0 && size < chunkBytes; lists = lists[1:] {
			names, err := hostlist.Expand(lists[0])
			if err != nil {
				return err
			}
			chunk = append(chunk, hostList{lists[0], strings.Join(names, " ")})
			size += len(chunk[len(chunk)-1].names)
		}
		err := hostLists.Exec(ctx, b.Conn, chunk, "insert into books.host_lists select node_list, string_split(names, ' ') from staged()")
		if err != nil {
			return err
		}
	}
	return nil
}
