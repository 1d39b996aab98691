package duck

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"corehours/internal/calendar"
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

// Derived is a column that is only written.
func Derived[T any](name string, number func(*T) int64) Column[T] {
	return Column[T]{name: name, number: number}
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
	fields, builders := make([]arrow.Field, len(t.Columns)), make([]array.Builder, len(t.Columns))
	for i, c := range t.Columns {
		if fields[i] = (arrow.Field{Name: c.name, Type: arrow.PrimitiveTypes.Int64}); c.text != nil {
			fields[i].Type = arrow.BinaryTypes.String
		}
		builders[i] = array.NewBuilder(memory.DefaultAllocator, fields[i].Type)
		builders[i].Reserve(len(rows))
	}
	// A few rows at a time stay in the processor's cache while all their columns are taken.
	var numbers [128]int64
	for block := range slices.Chunk(rows, len(numbers)) {
		for i, c := range t.Columns {
			switch b := builders[i].(type) {
			case *array.Int64Builder:
				for row := range block {
					numbers[row] = c.number(&block[row])
				}
				b.AppendValues(numbers[:len(block)], nil)
			case *array.StringBuilder:
				for row := range block {
					b.Append(c.text(&block[row]))
				}
			}
		}
	}
	columns := make([]arrow.Array, len(builders))
	for i, b := range builders {
		columns[i] = b.NewArray()
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(len(rows)))
}
