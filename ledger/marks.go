package ledger

import (
	"context"

	"corehours/ledger/internal/duck"
)

// Mark remembers a value under a name, and reports whether it differs from the one before.
func (t *Tx) Mark(ctx context.Context, name, value string) (changed bool, err error) {
	known, err := duck.Value[bool](ctx, t.db, "select count(*) > 0 from books.marks where "+live+" and name = ? and value = ?", name, value)
	if err != nil || known {
		return false, err
	}
	if err := t.db.Exec(ctx, "update books.marks set until = ? where "+live+" and name = ?", t.batch, name); err != nil {
		return false, err
	}
	return true, t.db.Exec(ctx, "insert into books.marks (since, name, value) values (?, ?, ?)", t.batch, name, value)
}

// Marks returns the values that Mark remembers under names with a prefix.
func (b *Books) Marks(ctx context.Context, prefix string) (map[string]string, error) {
	marks := map[string]string{}
	return marks, duck.Each(ctx, b.db, func(m *[2]string) []any { return []any{&m[0], &m[1]} },
		func(m *[2]string) error { marks[m[0]] = m[1]; return nil },
		"select name, value from books.marks where "+live+" and starts_with(name, ?)", prefix)
}
