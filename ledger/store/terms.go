package store

import (
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

var GroupsTable = duck.Table[string]{Name: "books.groups", Columns: []duck.Column[string]{
	duck.Text("group_name", func(name *string) *string { return name }),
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
	duck.Text("currency", func(p *event.PoolTerms) *string { return &p.Currency }),
	duck.Int("decimals", func(p *event.PoolTerms) *int64 { return &p.Decimals }),
	duck.Int("price_micros", func(p *event.PoolTerms) *int64 { return &p.PriceMicros }),
	duck.Int("carry_over", func(p *event.PoolTerms) *event.Amount { return &p.CarryOver }),
}}

var RulesTable = duck.Table[event.RuleTerms]{Name: "books.rules", Columns: []duck.Column[event.RuleTerms]{
	duck.Quarter("quarter", func(r *event.RuleTerms) *calendar.Quarter { return &r.Quarter }),
	duck.Text("name", func(r *event.RuleTerms) *string { return &r.Name }),
	duck.Text("text", func(r *event.RuleTerms) *string { return &r.Text }),
	duck.Bool("by_size", func(r *event.RuleTerms) *bool { return &r.BySize }),
}}

var SplitsTable = duck.Table[event.Split]{Name: "books.splits", Columns: []duck.Column[event.Split]{
	duck.Quarter("quarter", func(s *event.Split) *calendar.Quarter { return &s.Quarter }),
	duck.Text("group_name", func(s *event.Split) *string { return &s.Group }),
	duck.Text("cost_centre", func(s *event.Split) *string { return &s.CostCentre }),
	duck.Int("millionths", func(s *event.Split) *int64 { return &s.Millionths }),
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
