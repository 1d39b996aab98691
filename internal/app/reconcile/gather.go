package reconcile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"corehours/ingest"
	"corehours/ingest/sreport"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/slurm"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// Add reads one file of evidence, of any kind.
func (e *Evidence) Add(name string, r io.Reader, zone *time.Location) error {
	var seen bytes.Buffer
	err := sreport.Read(name, io.TeeReader(r, &seen), zone, &e.Rollup)
	if !errors.Is(err, sreport.ErrUnknown) {
		return err
	}
	summary, errJobs := ingest.Read(name, io.MultiReader(&seen, r), ingest.Options{Zone: zone}, func(ev event.Event) error {
		switch ev := ev.(type) {
		case *event.Run:
			// Only a run with an edge on a whole minute can have been cut by a report's period.
			if ev.Started() && (ev.Start%60 == 0 || ev.End%60 == 0) {
				e.Cut = append(e.Cut, *ev)
			}
		case event.Reject:
			return fmt.Errorf("line %d: %s", ev.Line, ev.Reason)
		}
		return nil
	})
	if summary.Format == "" && len(e.Cut) == 0 || errJobs == nil && !strings.HasPrefix(summary.Format, "sacct ") {
		return fmt.Errorf("%w, of associations with their parents, or of jobs; see `corehours reconcile --help`", err)
	}
	return errJobs
}

// Gather asks Slurm for its report on a span, and for all that explains it.
func Gather(ctx context.Context, client slurm.Client, snap *store.Snapshot, span calendar.Span) (e Evidence, err error) {
	ask := func(q slurm.Query) error {
		text, err := client.Text(ctx, q)
		if err != nil {
			return err
		}
		return e.Add("Slurm's answer ("+q.Name+")", strings.NewReader(text), snap.Calendar.Zone)
	}
	if err := client.Check(ctx); err != nil {
		return e, err
	}
	for _, q := range []slurm.Query{slurm.Utilisation(span, snap.Calendar.Zone), slurm.Reservations(span), slurm.Accounts} {
		if err := ask(q); err != nil {
			return e, err
		}
	}
	if len(e.Reports) != 1 {
		return e, errors.New("sreport did not give one report for the cluster")
	}
	span = e.Reports[0].Span // in whole hours
	runs, err := figures.IrregularRuns(ctx, snap.DB, client.Cluster.Name, span)
	if err != nil {
		return e, err
	}
	for some := range slices.Chunk(slices.DeleteFunc(runs, func(r event.Run) bool { return !suspendedOverEdge(&r, span) }), slurm.IDsPerCall) {
		if err := ask(slurm.JobsCut(some, span)); err != nil {
			return e, err
		}
	}
	return e, nil
}
