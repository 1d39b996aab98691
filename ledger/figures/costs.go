package figures

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// PostedCost is a row of the costs view, with what other systems want to know of it.
type PostedCost struct {
	event.Cost
	Posted         calendar.Quarter
	Billing, OfUse [2]string // the start and end of the two quarters, in UTC
	Unit           string
	ForJobs        bool   // jobs are charged to its pool
	Labels         string // the group's, as JSON
}

// AllCosts returns those of every quarter.
func AllCosts(ctx context.Context, b *store.DB) ([]PostedCost, error) {
	return duck.All(ctx, b.Conn, func(c *PostedCost) []any {
		head := []any{duck.ScanQuarter(&c.Posted), &c.Billing[0], &c.Billing[1], &c.OfUse[0], &c.OfUse[1], &c.Unit, &c.ForJobs, &c.Labels}
		return append(head, store.Costs.Fields(&c.Cost)...)
	}, script("focus"))
}
