package duck

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/duckdb/duckdb-go/v2"
)

// Stage makes the SQL function staged() return a record batch, until done is called.
// The driver's own Arrow interface would need a build tag, which a plain go install does not give.
func (c *Conn) Stage(batch arrow.RecordBatch) (done func()) {
	c.staged = batch
	return func() { c.staged = nil }
}

func (c *Conn) registerStaged() error {
	text, errText := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR)
	number, errNumber := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	bind := func(map[string]any, ...any) (duckdb.ChunkTableSource, error) {
		if c.staged == nil {
			return nil, errors.New("nothing is staged")
		}
		source := &batchSource{batch: c.staged}
		for _, field := range c.staged.Schema().Fields() {
			column := duckdb.ColumnInfo{Name: field.Name, T: number}
			if field.Type.ID() == arrow.STRING {
				column.T = text
			}
			source.columns = append(source.columns, column)
		}
		return source, nil
	}
	return errors.Join(errText, errNumber, duckdb.RegisterTableUDF(c.Conn, "staged", duckdb.ChunkTableFunction{BindArguments: bind}))
}

type batchSource struct {
	batch   arrow.RecordBatch
	columns []duckdb.ColumnInfo
	next    int
}

func (s *batchSource) ColumnInfos() []duckdb.ColumnInfo { return s.columns }
func (s *batchSource) Init()                            { s.next = 0 }

func (s *batchSource) Cardinality() *duckdb.CardinalityInfo {
	return &duckdb.CardinalityInfo{Cardinality: uint(s.batch.NumRows()), Exact: true}
}

func (s *batchSource) FillChunk(chunk duckdb.DataChunk) (err error) {
	size := min(duckdb.GetDataChunkCapacity(), int(s.batch.NumRows())-s.next)
	for i, column := range s.batch.Columns() {
		switch values := column.(type) {
		case *array.Int64:
			for row := 0; row < size && err == nil; row++ {
				err = duckdb.SetChunkValue(chunk, i, row, values.Value(s.next+row))
			}
		case *array.String:
			for row := 0; row < size && err == nil; row++ {
				text := values.Value(s.next + row)
				if !utf8.ValidString(text) { // DuckDB would store NULL
					text = strings.ToValidUTF8(text, "\uFFFD")
				}
				err = duckdb.SetChunkValue(chunk, i, row, text)
			}
		}
	}
	s.next += size
	return errors.Join(err, chunk.SetSize(size))
}
