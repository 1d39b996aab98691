// Package sacctmgr reads node events and the account tree as sacctmgr shows and dumps them.
package sacctmgr

import (
	"fmt"
	"slices"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
)

const (
	eventCommand = "sacctmgr --parsable2 show event start=START format=Cluster,NodeName,Start,End,State,Reason"
	assocCommand = "sacctmgr --parsable2 show assoc format=Cluster,Account,User,ParentName,Share"
)

var (
	instant = &table.Kind{Fits: field.LooksLikeTime, Telling: true}
	list    = &table.Kind{Fits: table.IsWord, Holds: ",", Pieces: 64}
)

var schema table.Schema = func(name string) (*table.Kind, bool) {
	switch name {
	case "timestart", "timeend", "start", "end":
		return instant, true
	case "cluster", "nodename", "state", "account", "user", "parentname", "parname":
		return table.Word, name != "user"
	case "event", "eventraw", "stateraw", "duration", "partition", "share", "shares", "fairshare", "priority", "defqos", "id", "parentid", "parid":
		return table.Word, false
	case "clusternodes", "tres", "qos":
		return list, false
	case "reason", "comment":
		return table.Text, false
	}
	if (strings.HasPrefix(name, "grp") || strings.HasPrefix(name, "max")) && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" {
		return list, false
	}
	return nil, false
}

// Table is a table of sacctmgr's that has been recognised.
type Table struct {
	Format string

	layout *table.Layout
	above  int
}

const eventFormat, assocFormat = "sacctmgr events", "sacctmgr associations"

// Find looks among a file's opening lines for the header of `show event` or `show assoc`.
func Find(opening []string) (Table, bool) {
	layout, above := schema.Find(opening)
	if layout == nil || layout.Index("jobid", "jobidraw") >= 0 {
		return Table{}, false
	}
	allKnown := !slices.ContainsFunc(layout.Columns, func(c table.Column) bool {
		kind, _ := schema(c.Name)
		return c.Name != "" && (kind == nil || kind == instant || c.Name == "state")
	})
	switch {
	case layout.Index("nodename", "timestart") >= 0 && layout.Index("name") < 0:
		return Table{eventFormat, layout, above}, true
	case layout.Index("account") >= 0 && (layout.Index("parentname", "parname", "share") >= 0 || layout.Index("user") >= 0 && allKnown):
		return Table{assocFormat, layout, above}, true
	}
	return Table{}, false
}

// Read emits the table's Outages or Associations.
func (t Table) Read(src *source.Source, lines *source.Lines) error {
	if t.Format == assocFormat {
		return table.Read(src, lines, schema, t.layout, t.above, &associations{src: src})
	}
	clock := field.NewClock(src.Zone)
	clock.Learn(lines.Opening)
	return table.Read(src, lines, schema, t.layout, t.above, &events{src: src, clock: clock})
}

// checkWidths refuses a fixed-width table that has cut a name short.
func checkWidths(layout *table.Layout, row *table.Row, command string, columns ...int) error {
	for _, i := range columns {
		if i >= 0 && layout.Cut(i, row.Cells[i]) {
			return refusal(fmt.Sprintf("line %d: fixed-width output has cut %q short", row.Line, row.Cells[i]), command)
		}
	}
	return nil
}

// cutShort reports whether the file may end in the middle of one of these columns.
func cutShort(row *table.Row, columns ...int) bool {
	return row.Open && slices.Contains(columns, len(row.Cells)-1)
}

func refusal(cause, command string) error {
	return fmt.Errorf("%s. Export with:\n  %s", cause, command)
}
