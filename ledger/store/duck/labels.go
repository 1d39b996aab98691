package duck

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
)

// Labels numbers the rows of a table of text columns, whose first column is "label". It serves one transaction.
// Only recent labels are remembered, so memory stays bounded; text that comes back after that gets a second number, which does no harm.
type Labels struct {
	table Table[label]
	known map[string]int64
	last  int64
	key   []byte
	added []label
}

type label struct {
	number int64
	texts  []string
}

const (
	labelsRecalled = 40_000
	mostLabels     = 250_000
)

// NewLabels describes a table by its name and its text columns.
func NewLabels(name string, columns ...string) Labels {
	table := Table[label]{Name: name, Columns: []Column[label]{Int("label", func(l *label) *int64 { return &l.number })}}
	for i, column := range columns {
		table.Columns = append(table.Columns, Text(column, func(l *label) *string { return &l.texts[i] }))
	}
	return Labels{table: table}
}

// Recall reads the latest labels, unless it has before. It must precede Number.
func (l *Labels) Recall(ctx context.Context, c *Conn) error {
	if l.known != nil {
		return nil
	}
	l.known = map[string]int64{}
	fields := func(row *label) []any {
		row.texts = make([]string, len(l.table.Columns)-1)
		return l.table.Fields(row)
	}
	return Each(ctx, c, fields, func(row *label) error {
		l.known[string(l.keyOf(row.texts))], l.last = row.number, max(l.last, row.number)
		return nil
	}, fmt.Sprintf("select %s from %s where label > (select max(label) from %[2]s) - %d order by label", l.table.Names(), l.table.Name, labelsRecalled))
}

// keyOf joins texts into one, which is far quicker to look up than they are.
func (l *Labels) keyOf(texts []string) []byte {
	l.key = l.key[:0]
	for _, text := range texts {
		l.key = append(binary.AppendUvarint(l.key, uint64(len(text))), text...)
	}
	return l.key
}

// Number returns the label of some texts, in the order of the columns. It leaves the database alone.
func (l *Labels) Number(texts ...string) int64 {
	key := l.keyOf(texts)
	if number, ok := l.known[string(key)]; ok {
		return number
	}
	if len(l.known) >= mostLabels {
		clear(l.known)
	}
	l.last++
	row := label{l.last, make([]string, len(texts))}
	for i, text := range texts {
		row.texts[i] = strings.Clone(text)
	}
	l.known[string(key)], l.added = l.last, append(l.added, row)
	return l.last
}

// Added returns the insertion of the labels that are new since it was last called.
func (l *Labels) Added() Insertion {
	added := l.added
	l.added = nil
	return newInsertion(l.table.Name, l.table.Batch(added), false)
}
