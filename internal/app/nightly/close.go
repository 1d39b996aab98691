package nightly

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"corehours/internal/app/books"
	"corehours/internal/app/collect"
	"corehours/internal/app/deliver"
	"corehours/internal/app/health"
	"corehours/internal/calendar"
	"corehours/ledger"
	"corehours/ledger/store"
)

// due returns the moment at which a quarter's grace days have passed.
func (p *pass) due(q calendar.Quarter) calendar.Time {
	year, month, day := p.cal.Span(q).Until.In(p.cal.Zone).Date()
	return p.cal.Midnight(time.Date(year, month, day+p.Site.Nightly.GraceDays, 0, 0, 0, 0, time.UTC).Date())
}

// lastDue returns the latest quarter whose grace days had passed at a time.
func (p *pass) lastDue(at calendar.Time) calendar.Quarter {
	q := p.cal.Quarter(at) - 1
	if p.due(q) > at {
		q--
	}
	return q
}

// firstPass is when the job first ran.
func (p *pass) firstPass() calendar.Time {
	if len(p.earlier) > 0 {
		return p.earlier[0].Started
	}
	return p.record.Started
}

// recall fixes, in the first pass, where the job's duties begin. Quarters that were already due then are left to staff:
// nobody wants them fixed for ever, and mailed, on the first night.
func (p *pass) recall(ctx context.Context, s *books.Session) (err error) {
	if p.origin, err = deliver.ReadOrigin(ctx, s.DB); err != nil || p.origin.Quarter != 0 {
		return err
	}
	p.origin = deliver.Origin{Quarter: p.lastDue(p.firstPass()) + 1, Loaded: calendar.Forever}
	reach, err := s.RecordedSpans(ctx)
	for _, span := range reach {
		p.origin.Loaded = min(p.origin.Loaded, span.From)
	}
	return errors.Join(err, p.origin.Store(ctx, s.Tx))
}

// sweeps are whole for a quarter that is to be closed, so that a cluster that came later leaves no gap in it.
func (p *pass) sweeps(ctx context.Context) (sweeps []collect.Sweep, err error) {
	closed, err := p.ledger.ClosedQuarters(ctx)
	last := p.lastDue(p.record.Started)
	for _, q := range []calendar.Quarter{last - 1, last} {
		inBooks, errBooks := p.inBooks(ctx, p.ledger.DB, q)
		toClose := p.Site.Nightly.Close && inBooks && q >= p.origin.Quarter && !slices.Contains(closed, q)
		sweeps, err = append(sweeps, collect.Sweep{Span: p.cal.Span(q), After: p.due(q), Whole: toClose}), errors.Join(err, errBooks)
	}
	return sweeps, err
}

// close closes the quarters that are due, in order.
func (p *pass) close(ctx context.Context) error {
	if !p.Site.Nightly.Close {
		return nil
	}
	closed, err := p.ledger.ClosedQuarters(ctx)
	if err != nil {
		return err
	}
	for q := p.origin.Quarter; q <= p.lastDue(p.record.Started); q++ {
		if inBooks, err := p.inBooks(ctx, p.ledger.DB, q); err != nil {
			return err
		} else if !inBooks || slices.Contains(closed, q) {
			continue
		}
		if err := p.awaited(); err != nil {
			return fmt.Errorf("%s is due to be closed, but %w", q, err)
		}
		for _, c := range p.record.Collections {
			if c.Method == collect.FromSlurm && p.recovering(c.Cluster, q) {
				p.Tell(fmt.Sprintf("%s waits for a later pass, since cluster %s may still be catching up.", q, c.Cluster))
				return nil
			}
		}
		if err := p.change(ctx, func(s *books.Session) error { return p.closeQuarter(ctx, s, q) }); err != nil {
			return err
		}
		p.closed = append(p.closed, q)
		p.Tell(fmt.Sprintf("Closed %s.", q))
	}
	return nil
}

// inBooks reports whether the books are kept for a quarter. The first export also brings the early hours of jobs that began before it,
// which make no quarter. So where Slurm is asked, the books begin with collection; elsewhere, and for what staff loaded
// before, a quarter that was over by the first pass must have records from its first week.
func (p *pass) inBooks(ctx context.Context, b *store.DB, q calendar.Quarter) (bool, error) {
	const week = 7 * 24 * 60 * 60
	span := p.cal.Span(q)
	if p.origin.Loaded < span.From.Add(week) {
		return true, nil
	}
	spans, err := b.Coverage(ctx)
	if err == nil && len(spans) == 0 {
		if spans, err = b.RecordedSpans(ctx); span.Until <= p.firstPass() && slices.ContainsFunc(spans, func(s store.ClusterSpan) bool { return s.Until > span.Until }) {
			span.Until = span.From.Add(week)
		}
	}
	return slices.ContainsFunc(spans, func(s store.ClusterSpan) bool { return s.From < span.Until }), err
}

// awaited says whose records may still be missing.
func (p *pass) awaited() error {
	for _, c := range p.record.Collections {
		if c.Failure != "" {
			return fmt.Errorf("waits until cluster %s has been collected", c.Cluster)
		}
	}
	return nil
}

// recovering reports whether a cluster was out of reach over a quarter's end, and is only just back: slurmdbd gets its backlog slowly.
func (p *pass) recovering(cluster string, q calendar.Quarter) (failed bool) {
	for _, earlier := range p.earlier {
		switch got, tried := health.Collected(earlier, cluster); {
		case got.Failure != "":
			failed = true
		case !tried || earlier.Started.Add(collect.BacklogTime) > p.record.Started: // too recent to have seen the backlog
		case earlier.Started >= p.cal.Span(q).Until:
			return false
		default:
			failed = false
		}
	}
	return failed
}

// closeQuarter overrides two things only: the gap that follows collection from a cluster that is no longer asked,
// and the carry-over of a quarter that the books are not kept for.
func (p *pass) closeQuarter(ctx context.Context, s *books.Session, q calendar.Quarter) error {
	hasEarlier, err := p.inBooks(ctx, s.DB, q-1)
	if err != nil {
		return err
	}
	_, err = s.CloseQuarter(ctx, q, func(o ledger.Obstacle) bool {
		cluster, _ := p.Site.Cluster(o.Cluster)
		return o.Kind == ledger.EarlierOpen && !hasEarlier ||
			o.Kind == ledger.CollectionGap && collect.Method(cluster) != collect.FromSlurm
	})
	return err
}
