package sacctmgr

import (
	"errors"
	"fmt"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

type events struct {
	src    *source.Source
	clock  *field.Clock
	layout *table.Layout

	cluster, node, start, end, state, reason, duration int
}

func (e *events) Begin(l *table.Layout) error {
	e.layout, e.cluster, e.node = l, l.Index("cluster"), l.Index("nodename")
	e.start, e.end, e.duration = l.Index("timestart", "start"), l.Index("timeend", "end"), l.Index("duration")
	e.state, e.reason = l.Index("state"), l.Index("reason")
	if min(e.node, e.start, e.end, e.state) < 0 {
		return refusal("a table of node events needs NodeName, Start, End and State", eventCommand)
	}
	return nil
}

func (e *events) Row(row *table.Row) error {
	if row.Fault != "" {
		return e.src.Reject(row.Line, row.Text, row.Fault, source.About{})
	}
	if err := checkWidths(e.layout, row, eventCommand, e.cluster, e.node); err != nil {
		return err
	}
	outage, err := e.decode(row)
	if _, ambiguous := errors.AsType[*field.AmbiguousDate](err); ambiguous {
		return fmt.Errorf("line %d: %w", row.Line, err)
	}
	switch {
	case err != nil:
		return e.src.Reject(row.Line, row.Text, err.Error(), source.About{})
	case outage.Kind == "":
		e.src.Notes.At(row.Line, "skipped as no outage: a change to the whole cluster, a cold start, or a node that is powered down or not yet there")
		return nil
	}
	return e.src.Emit(outage)
}

func (e *events) decode(row *table.Row) (event.Outage, error) {
	outage := event.Outage{Cluster: row.Cell(e.cluster), Node: row.Cell(e.node), Reason: row.Cell(e.reason)}
	start, startErr := e.clock.Read(row.Cell(e.start))
	end, endErr := e.clock.Read(row.Cell(e.end))
	switch {
	case cutShort(row, e.cluster, e.node, e.start, e.end, e.state):
		return outage, errors.New(table.MayBeCutShort)
	case startErr != nil:
		return outage, startErr
	case endErr != nil:
		return outage, endErr
	case !start.Known():
		return outage, errors.New("the event has no start")
	case outage.Node == "":
		return outage, nil
	case row.Cell(e.state) == "":
		return outage, errors.New("the event has no State")
	}
	if count, err := hostlist.Count(outage.Node); err != nil || count != 1 {
		return outage, fmt.Errorf("%.40q is not the name of one node", outage.Node)
	}
	outage.Kind, outage.Start, outage.End = kindOf(row.Cell(e.state)), start.Early, end.Early
	// The start is part of an outage's identity, so in the repeated autumn hour only the end moves.
	if length, err := field.Duration(row.Cell(e.duration)); end.Early < start.Early || err == nil && end.Late.Sub(start.Early) == length {
		outage.End = end.Late
	}
	if end.Known() && outage.End < outage.Start {
		return outage, errors.New("the event ends before it starts")
	}
	return outage, nil
}

// kindOf reads a state such as DOWN*, DRAIN, DRNG or IDLE~. Slurm records an event only while a node takes no jobs.
func kindOf(state string) event.OutageKind {
	has := func(part string) bool { return strings.Contains(strings.ToUpper(state), part) }
	switch {
	case has("POWER"), has("UNK"), has("FUT"):
		return ""
	case has("DOWN"):
		return event.Down
	case has("DRAIN"), has("DRNG"), has("FAIL"):
		return event.Drain
	case strings.ContainsAny(state, "~%#!"):
		return ""
	case has("*"), has("BOOT"):
		return event.Down
	}
	return event.Drain
}
