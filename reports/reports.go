// Package reports writes each group's statement and the centre's workbook, and mails statements and notices.
//
// A closed quarter is read from the books as they stood when it was closed, and from nothing else,
// so its workbooks are the same bytes whenever they are written.
package reports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"corehours/internal/calendar"
	"corehours/internal/wholefile"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/reports/internal/centre"
	"corehours/reports/internal/period"
	"corehours/reports/internal/statement"
)

// Options say which workbooks to write. The zero value means all.
type Options struct {
	Groups   []string                    // only their statements, and no workbook for the centre
	Centre   func(store.SiteFile) string // finds the centre's name in the site file that the books kept
	Progress func()                      // is called for each workbook, by one goroutine
}

// quarter is the statements of one quarter. Until it is closed, the snapshot shows the books as they do.
type quarter struct {
	snap       *store.Snapshot
	period     *period.Period
	figures    *figures.Quarter
	statements []*statement.Statement // by group
	files      map[string]string      // their names, by group
	today      map[string]string      // the names that groups have had since
}

// withQuarter rewinds the snapshot for the time of some work.
func withQuarter(ctx context.Context, snap *store.Snapshot, q calendar.Quarter, opts Options, forStaff bool, work func(*quarter) error) (err error) {
	renamed, err := store.NamesTable.Select(ctx, snap.Conn, store.Live)
	if err != nil {
		return err
	}
	today := map[string]string{}
	for _, r := range renamed {
		today[r.Former] = r.Today
	}
	if _, err := snap.Rewind(ctx, q); err != nil {
		return err
	}
	defer func() {
		_, errForward := snap.Rewind(context.WithoutCancel(ctx), 0)
		err = errors.Join(err, errForward)
	}()
	f, err := figures.OfQuarter(ctx, snap.DB, q, forStaff)
	if err != nil {
		return err
	}
	p := period.Of(f, snap.Calendar)
	if p.Simulated = snap.Simulated; opts.Centre != nil {
		file, err := snap.SiteFile(ctx)
		if err != nil {
			return err
		}
		p.Centre = opts.Centre(file)
	}
	return work(&quarter{snap: snap, period: p, figures: f, statements: statement.Split(f, p), files: fileNames(f.Groups), today: today})
}

// pick returns those of the groups that are named, in any letter case. No names mean all.
func pick(groups, names []string) ([]string, error) {
	if len(names) == 0 {
		return groups, nil
	}
	var picked []string
	for _, name := range names {
		group, ok := figures.MatchGroup(groups, name)
		if !ok {
			return nil, fmt.Errorf("there is no group %q here; the groups are %.300s", name, strings.Join(groups, ", "))
		}
		picked = append(picked, group)
	}
	return slices.Compact(slices.Sorted(slices.Values(picked))), nil
}

func (q *quarter) statement(group string) *statement.Statement {
	i, _ := slices.BinarySearch(q.figures.Groups, group)
	return q.statements[i]
}

// Write puts a quarter's workbooks into a folder, each whole or not at all, and returns their paths. The centre's comes last.
func Write(ctx context.Context, snap *store.Snapshot, q calendar.Quarter, dir string, opts Options) (paths []string, err error) {
	forStaff := len(opts.Groups) == 0
	err = withQuarter(ctx, snap, q, opts, forStaff, func(q *quarter) error {
		groups, err := pick(q.figures.Groups, q.namesThen(opts.Groups...))
		if err != nil {
			return err
		}
		if err := wholefile.MakeFolder(dir); err != nil {
			return err
		}
		if paths, err = q.writeStatements(ctx, groups, dir, opts.Progress); err != nil || !forStaff {
			return err
		}
		checks, err := figures.Checks(ctx, snap.DB, q.period.Quarter)
		if err != nil {
			return err
		}
		paths = append(paths, filepath.Join(dir, centreFile))
		return centre.Report{Period: q.period, Figures: q.figures, Statements: q.statements, Checks: checks}.Book().Save(paths[len(paths)-1])
	})
	return paths, err
}

// writeStatements reads jobs once, in the order of the groups, and feeds them to a few writers.
func (q *quarter) writeStatements(ctx context.Context, groups []string, dir string, progress func()) (paths []string, err error) {
	const mostWriters = 4 // more would wait for the one reader, and each takes memory
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(min(runtime.GOMAXPROCS(0), mostWriters))
	var feed chan []figures.ChargedRun // of the last group started
	startNext := func() {
		if feed != nil {
			close(feed)
		}
		s, jobs := q.statement(groups[len(paths)]), make(chan []figures.ChargedRun, 1)
		path := filepath.Join(dir, q.files[s.Group])
		feed, paths = jobs, append(paths, path)
		writers.Go(func() error { return save(ctx, s, jobs, path) })
		if progress != nil {
			progress()
		}
	}
	err = figures.EachChargedRun(ctx, q.snap.DB, q.period.Quarter, groups, func(runs []figures.ChargedRun) error {
		for len(paths) == 0 || groups[len(paths)-1] != runs[0].Group {
			startNext()
		}
		feed <- runs
		return ctx.Err()
	})
	if err != nil {
		cancel() // so that no statement is saved with only some of its jobs
	}
	for ctx.Err() == nil && len(paths) < len(groups) {
		startNext()
	}
	if feed != nil {
		close(feed)
	}
	stopped, errWrite := ctx.Err(), writers.Wait()
	if errors.Is(errWrite, context.Canceled) {
		return nil, cmp.Or(err, errWrite) // the reader's error stopped the writers
	}
	return paths, cmp.Or(errWrite, err, stopped)
}

func save(ctx context.Context, s *statement.Statement, jobs <-chan []figures.ChargedRun, path string) error {
	book := s.Book(func(yield func([]figures.ChargedRun) bool) {
		for runs := range jobs {
			if !yield(runs) {
				return
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return errors.Join(err, book.Discard())
	}
	if err := book.Save(path); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// namesThen gives groups the names that they had in the quarter.
func (q *quarter) namesThen(names ...string) (then []string) {
	for _, name := range names {
		found := slices.DeleteFunc(slices.Clone(q.figures.Groups), func(g string) bool { return g != name && q.today[g] != name })
		if len(found) == 0 {
			found = []string{name}
		}
		then = append(then, found...)
	}
	return then
}
