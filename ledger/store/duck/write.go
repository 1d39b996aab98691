package duck

import (
	"context"
	"fmt"
	"strings"
)

// Exec runs statements in which staged() is a table of the given rows.
func (t Table[T]) Exec(ctx context.Context, c *Conn, rows []T, query string, args ...any) error {
	defer c.Stage(t.Batch(rows))()
	return c.Exec(ctx, query, args...)
}

// current is the until of a row that nothing has superseded.
const current = "2147483647"

// Upsert supersedes each current row that has the key of a new one and differs from it. The key is the first keyColumns columns.
func (t Table[T]) Upsert(ctx context.Context, c *Conn, batch int64, keyColumns int, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	key := Table[T]{Columns: t.Columns[:keyColumns]}.Names()
	return t.Replace(ctx, c, batch, fmt.Sprintf("(%[1]s) in (select (%[1]s) from staged())", key), rows)
}

// Replace makes rows the current content of the table, within the part of it that a condition picks.
func (t Table[T]) Replace(ctx context.Context, c *Conn, batch int64, within string, rows []T) error {
	same := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		same[i] = fmt.Sprintf("new.%[1]s = old.%[1]s", column.name)
	}
	return t.Exec(ctx, c, rows, fmt.Sprintf(`
		update %[1]s old set until = %[3]d where until = %[4]s and %[5]s and not exists (from staged() new where %[6]s);
		insert into %[1]s (since, %[2]s) select %[3]d, * from (from staged() where %[5]s except select %[2]s from %[1]s where until = %[4]s) order by all`,
		t.Name, t.Names(), batch, current, within, strings.Join(same, " and ")))
}
