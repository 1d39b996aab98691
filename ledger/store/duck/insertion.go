package duck

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Insertion is rows made ready to append, so that one goroutine can prepare the next while another has the connection.
type Insertion struct {
	statement string
	rows      arrow.RecordBatch
}

// Insertion prepares many rows, marked with the batch that brought them. Empty text is stored as null.
func (t Table[T]) Insertion(batch int64, rows []T) Insertion {
	since := Derived("since", func(*T) int64 { return batch })
	return newInsertion(t.Name, Table[T]{Columns: append(slices.Clone(t.Columns), since)}.Batch(rows), true)
}

// newInsertion writes a column that holds one value into the statement, since the driver takes values one at a time.
func newInsertion(table string, rows arrow.RecordBatch, emptyAsNull bool) Insertion {
	if rows.NumRows() == 0 {
		return Insertion{}
	}
	var fields []arrow.Field
	var columns []arrow.Array
	var names, values []string
	for i, field := range rows.Schema().Fields() {
		value, constant := field.Name, false
		switch column := rows.Column(i).(type) {
		case *array.Int64:
			// The first column always goes, as it gives the number of rows.
			if all := column.Int64Values(); i > 0 && slices.Equal(all[1:], all[:len(all)-1]) {
				value, constant = strconv.FormatInt(all[0], 10), true
			}
		case *array.String:
			if emptyAsNull && i > 0 && len(column.ValueBytes()) == 0 {
				value, constant = "null", true
			} else if emptyAsNull {
				value = "nullif(" + value + ", '')"
			}
		}
		if names, values = append(names, field.Name), append(values, value); !constant {
			fields, columns = append(fields, field), append(columns, rows.Column(i))
		}
	}
	return Insertion{
		fmt.Sprintf("insert into %s (%s) select %s from staged()", table, strings.Join(names, ", "), strings.Join(values, ", ")),
		array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, rows.NumRows()),
	}
}

// Insert carries out insertions, in order.
func (c *Conn) Insert(ctx context.Context, all ...Insertion) error {
	for _, i := range all {
		if i.rows == nil {
			continue
		}
		done := c.Stage(i.rows)
		err := c.Exec(ctx, i.statement)
		if done(); err != nil {
			return err
		}
	}
	return nil
}
