package output

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/xuri/excelize/v2"

	"corehours/internal/words"
)

// Batches produces a result as Arrow record batches, at least one.
type Batches func(visit func(arrow.RecordBatch) error) error

// maxTableRows is more than anyone reads in a terminal.
const maxTableRows = 10_000

// BatchTable prints a result for a person, and returns how many rows it left out.
func BatchTable(w io.Writer, batches Batches) (leftOut int64, err error) {
	var heading []string
	var rows [][]string
	err = batches(func(batch arrow.RecordBatch) error {
		heading = names(batch)
		shown := min(int(batch.NumRows()), maxTableRows-len(rows))
		for i := range shown {
			row := make([]string, batch.NumCols())
			for j, column := range batch.Columns() {
				row[j] = cellText(column, i)
			}
			rows = append(rows, row)
		}
		leftOut += batch.NumRows() - int64(shown)
		return nil
	})
	if err != nil {
		return 0, err
	}
	return leftOut, Table(w, heading, rows)
}

func names(batch arrow.RecordBatch) []string {
	names := make([]string, batch.NumCols())
	for i := range names {
		names[i] = batch.ColumnName(i)
	}
	return names
}

func cellText(column arrow.Array, i int) string {
	if column.IsNull(i) {
		return ""
	}
	switch values := column.(type) {
	case *array.Float64:
		if n := values.Value(i); n != 0 && math.Abs(n) < 0.001 {
			return strconv.FormatFloat(n, 'g', 3, 64)
		}
		return words.Short(values.Value(i))
	case *array.Timestamp:
		return clock(values, i).Format(time.DateTime)
	}
	return column.ValueStr(i)
}

// clock returns a time as the site's clock showed it.
func clock(values *array.Timestamp, i int) time.Time {
	zone, err := values.DataType().(*arrow.TimestampType).GetZone()
	if err != nil {
		zone = time.UTC
	}
	return time.UnixMicro(int64(values.Value(i))).In(zone)
}

// BatchArrow writes a result as an Arrow IPC file.
func BatchArrow(w io.Writer, batches Batches) error {
	var file *ipc.FileWriter
	err := batches(func(batch arrow.RecordBatch) (err error) {
		if file == nil {
			if file, err = ipc.NewFileWriter(w, ipc.WithSchema(batch.Schema())); err != nil {
				return err
			}
		}
		return file.Write(batch)
	})
	if err != nil {
		return err
	}
	return file.Close()
}

// BatchWorkbook writes a result as an Excel workbook. What one sheet cannot hold continues on the next.
func BatchWorkbook(w io.Writer, batches Batches) error {
	book := &resultBook{File: excelize.NewFile()}
	defer book.Close()
	var errs [3]error
	book.bold, errs[0] = book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	book.date, errs[1] = book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	book.time, errs[2] = book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")})
	if err := errors.Join(errors.Join(errs[:]...), batches(book.add)); err != nil {
		return err
	}
	if err := book.sheet.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

type resultBook struct {
	*excelize.File
	sheet            *excelize.StreamWriter
	sheets, row      int
	bold, date, time int
}

func (b *resultBook) add(batch arrow.RecordBatch) error {
	for i := 0; b.sheet == nil || i < int(batch.NumRows()); {
		if b.sheet == nil || b.row == excelize.TotalRows {
			if err := b.nextSheet(names(batch)); err != nil {
				return err
			}
			continue
		}
		cells := make([]any, batch.NumCols())
		for j, column := range batch.Columns() {
			cells[j] = b.cell(column, i)
		}
		i, b.row = i+1, b.row+1
		if err := b.sheet.SetRow("A"+strconv.Itoa(b.row), cells); err != nil {
			return err
		}
	}
	return nil
}

func (b *resultBook) nextSheet(heading []string) (err error) {
	b.sheets, b.row = b.sheets+1, 1
	name := fmt.Sprint("Sheet", b.sheets)
	if b.sheet != nil {
		_, err = b.NewSheet(name)
		err = errors.Join(err, b.sheet.Flush())
	}
	if err == nil {
		b.sheet, err = b.NewStreamWriter(name)
	}
	if err != nil {
		return err
	}
	cells := make([]any, len(heading))
	for i, text := range heading {
		cells[i] = excelize.Cell{StyleID: b.bold, Value: text}
	}
	return errors.Join(
		b.sheet.SetColWidth(1, len(heading), 19),
		b.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		b.sheet.SetRow("A1", cells))
}

func (b *resultBook) cell(column arrow.Array, i int) any {
	if column.IsNull(i) {
		return nil
	}
	switch values := column.(type) {
	case *array.Int64:
		return values.Value(i)
	case *array.Float64:
		return values.Value(i)
	case *array.Boolean:
		return values.Value(i)
	case *array.Decimal128:
		return values.Value(i).ToFloat64(values.DataType().(*arrow.Decimal128Type).Scale)
	case *array.Date32:
		return excelize.Cell{StyleID: b.date, Value: values.Value(i).ToTime()}
	case *array.Timestamp:
		return excelize.Cell{StyleID: b.time, Value: clock(values, i)}
	}
	return column.ValueStr(i)
}
