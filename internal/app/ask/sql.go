package ask

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"corehours/internal/output"
	"corehours/internal/textfile"
	"corehours/internal/wholefile"
	"corehours/internal/words"
	"corehours/ledger/query"
	"corehours/ledger/store"
)

// Format is a way to write an answer.
type Format string

// The formats. The last three are not for a terminal.
const (
	Table    Format = "table"
	CSV      Format = "csv"
	JSON     Format = "json"
	Workbook Format = "xlsx"
	Parquet  Format = "parquet"
	Arrow    Format = "arrow"
)

// ReadQuery reads a query as an editor saved it.
func ReadQuery(r io.Reader) (string, error) {
	const most = 1 << 20
	text, err := io.ReadAll(textfile.Decode(io.LimitReader(r, most+1)))
	if len(text) > most {
		return "", fmt.Errorf("the query is longer than the limit of %d MiB", most>>20)
	}
	return string(text), err
}

// SQL is a question in SQL.
type SQL struct {
	Text   string
	Format Format
	Warn   func(string)
}

// Save writes the answer to a file, whole or not at all.
func (q SQL) Save(ctx context.Context, s *store.Snapshot, path string) error {
	return wholefile.Write(path, wholefile.Private(path), func(w io.Writer) error { return q.Answer(ctx, s, w) })
}

// Answer writes the result of the query.
func (q SQL) Answer(ctx context.Context, s *store.Snapshot, w io.Writer) error {
	batches := func(visit func(arrow.RecordBatch) error) error { return query.Run(ctx, s, q.Text, visit) }
	switch q.Format {
	case Workbook:
		return output.BatchWorkbook(w, batches)
	case Arrow:
		return output.BatchArrow(w, batches)
	case Parquet:
		return q.encode(ctx, s, query.Parquet, w)
	case CSV:
		return q.encode(ctx, s, query.CSV, w)
	case JSON:
		return q.encode(ctx, s, query.JSON, w)
	}
	leftOut, err := output.BatchTable(w, batches)
	if leftOut > 0 {
		q.Warn(fmt.Sprintf("the table leaves out the last %s; --format csv gives all", words.Count(leftOut, "row")))
	}
	return err
}

// encode lets DuckDB write the answer. On a terminal, users' text must not be obeyed.
func (q SQL) encode(ctx context.Context, s *store.Snapshot, encoding query.Encoding, w io.Writer) error {
	if !output.IsTerminal(w) {
		return query.Encode(ctx, s, q.Text, encoding, w)
	}
	var encoded bytes.Buffer
	if err := query.Encode(ctx, s, q.Text, encoding, &encoded); err != nil {
		return err
	}
	_, err := io.WriteString(w, output.Lines(strings.ReplaceAll(encoded.String(), "\n\t", "\n  ")))
	return err
}
