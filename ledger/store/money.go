package store

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/money"
	"corehours/ledger/store/duck"
)

var PricesTable = duck.Table[event.Price]{Name: "books.prices", Columns: []duck.Column[event.Price]{
	duck.Quarter("quarter", func(p *event.Price) *calendar.Quarter { return &p.Quarter }),
	duck.Text("pool", func(p *event.Price) *event.Pool { return &p.Pool }),
	duck.Int("rank", func(p *event.Price) *int64 { return &p.Rank }),
	duck.Text("groups", func(p *event.Price) *string { return &p.Groups }),
	duck.Int("from_time", func(p *event.Price) *calendar.Time { return &p.Span.From }),
	duck.Int("until_time", func(p *event.Price) *calendar.Time { return &p.Span.Until }),
	duck.Text("currency", func(p *event.Price) *string { return &p.Code }),
	duck.Int("decimals", func(p *event.Price) *int64 { return &p.Decimals }),
	duck.Int("price_micros", func(p *event.Price) *int64 { return &p.Micros }),
	duck.Bool("overage", func(p *event.Price) *bool { return &p.Overage }),
}}

var SplitsTable = duck.Table[event.Split]{Name: "books.splits", Columns: []duck.Column[event.Split]{
	duck.Quarter("quarter", func(s *event.Split) *calendar.Quarter { return &s.Quarter }),
	duck.Text("group_name", func(s *event.Split) *string { return &s.Group }),
	duck.Text("cost_centre", func(s *event.Split) *string { return &s.CostCentre }),
	duck.Int("millionths", func(s *event.Split) *int64 { return &s.Millionths }),
	duck.Int("from_time", func(s *event.Split) *calendar.Time { return &s.Span.From }),
	duck.Int("until_time", func(s *event.Split) *calendar.Time { return &s.Span.Until }),
}}

// Costs gives the columns of a cost, as books.money has them.
var Costs = duck.Table[event.Cost]{Columns: []duck.Column[event.Cost]{
	duck.Quarter("quarter", func(c *event.Cost) *calendar.Quarter { return &c.Quarter }),
	duck.Text("group_name", func(c *event.Cost) *string { return &c.Group }),
	duck.Text("pool", func(c *event.Cost) *event.Pool { return &c.Pool }),
	duck.Text("cost_centre", func(c *event.Cost) *string { return &c.CostCentre }),
	duck.Int("millionths", func(c *event.Cost) *int64 { return &c.Millionths }),
	duck.Text("currency", func(c *event.Cost) *string { return &c.Code }),
	duck.Int("decimals", func(c *event.Cost) *int64 { return &c.Decimals }),
	duck.Int("price_micros", func(c *event.Cost) *int64 { return &c.Micros }),
	duck.Int("units", func(c *event.Cost) *event.Amount { return &c.Units }),
	duck.Int("coins", func(c *event.Cost) *money.Coins { return &c.Coins }),
}}

// Tariff returns the prices and cost centres of every quarter.
func (b *DB) Tariff(ctx context.Context) (tariff event.Tariff, err error) {
	if tariff.Prices, err = PricesTable.Select(ctx, b.Conn, Live+" order by all"); err != nil {
		return tariff, err
	}
	tariff.Splits, err = duck.All(ctx, b.Conn, SplitsTable.Fields, "select "+SplitsTable.Names()+" from books.payers order by all")
	return tariff, err
}
