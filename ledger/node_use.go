package ledger

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

type nodeUseKey struct {
	node    *event.Node
	owner   string
	quarter calendar.Quarter
	guest   bool
}

type held struct{ cores, gpus event.Amount }

func (t *Tx) addNodeUse(uses []event.NodeUse, sign event.Amount) {
	for _, u := range uses {
		key := nodeUseKey{u.Node, u.Owner, u.Quarter, u.Guest}
		before := t.nodeUse[key]
		t.nodeUse[key] = held{before.cores + sign*u.Cores, before.gpus + sign*u.GPUs}
	}
}

var nodeUse = duck.Table[event.NodeUse]{Columns: []duck.Column[event.NodeUse]{
	duck.Text("cluster", func(u *event.NodeUse) *string { return &u.Node.Cluster }),
	duck.Text("node", func(u *event.NodeUse) *string { return &u.Node.Name }),
	duck.Quarter("quarter", func(u *event.NodeUse) *calendar.Quarter { return &u.Quarter }),
	duck.Text("owner", func(u *event.NodeUse) *string { return &u.Owner }),
	duck.Bool("guest", func(u *event.NodeUse) *bool { return &u.Guest }),
	duck.Int("cores", func(u *event.NodeUse) *event.Amount { return &u.Cores }),
	duck.Int("gpus", func(u *event.NodeUse) *event.Amount { return &u.GPUs }),
}}

// storeNodeUse writes the use gathered so far. From a quarter on, if one is given, it replaces what was stored.
func (t *Tx) storeNodeUse(ctx context.Context, replaceFrom calendar.Quarter) error {
	if len(t.nodeUse) == 0 && replaceFrom == 0 {
		return nil
	}
	rows := make([]event.NodeUse, 0, len(t.nodeUse))
	for key, h := range t.nodeUse {
		rows = append(rows, event.NodeUse{Node: key.node, Quarter: key.quarter, Owner: key.owner, Guest: key.guest, Cores: h.cores, GPUs: h.gpus})
	}
	clear(t.nodeUse)
	return nodeUse.Exec(ctx, t.Conn, rows, script("add_node_use"), t.batch, replaceFrom != 0, replaceFrom.String())
}
