package store

import (
	"context"
	"fmt"

	"corehours/ledger/store/duck"
)

// Prove reads every value in a copy of the books.
func Prove(ctx context.Context, path string) error {
	s, _, err := OpenCopy(ctx, path, "")
	if err != nil {
		return err
	}
	defer s.Close()
	tables, err := duck.Values[string](ctx, s.Conn, "select table_name from duckdb_tables() where schema_name = 'books'")
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := s.Conn.Exec(ctx, fmt.Sprintf("select bit_xor(hash(columns(*))) from books.%q", table)); err != nil {
			return err
		}
	}
	return nil
}

// ProveQuickly trusts a copy whose blocks all match their checksums. One that does not may only be unused, so then Prove decides.
func ProveQuickly(ctx context.Context, path string) error {
	if duck.ChecksumsHold(path) {
		return nil
	}
	return Prove(ctx, path)
}
