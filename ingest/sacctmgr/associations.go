package sacctmgr

import (
	"corehours/ingest/internal/field"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
	"corehours/internal/event"
)

type associations struct {
	src    *source.Source
	layout *table.Layout
	path   []string // from the root to the last account, where `tree` has indented them

	cluster, account, user, parent, shares int
}

func (a *associations) Begin(l *table.Layout) error {
	a.layout, a.cluster, a.account, a.user = l, l.Index("cluster"), l.Index("account"), l.Index("user")
	a.parent, a.shares = l.Index("parentname", "parname"), l.Index("share", "shares", "fairshare")
	if a.account < 0 || a.user < 0 && a.parent < 0 {
		return refusal("a table of associations needs Account, User and ParentName", assocCommand)
	}
	return nil
}

func (a *associations) Row(row *table.Row) error {
	fault := row.Fault
	switch {
	case fault != "":
	case cutShort(row, a.cluster, a.account, a.user, a.parent):
		fault = table.MayBeCutShort
	case row.Cell(a.account) == "":
		fault = "the association has no account"
	}
	if fault != "" {
		return a.src.Reject(row.Line, row.Text, fault, source.About{})
	}
	if err := checkWidths(a.layout, row, assocCommand, a.cluster, a.account, a.user, a.parent); err != nil {
		return err
	}
	link := event.Association{Cluster: row.Cell(a.cluster), Account: row.Cell(a.account), User: row.Cell(a.user)}
	link.Shares, _ = field.Digits(row.Cell(a.shares))
	if link.User == "" {
		link.Parent = a.parentOf(row, link.Account)
	}
	return a.src.Emit(link)
}

func (a *associations) parentOf(row *table.Row, account string) string {
	if a.parent >= 0 {
		return row.Cell(a.parent)
	}
	switch depth := a.layout.Indent(row, a.account); {
	case account == "root":
		if a.path = nil; depth == 0 { // otherwise the column is only aligned to the right
			a.path = []string{account}
		}
		return ""
	case depth > 0 && depth <= len(a.path):
		a.path = append(a.path[:depth], account)
		return a.path[depth-1]
	}
	a.path = nil
	a.src.Warnings.Add("the table does not say which account lies under which, so a group that lists a parent gets no children from it. " +
		"Export with: " + assocCommand)
	return ""
}
