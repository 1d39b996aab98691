package sacct

import (
	"errors"
	"strings"

	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/table"
	"corehours/internal/hostlist"
)

const noLineEnd = "the file has no final line end, which sacct always writes; if it was cut short, later jobs are missing"

// checkWidths refuses a fixed-width table that has cut short something that a bill depends on.
func (r *reader) checkWidths(row *table.Row) error {
	if !r.layout.Fixed() {
		return nil
	}
	for i, column := range r.layout.Columns {
		value := row.Cells[i]
		switch {
		case !r.layout.Cut(i, value):
		case i == r.at.state:
			row.Cells[i] = completeState(value)
		case i == r.at.reqMem && row.Cell(r.at.allocTRES) != "", !column.Vital && i != r.at.name:
			row.Cells[i] = ""
		case i != r.at.name:
			return runs.Refusal("line %d: fixed-width output has cut %s short (%q); parsable output (-P) cuts nothing", row.Line, heading(column.Name), value)
		}
	}
	return nil
}

func completeState(cut string) string {
	word, _, _ := strings.Cut(strings.TrimSuffix(cut, "+"), " ")
	for _, state := range states {
		if len(word) >= len("RESI") && strings.HasPrefix(string(state), word) {
			return string(state)
		}
	}
	return cut
}

// checkWhole judges a last row that has all its cells but no line end: an editor may have dropped that, or the file be cut short.
func (r *reader) checkWhole(row *table.Row) error {
	last := len(row.Cells) - 1
	value, run := row.Cell(last), &r.record.Run
	whole := !r.layout.Columns[last].Vital && last != r.at.limitRaw && last != r.at.limit
	switch last {
	case r.at.allocTRES:
		// sacct sorts the list by name, which puts the nodes after all that is charged.
		nodes, _ := hostlist.Count(run.NodeList)
		whole = !r.record.Started() || run.Allocated.Nodes == int64(nodes) && strings.Contains(value, "node=")
	case r.at.submit, r.at.start, r.at.end:
		whole = value == "Unknown" || value == "None" || len(value) >= max(len(row.Cell(r.at.submit)), len(row.Cell(r.at.start)), len(row.Cell(r.at.end)))
	case r.at.elapsedRaw:
		whole = r.record.End.Early.Sub(r.record.Start.Early) == r.record.Elapsed+max(r.record.Suspended, 0)
	case r.at.elapsed, r.at.suspended, r.at.limit:
		whole = noLimit(value) || strings.Count(value, ":") == 2 && value[len(value)-1] != ':' && value[len(value)-2] != ':'
	case r.at.state:
		_, whole = stateOf(value)
	case r.at.allocCPUs, r.at.reqMem:
		whole = row.Cell(r.at.allocTRES) != "" || last == r.at.reqMem && strings.TrimRight(value, "cn") != value
	}
	if !whole {
		return errors.New(table.MayBeCutShort)
	}
	r.src.Warnings.At(row.Line, noLineEnd)
	return nil
}

// heading spells a vital column as sacct does.
func heading(name string) string {
	for _, spelled := range vitalHeadings {
		if strings.EqualFold(spelled, name) {
			return spelled
		}
	}
	return name
}
