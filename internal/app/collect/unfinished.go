package collect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"corehours/ingest"
	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/slurm"
	"corehours/internal/words"
	"corehours/ledger/figures"
)

const (
	// lost is the state of a run that Slurm no longer knows: it was purged, or its record was replaced.
	// Left unfinished, it would be asked about for ever, and stand against closing every later quarter.
	lost      event.State = "LOST"
	lostAfter             = 7 * day
)

// unfinished asks by id about the runs that no window has just shown running. Windows miss a job that is held,
// and one whose end was recorded late, as by `sacctmgr show runawayjobs`.
func (v *visit) unfinished(ctx context.Context) error {
	const clockSlack = 60
	runs, err := figures.Unfinished(ctx, v.Ledger.DB, v.cluster.Name, v.now-clockSlack)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(runs, slurm.IDsPerCall) {
		if err := v.askAgain(ctx, some); err != nil {
			return fmt.Errorf("asking about unfinished jobs: %w", err)
		}
	}
	return nil
}

func (v *visit) askAgain(ctx context.Context, runs []event.Run) error {
	path, err := v.fetch(ctx, slurm.JobsByID(runs))
	if err != nil {
		return err
	}
	gone, err := v.absent(path, runs)
	if err != nil {
		return err
	}
	return v.change(ctx, func(s *books.Session) error {
		if err := v.loadAll(ctx, s, path); err != nil || len(gone) == 0 {
			return err
		}
		return v.giveUp(ctx, s, gone)
	})
}

// absent returns the runs that have not been seen for long, and that an answer lacks.
func (v *visit) absent(path string, runs []event.Run) ([]event.Run, error) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r event.Run) bool { return v.now.Sub(max(r.Submit, r.End)) < lostAfter })
	if len(runs) == 0 {
		return nil, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	type key struct {
		id     string
		submit calendar.Time
	}
	shown, unreadable := map[key]bool{}, false
	_, err = ingest.Read(path, f, ingest.Options{Zone: v.Writer.Site.Policy.Calendar.Zone}, func(e event.Event) error {
		if run, ok := e.(*event.Run); ok {
			shown[key{run.JobIDRaw, run.Submit}], shown[key{run.JobID, run.Submit}] = true, true
		} else {
			unreadable = true
		}
		return nil
	})
	return slices.DeleteFunc(runs, func(r event.Run) bool { return unreadable || shown[key{r.JobIDRaw, r.Submit}] }), errors.Join(err, f.Close())
}

// giveUp ends runs where they were last seen, which leaves their charges as they are. A finished record that comes later still wins.
func (v *visit) giveUp(ctx context.Context, s *books.Session, runs []event.Run) error {
	var started []string
	in := books.Input{Name: "runs that " + v.cluster.Name + " no longer knows", Cluster: v.cluster.Name}
	_, err := s.Emit(ctx, in, "lost runs", func(to event.Sink) error {
		for _, run := range runs {
			if run.Started() {
				run.End, started = run.Charged().Until, append(started, run.JobID)
			} else {
				run.End = run.Submit
			}
			run.State, run.Unfinished = lost, false
			if err := to(&run); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(started) > 0 {
		v.Writer.Warn(fmt.Sprintf("%s no longer knows %s that it had shown running (%.200s); the state is now %s, and the charge stays as far as last seen",
			v.cluster.Name, words.Count(len(started), "job"), strings.Join(started, ", "), lost))
	}
	return err
}
