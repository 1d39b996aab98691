// Package duck connects to a DuckDB file and moves typed rows in and out of it.
package duck

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"corehours/internal/wholefile"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/duckdb/duckdb-go/v2"
)

// Conn is the one connection to a database file.
type Conn struct {
	*sql.Conn
	db      *sql.DB
	threads int
	unlink  func()
	staged  arrow.RecordBatch // what the SQL function staged() returns
}

// Options say how to open a file.
type Options struct {
	ReadOnly bool
	TempDir  string // where work that does not fit in memory goes
	MemoryMB int    // the least: a large file gets half its size
}

// Open connects to the file at path. It is attached, not named in the DSN, which cannot hold every path.
func Open(ctx context.Context, path string, opts Options) (*Conn, error) {
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false", nil)
	if err != nil {
		return nil, err
	}
	c := &Conn{db: sql.OpenDB(connector), unlink: func() {}}
	if c.Conn, err = c.db.Conn(ctx); err != nil {
		return nil, errors.Join(err, c.db.Close())
	}
	if info, err := os.Stat(path); err == nil {
		opts.MemoryMB = max(opts.MemoryMB, int(info.Size()>>21))
	}
	if path, err = c.plainPath(path); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	mode := "storage_version 'v1.4.0'"
	if opts.ReadOnly {
		mode = "read_only"
	}
	c.threads = threadsFor(opts.MemoryMB)
	// With a threshold that is never reached, a commit only writes the log, and so cannot fail after it has taken effect.
	err = c.Exec(ctx, fmt.Sprintf(`set temp_directory = %s; set memory_limit = '%dMiB'; set threads = %d;
		set checkpoint_threshold = '1TB'; attach %s as usage (type duckdb, %s); use usage`,
		Quote(opts.TempDir), opts.MemoryMB, c.threads, Quote(path), mode))
	if err == nil {
		err = c.registerStaged()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// plainPath leads around a question mark in a folder's name, at which DuckDB cuts the path of its log.
func (c *Conn) plainPath(path string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	if resolved, _ := filepath.EvalSymlinks(dir); !strings.Contains(resolved, "?") {
		return path, nil
	}
	scratch, remove, err := wholefile.Scratch("")
	if err != nil {
		return "", err
	}
	c.unlink = remove
	// DuckDB resolves links too, but only as far as the first part of a path that does not exist.
	return scratch + "/absent/../folder/" + filepath.Base(path), os.Symlink(dir, filepath.Join(scratch, "folder"))
}

// Close rolls back any open transaction and lets go of the file.
func (c *Conn) Close() error {
	defer c.unlink()
	return errors.Join(c.Conn.Close(), c.db.Close())
}

// Quote writes text as an SQL string, for the statements that take no parameters.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Exec runs statements. Only the last may have parameters.
func (c *Conn) Exec(ctx context.Context, query string, args ...any) error {
	_, err := c.ExecContext(ctx, query, args...)
	return err
}

// Each calls visit with every row of a query. fields says where the columns go; the row is reused.
func Each[T any](ctx context.Context, c *Conn, fields func(*T) []any, visit func(*T) error, query string, args ...any) error {
	rows, err := c.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	var row T
	targets := fields(&row)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(&row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// All returns every row of a query. fields says where the columns go.
func All[T any](ctx context.Context, c *Conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var all []T
	err := Each(ctx, c, fields, func(row *T) error { all = append(all, *row); return nil }, query, args...)
	return all, err
}

// Values returns the one column of a query.
func Values[T any](ctx context.Context, c *Conn, query string, args ...any) ([]T, error) {
	return All(ctx, c, func(value *T) []any { return []any{value} }, query, args...)
}

// Value returns the one value of a query.
func Value[T any](ctx context.Context, c *Conn, query string, args ...any) (value T, err error) {
	err = c.QueryRowContext(ctx, query, args...).Scan(&value)
	return value, err
}

// threadsFor gives each thread the memory that it needs for a sort or a Parquet file, however many cores there are.
func threadsFor(memoryMB int) int {
	const neededMB = 300
	return min(runtime.GOMAXPROCS(0), max(2, memoryMB/neededMB))
}

// Alone runs work with DuckDB on one thread.
func (c *Conn) Alone(ctx context.Context, work func() error) error {
	if err := c.Exec(ctx, "set threads = 1"); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf("set threads = %d", c.threads))
}
