// Package replay reads a period back from the books, and shows it as it was or as it would have been after a change.
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/scheduler"
)

// Past is a period of one cluster's history.
type Past struct {
	scheduler.Record
	Cluster  string
	Period   calendar.Span // as far as the records reach
	Calendar calendar.Calendar

	facts    event.Facts // of all clusters
	balances []figures.Balance
}

// Load reads a period. With an empty one it takes whichever of the last two quarters the records cover more of.
func Load(ctx context.Context, books *store.Snapshot, cluster string, period calendar.Span) (*Past, error) {
	reaches, err := books.RecordedSpans(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(reaches, func(r store.ClusterSpan) bool { return r.Cluster == cluster })
	if at < 0 {
		return nil, fmt.Errorf("the books have no jobs of cluster %s; load an export with `corehours ingest FILE`", cluster)
	}
	p, reach := &Past{Cluster: cluster, Calendar: books.Calendar}, reaches[at].Span
	reach.Until++ // so that the last record's own second is inside
	if period == (calendar.Span{}) {
		last := p.Calendar.Quarter(reach.Until - 1)
		if period = p.Calendar.Span(last); p.Calendar.Span(last-1).Clip(reach).Length() > period.Clip(reach).Length() {
			period = p.Calendar.Span(last - 1)
		}
	}
	if p.Period = period.Clip(reach); p.Period.Length() == 0 {
		return nil, fmt.Errorf("the records of cluster %s reach only from %s to %s", cluster, p.when(reach.From), p.when(reach.Until-1))
	}
	var errs [4]error
	p.facts, errs[0] = books.Facts(ctx)
	p.balances, errs[1] = figures.Balances(ctx, books.DB)
	errs[2] = figures.EachRun(ctx, books.DB, p.Period, func(run *event.Run) error {
		if run.Cluster == cluster {
			p.Runs = append(p.Runs, *run)
		}
		return nil
	})
	// The first jobs came before the period and the last end after it, so outages outside it matter too.
	p.Outages, errs[3] = books.Outages(ctx, calendar.Always)
	p.Outages = slices.DeleteFunc(p.Outages, func(o event.Outage) bool { return o.Cluster != cluster })
	p.Nodes = slices.DeleteFunc(slices.Clone(p.facts.Nodes), func(n event.Node) bool { return n.Cluster != cluster })
	return p, errors.Join(errs[:]...)
}

func (p *Past) when(t calendar.Time) string { return t.In(p.Calendar.Zone).Format(time.DateTime) }

func (p *Past) describePeriod() string {
	return fmt.Sprintf("%s to %s", p.when(p.Period.From), p.when(p.Period.Until))
}

// quarters are those that the period touches.
func (p *Past) quarters() (first, last calendar.Quarter) {
	return p.Calendar.Quarter(p.Period.From), p.Calendar.Quarter(p.Period.Until - 1)
}
