// Package query answers the SQL that staff write, and exports the views.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/duckdb/duckdb-go/v2"

	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// selected makes a query a table expression, in which DuckDB takes nothing but one SELECT.
// A read-only file is not enough: COPY could still overwrite it.
func selected(query string) string { return "query(" + duck.Quote(query) + ")" }

// blame returns what is wrong with a query as it was typed, or else the failure itself.
func blame(s *store.Snapshot, query string, failure error) error {
	errWrites := errors.New("sql only reads, one SELECT at a time (a PIVOT needs its IN list); change the books with grant, refund, transfer or ingest")
	return cmp.Or(s.Conn.Raw(func(conn any) error {
		// Unlike PrepareContext, this runs nothing.
		statement, err := conn.(*duckdb.Conn).Prepare(query)
		if err != nil {
			if strings.Contains(err.Error(), "multi-statement") {
				return errWrites
			}
			return fmt.Errorf("%w\n`corehours sql --list` shows the views and their columns", err)
		}
		kind, err := statement.(*duckdb.Stmt).StatementType()
		if err = errors.Join(err, statement.Close()); err == nil && kind != duckdb.STATEMENT_TYPE_SELECT {
			return errWrites
		}
		return err
	}), failure)
}

// Encoding is a file format that DuckDB itself writes.
type Encoding string

// The encodings.
const (
	CSV     Encoding = "format csv, header"
	JSON    Encoding = "format json, array"
	Parquet Encoding = "format parquet, compression zstd"
)

// Encode writes the result of one SELECT statement to w.
func Encode(ctx context.Context, s *store.Snapshot, query string, encoding Encoding, w io.Writer) (err error) {
	from, columns := selected(query), "*"
	if encoding != CSV {
		if _, columns, err = describe(ctx, s, from, encoding); err != nil {
			return blame(s, query, err)
		}
	}
	path := filepath.Join(s.TempDir, "result")
	if err := s.Conn.Exec(ctx, fmt.Sprintf("copy (select %s from %s) to %s (%s)", columns, from, duck.Quote(path), encoding)); err != nil {
		return blame(s, query, err)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, f)
	return errors.Join(err, f.Close(), os.Remove(path))
}

// describe returns a result's Arrow schema, and the select list that gives it in an encoding, or with none as Arrow.
// Left alone, Parquet would store a HUGEINT, the type of a sum, as floating point, and JSON would hold a bare NaN.
func describe(ctx context.Context, s *store.Snapshot, from string, encoding Encoding) (*arrow.Schema, string, error) {
	columns, err := duck.All(ctx, s.Conn, func(c *store.Column) []any { return []any{&c.Name, &c.Type} },
		"select column_name, column_type from (describe from "+from+")")
	fields, list := make([]arrow.Field, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		kind, cast := arrowType(s, c.Type)
		value := fmt.Sprint("#", i+1)
		switch {
		case encoding == JSON && kind == arrow.PrimitiveTypes.Float64:
			value = fmt.Sprintf("if(isfinite(%[1]s), %[1]s, null)", value)
		case encoding == "" || encoding == Parquet && kind != arrow.BinaryTypes.String:
			value += cast
		}
		fields[i] = arrow.Field{Name: c.Name, Type: kind, Nullable: true}
		list[i] = fmt.Sprintf(`%s as "%s"`, value, strings.ReplaceAll(c.Name, `"`, `""`))
	}
	return arrow.NewSchema(fields, nil), strings.Join(list, ", "), err
}

func arrowType(s *store.Snapshot, name string) (kind arrow.DataType, cast string) {
	var decimal arrow.Decimal128Type
	_, errDecimal := fmt.Sscanf(name+"\n", "DECIMAL(%d,%d)\n", &decimal.Precision, &decimal.Scale)
	switch {
	case errDecimal == nil:
		return &decimal, ""
	case name == "UBIGINT":
		return &arrow.Decimal128Type{Precision: 20}, "::decimal(20, 0)"
	case strings.HasSuffix(name, "INT"), strings.HasSuffix(name, "INTEGER"):
		return arrow.PrimitiveTypes.Int64, "::bigint"
	case name == "DOUBLE", name == "FLOAT":
		return arrow.PrimitiveTypes.Float64, "::double"
	case name == "BOOLEAN":
		return arrow.FixedWidthTypes.Boolean, ""
	case name == "DATE":
		return arrow.FixedWidthTypes.Date32, ""
	case name == "TIMESTAMP":
		return &arrow.TimestampType{Unit: arrow.Microsecond}, ""
	case name == "TIMESTAMP WITH TIME ZONE":
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: s.Calendar.Zone.String()}, ""
	}
	return arrow.BinaryTypes.String, "::varchar"
}

// Run runs one SELECT statement, and gives its result as Arrow record batches: at least one, which may be empty.
// Lists, intervals and other rare types come as text.
func Run(ctx context.Context, s *store.Snapshot, query string, visit func(arrow.RecordBatch) error) error {
	from := selected(query)
	schema, columns, err := describe(ctx, s, from, "")
	if err != nil {
		return blame(s, query, err)
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	targets := func(row *[]any) []any {
		*row = make([]any, schema.NumFields())
		pointers := make([]any, len(*row))
		for i := range pointers {
			pointers[i] = &(*row)[i]
		}
		return pointers
	}
	err = duck.Each(ctx, s.Conn, targets, func(row *[]any) error {
		for i, value := range *row {
			appendValue(builder.Field(i), value)
		}
		if builder.Field(0).Len() < 8192 {
			return nil
		}
		return visit(builder.NewRecordBatch())
	}, "select "+columns+" from "+from)
	if err != nil {
		return err
	}
	return visit(builder.NewRecordBatch())
}

func appendValue(to array.Builder, value any) {
	switch v := value.(type) {
	case int64:
		to.(*array.Int64Builder).Append(v)
	case float64:
		to.(*array.Float64Builder).Append(v)
	case bool:
		to.(*array.BooleanBuilder).Append(v)
	case string:
		to.(*array.StringBuilder).Append(v)
	case duckdb.Decimal:
		to.(*array.Decimal128Builder).Append(decimal128.FromBigInt(new(big.Int).Set(v.Value)))
	case time.Time:
		if dates, ok := to.(*array.Date32Builder); ok {
			dates.Append(arrow.Date32FromTime(v))
		} else {
			to.(*array.TimestampBuilder).Append(arrow.Timestamp(v.UnixMicro()))
		}
	default:
		to.AppendNull()
	}
}

// List returns a query that lists the views or, given the name of one, its columns.
func List(view string) string {
	columns := "(" + store.ColumnsQuery() + ") listed(view, about, name, type, comment)"
	if view == "" {
		return "select distinct view, about from " + columns + " order by 1"
	}
	return fmt.Sprintf(`with found as (select name as column, lower(type) as type, comment as about from %s where view = lower(%s))
		from found union all
		select error('there is no view named ' || %[2]s || '; "corehours sql --list" shows them'), '', '' from (select count(*) as n from found) where n = 0`, columns, duck.Quote(view))
}
