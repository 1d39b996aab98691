package ledger

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/records"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Source is one file or stream of events. Every event must name its cluster.
type Source struct {
	Name  string
	AsOf  calendar.Time // the date that staff gave its inventory; zero if none
	Taken calendar.Time // when its samples were taken; zero for now
	Inbox bool          // it is one of a series of files, which should leave no gap
	Read  func(event.Sink) (records.Reading, error)
}

// chunkRuns is how many runs are in memory at each stage of a load. Tests make it small.
var chunkRuns = 15 * 2048

// loader gathers a source's events. Its runs pass three stages at once: while one chunk is read,
// the one before is merged and priced, and the one before that is written.
type loader struct {
	*Tx
	source Source
	number int64 // among all loads
	counts records.Counts
	budget nodeBudget

	filling, second, third []store.RunRow // being read; being merged; unwritten, and still searched while the next is merged
	merging, writing       stage
	unwritten              runWrite
	due                    []store.ChargeRow // of the chunk being merged

	nodes        []event.Node
	outages      []event.Outage
	samples      []event.Sample
	associations []event.Association
	details      []event.JobDetails
	settings     []event.Setting
	doubts       []event.Doubt
	reservations []event.Reservation
	rejects      []event.Reject
	ends         map[string]*calendar.Span // by cluster: from the first end of a run to the last
	setAside     int64
	cleared      []int64 // rejects that the chunk being merged has answered
}

// Load stores a source's events, and prices the runs that are new or changed.
func (t *Tx) Load(ctx context.Context, source Source) (_ records.Counts, err error) {
	l := &loader{Tx: t, source: source, ends: map[string]*calendar.Span{}}
	t.settled = false
	if l.number, err = duck.Value[int64](ctx, t.Conn, "select coalesce(max(load), 0) + 1 from books.sources"); err != nil {
		return records.Counts{}, err
	}
	// Given a second thread, DuckDB only spins while the first inserts. Compressing each row group as it fills keeps the stages in step.
	if err := t.Conn.Exec(ctx, "set write_buffer_row_group_count = 1"); err != nil {
		return records.Counts{}, err
	}
	first := t.nextRun
	if err := t.Conn.Alone(ctx, func() error { return l.readAll(ctx) }); err != nil {
		return records.Counts{}, err
	}
	if err := l.refuseShifted(ctx, first); err != nil {
		return records.Counts{}, err
	}
	if err := t.each(ctx, l.storeNodes, l.storeReservations, l.preparePricer, l.joinDoubles, l.attachDetails, l.record); err != nil {
		return records.Counts{}, err
	}
	// A source does not answer its own rejects: a bad row may be a newer record of a run than the good one before it.
	if l.setAside > 0 {
		err = t.loadRejects(ctx)
	}
	return l.counts, err
}

// record notes the load, and gives its number to the rows that it brought.
func (l *loader) record(ctx context.Context) error {
	l.counts.SetAside = l.setAside
	if err := l.raise(ctx, l.source.Name, l.doubts); err != nil {
		return err
	}
	var statements strings.Builder
	for _, table := range loadedTables {
		if table.name != store.RunRows.Name {
			fmt.Fprintf(&statements, "update %s set load = %d where since = %d and load = 0;", table.name, l.number, l.batch)
		}
	}
	if err := l.Conn.Exec(ctx, statements.String()); err != nil {
		return err
	}
	for cluster, span := range l.ends {
		err := l.Conn.Exec(ctx, "insert into books.load_spans values (?, ?, ?, ?, ?, ?)",
			l.batch, l.number, cluster, int64(span.From), int64(span.Until), l.source.Inbox)
		if err != nil {
			return err
		}
	}
	return records.AddImport(ctx, l.DB, l.batch, l.number, l.source.Name, l.counts)
}

func (l *loader) noteEnd(run *event.Run) {
	if run.End == 0 {
		return
	}
	span := l.ends[run.Cluster]
	if span == nil {
		span = &calendar.Span{From: run.End}
		l.ends[strings.Clone(run.Cluster)] = span
	}
	span.From, span.Until = min(span.From, run.End), max(span.Until, run.End)
}

