package duck

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"corehours/ledger/calendar"
)

// Table ties the fields of T to columns once, for its Arrow schema, for writing and for reading.
type Table[T any] struct {
	Name    string
	Columns []Column[T]
}

// Column is one field of T.
type Column[T any] struct {
	name   string
	text   func(*T) string
	number func(*T) int64
	target func(*T) any
}

// Text is a column of strings.
func Text[T any, S ~string](name string, field func(*T) *S) Column[T] {
	return Column[T]{name: name, text: func(row *T) string { return string(*field(row)) }, target: func(row *T) any { return scanText[S]{field(row)} }}
}

type integer interface{ ~int64 | ~int32 | ~uint8 }

// Int is a column of whole numbers.
func Int[T any, N integer](name string, field func(*T) *N) Column[T] {
	return Column[T]{name: name, number: func(row *T) int64 { return int64(*field(row)) }, target: func(row *T) any { return scanInt[N]{field(row)} }}
}

// Bool is a column of truth values.
func Bool[T any](name string, field func(*T) *bool) Column[T] {
	number := func(row *T) int64 {
		if *field(row) {
			return 1
		}
		return 0
	}
	return Column[T]{name: name, number: number, target: func(row *T) any { return field(row) }}
}

// Quarter is a column of quarters' names.
func Quarter[T any](name string, field func(*T) *calendar.Quarter) Column[T] {
	text := func(row *T) string { return field(row).String() }
	return Column[T]{name: name, text: text, target: func(row *T) any { return ScanQuarter(field(row)) }}
}

// ScanQuarter reads a quarter's name into q.
func ScanQuarter(q *calendar.Quarter) sql.Scanner { return scanQuarter{q} }

type scanQuarter struct{ to *calendar.Quarter }

func (s scanQuarter) Scan(value any) (err error) {
	if text, _ := value.(string); text != s.to.String() {
		*s.to, err = calendar.ParseQuarter(text)
	}
	return err
}

// These scan into named types without the reflection that database/sql would use.
type (
	scanText[S ~string] struct{ to *S }
	scanInt[N integer]  struct{ to *N }
)

func (s scanText[S]) Scan(value any) error {
	text, ok := value.(string)
	if *s.to = S(text); !ok {
		return fmt.Errorf("%v is not text", value)
	}
	return nil
}

func (s scanInt[N]) Scan(value any) error {
	switch n := value.(type) {
	case int64:
		*s.to = N(n)
	case int32:
		*s.to = N(n)
	default:
		return fmt.Errorf("%v is not a whole number", value)
	}
	return nil
}

// Names lists the columns for SQL.
func (t Table[T]) Names() string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.name
	}
	return strings.Join(names, ", ")
}

// Fields says where the columns go in a row.
func (t Table[T]) Fields(row *T) []any {
	fields := make([]any, len(t.Columns))
	for i, c := range t.Columns {
		fields[i] = c.target(row)
	}
	return fields
}

// Select returns the rows that a condition picks. An order by clause may follow the condition.
func (t Table[T]) Select(ctx context.Context, c *Conn, where string, args ...any) ([]T, error) {
	return All(ctx, c, t.Fields, fmt.Sprintf("select %s from %s where %s", t.Names(), t.Name, where), args...)
}

// Batch turns rows into an Arrow record batch.
func (t Table[T]) Batch(rows []T) arrow.RecordBatch {
	fields, columns := make([]arrow.Field, len(t.Columns)), make([]arrow.Array, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = c.array(rows)
		fields[i] = arrow.Field{Name: c.name, Type: columns[i].DataType()}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(len(rows)))
}

func (c Column[T]) array(rows []T) arrow.Array {
	if c.text == nil {
		b := array.NewInt64Builder(memory.DefaultAllocator)
		b.Reserve(len(rows))
		for i := range rows {
			b.UnsafeAppend(c.number(&rows[i]))
		}
		return b.NewArray()
	}
	b := array.NewStringBuilder(memory.DefaultAllocator)
	b.Reserve(len(rows))
	for i := range rows {
		b.Append(c.text(&rows[i]))
	}
	return b.NewArray()
}

// Exec runs statements in which staged() is a table of the given rows.
func (t Table[T]) Exec(ctx context.Context, c *Conn, rows []T, query string, args ...any) error {
	defer c.Stage(t.Batch(rows))()
	return c.Exec(ctx, query, args...)
}

// Insert appends rows, marked with the batch that brought them.
func (t Table[T]) Insert(ctx context.Context, c *Conn, batch int64, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return t.Exec(ctx, c, rows, fmt.Sprintf("insert into %s (since, %s) select %d, * from staged()", t.Name, t.Names(), batch))
}

// Current is the until of a row that nothing has superseded.
const Current = "2147483647"

// Upsert supersedes each current row that has the key of a new one and differs from it. The key is the first keyColumns columns.
func (t Table[T]) Upsert(ctx context.Context, c *Conn, batch int64, keyColumns int, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	key := Table[T]{Columns: t.Columns[:keyColumns]}.Names()
	return t.supersede(ctx, c, batch, rows, fmt.Sprintf("(%[1]s) in (select (%[1]s) from staged())", key))
}

// Replace makes rows the current content of the table, within the part of it that a condition picks.
func (t Table[T]) Replace(ctx context.Context, c *Conn, batch int64, within string, rows []T) error {
	return t.supersede(ctx, c, batch, rows, within)
}

func (t Table[T]) supersede(ctx context.Context, c *Conn, batch int64, rows []T, within string) error {
	same := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		same[i] = fmt.Sprintf("new.%[1]s = old.%[1]s", column.name)
	}
	return t.Exec(ctx, c, rows, fmt.Sprintf(`
		update %[1]s old set until = %[3]d where until = %[4]s and %[5]s and not exists (from staged() new where %[6]s);
		insert into %[1]s (since, %[2]s) select %[3]d, * from (from staged() where %[5]s except select %[2]s from %[1]s where until = %[4]s) order by all`,
		t.Name, t.Names(), batch, Current, within, strings.Join(same, " and ")))
}
