package store

import (
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

var GroupsTable = duck.Table[event.GroupTerms]{Name: "books.groups", Columns: []duck.Column[event.GroupTerms]{
	duck.Text("group_name", func(g *event.GroupTerms) *string { return &g.Name }),
	duck.Bool("has_payers", func(g *event.GroupTerms) *bool { return &g.HasPayers }),
}}

var LabelsTable = duck.Table[event.Label]{Name: "books.group_labels", Columns: []duck.Column[event.Label]{
	duck.Text("group_name", func(l *event.Label) *string { return &l.Group }),
	duck.Text("name", func(l *event.Label) *string { return &l.Name }),
	duck.Text("value", func(l *event.Label) *string { return &l.Value }),
}}

var LeadersTable = duck.Table[event.Leader]{Name: "books.leaders", Columns: []duck.Column[event.Leader]{
	duck.Text("group_name", func(l *event.Leader) *string { return &l.Group }),
	duck.Text("user_name", func(l *event.Leader) *string { return &l.User }),
}}

// Renaming gives a group's former name and the one that it has today.
type Renaming struct{ Former, Today string }

var NamesTable = duck.Table[Renaming]{Name: "books.names", Columns: []duck.Column[Renaming]{
	duck.Text("former", func(r *Renaming) *string { return &r.Former }),
	duck.Text("today", func(r *Renaming) *string { return &r.Today }),
}}

var AwardsTable = duck.Table[event.AwardState]{Name: "books.awards", Columns: []duck.Column[event.AwardState]{
	duck.Text("group_name", func(a *event.AwardState) *string { return &a.Group }),
	duck.Text("pool", func(a *event.AwardState) *event.Pool { return &a.Pool }),
	duck.Text("name", func(a *event.AwardState) *string { return &a.Name }),
	duck.Int("from_time", func(a *event.AwardState) *calendar.Time { return &a.Span.From }),
	duck.Int("until_time", func(a *event.AwardState) *calendar.Time { return &a.Span.Until }),
	duck.Int("amount", func(a *event.AwardState) *event.Amount { return &a.Amount }),
	duck.Int("used", func(a *event.AwardState) *event.Amount { return &a.Used }),
	duck.Int("expired", func(a *event.AwardState) *event.Amount { return &a.Expired }),
}}

var HoldingsTable = duck.Table[event.Holding]{Name: "books.holdings", Columns: []duck.Column[event.Holding]{
	duck.Text("cluster", func(h *event.Holding) *string { return &h.Cluster }),
	duck.Text("node", func(h *event.Holding) *string { return &h.Node }),
	duck.Text("group_name", func(h *event.Holding) *string { return &h.Group }),
	duck.Int("from_time", func(h *event.Holding) *calendar.Time { return &h.Span.From }),
	duck.Int("until_time", func(h *event.Holding) *calendar.Time { return &h.Span.Until }),
}}

var PoolsTable = duck.Table[event.PoolTerms]{Name: "books.pools", Columns: []duck.Column[event.PoolTerms]{
	duck.Quarter("quarter", func(p *event.PoolTerms) *calendar.Quarter { return &p.Quarter }),
	duck.Text("pool", func(p *event.PoolTerms) *event.Pool { return &p.Pool }),
	duck.Text("unit", func(p *event.PoolTerms) *string { return &p.Unit }),
	duck.Int("carry_over", func(p *event.PoolTerms) *event.Amount { return &p.CarryOver }),
}}

var RulesTable = duck.Table[event.RuleTerms]{Name: "books.rules", Columns: []duck.Column[event.RuleTerms]{
	duck.Quarter("quarter", func(r *event.RuleTerms) *calendar.Quarter { return &r.Quarter }),
	duck.Text("name", func(r *event.RuleTerms) *string { return &r.Name }),
	duck.Text("text", func(r *event.RuleTerms) *string { return &r.Text }),
	duck.Bool("by_size", func(r *event.RuleTerms) *bool { return &r.BySize }),
}}

// Day is a day of a quarter, as the site's clock had it.
type Day struct {
	Quarter calendar.Quarter
	Number  int64 // from 1970
	calendar.Span
}

var DaysTable = duck.Table[Day]{Name: "books.days", Columns: []duck.Column[Day]{
	duck.Quarter("quarter", func(d *Day) *calendar.Quarter { return &d.Quarter }),
	duck.Int("day", func(d *Day) *int64 { return &d.Number }),
	duck.Int("from_time", func(d *Day) *calendar.Time { return &d.From }),
	duck.Int("until_time", func(d *Day) *calendar.Time { return &d.Until }),
}}