func (l *loader) readAll(ctx context.Context) error {
	// No stage may outlive the load, whose caller will roll back on the same connection.
	defer func() {
		_ = l.merging.Wait()
		_ = l.writing.Wait()
	}()
	reading, err := l.source.Read(func(e event.Event) error { return l.add(ctx, e) })
	if err != nil {
		return err
	}
	if err := l.flush(ctx); err != nil {
		return err
	}
	if err := l.drain(ctx); err != nil {
		return err
	}
	l.counts.Reading = reading
	return nil
}

func (l *loader) add(ctx context.Context, e event.Event) error {
	switch e := e.(type) {
	case *event.Run:
		if !l.ledger.opts.Simulated {
			if err := l.budget.spend(e); err != nil {
				return err
			}
		}
		l.filling = append(l.filling, store.RunRow{})
		l.filling[len(l.filling)-1].Run = *e
		l.noteEnd(e)
	case event.JobDetails:
		l.details = append(l.details, e)
	case event.Setting:
		l.settings = append(l.settings, e)
	case event.Reservation:
		l.reservations = append(l.reservations, e)
	case event.Doubt:
		l.doubts = append(l.doubts, e)
	case event.Node:
		l.nodes = append(l.nodes, e)
	case event.Outage:
		l.outages = append(l.outages, e)
	case event.Sample:
		l.samples = append(l.samples, e)
	case event.Association:
		l.associations = append(l.associations, e)
	case event.Reject:
		l.setAside++
		if l.setAside > event.MaxRejects {
			return event.TooManyRejects(e.Source, e.Line, e.Reason)
		}
		l.rejects = append(l.rejects, e)
	default:
		return fmt.Errorf("a fault in corehours: the ledger cannot store an event of the kind %T", e)
	}
	if len(l.filling)+l.others() < chunkRuns {
		return nil
	}
	return l.flush(ctx)
}

// others counts the gathered events that are not runs. An inventory is stored whole, at the end or before the first run.
func (l *loader) others() int {
	return len(l.details) + len(l.settings) + len(l.outages) + len(l.samples) + len(l.associations) + len(l.rejects)
}

// flush stores what has been gathered. The runs go on being stored after it returns.
func (l *loader) flush(ctx context.Context) error {
	if err := l.merging.Wait(); err != nil {
		return err
	}
	if len(l.nodes) > 0 && len(l.filling) > 0 {
		if err := l.each(ctx, l.drain, l.storeNodes); err != nil {
			return err
		}
	}
	if l.others() > 0 || l.pricer == nil {
		err := l.each(ctx,
			l.drain, l.storeSettings, l.storeAssociations, l.storeDetails, l.storeOutages, l.storeSamples, l.storeRejects, l.preparePricer)
		if err != nil {
			return err
		}
		l.details, l.settings, l.outages, l.samples, l.associations, l.rejects = nil, nil, nil, nil, nil, nil
	}
	if chunk := l.filling; len(chunk) > 0 {
		l.filling, l.second, l.third = slices.Grow(l.third[:0], len(chunk)), chunk, l.second
		l.merging.start(func() error { return l.storeRuns(ctx, chunk) })
	}
	return nil
}

// drain writes all the runs that were flushed, and leaves the connection free.
func (l *loader) drain(ctx context.Context) error {
	if err := l.merging.Wait(); err != nil {
		return err
	}
	if err := l.writing.Wait(); err != nil {
		return err
	}
	l.startWriting(ctx)
	return l.writing.Wait()
}

// stage works in the background. Its caller waits for one piece of work before it starts the next.
type stage struct{ errgroup.Group }

// start turns a panic into an error, so that it ends the load and not the daemon.
func (s *stage) start(work func() error) {
	s.Go(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a fault in corehours: %v\n%s", cause, debug.Stack())
			}
		}()
		return work()
	})
}
