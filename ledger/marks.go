package ledger

import (
	"context"

	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Mark remembers a value under a name, and reports whether it differs from the one before.
func (t *Tx) Mark(ctx context.Context, name, value string) (changed bool, err error) {
	known, err := duck.Value[bool](ctx, t.Conn, "select count(*) > 0 from books.marks where "+store.Live+" and name = ? and value = ?", name, value)
	if err != nil || known {
		return false, err
	}
	if err := t.Conn.Exec(ctx, "update books.marks set until = ? where "+store.Live+" and name = ?", t.batch, name); err != nil {
		return false, err
	}
	return true, t.Conn.Exec(ctx, "insert into books.marks (since, name, value) values (?, ?, ?)", t.batch, name, value)
}
