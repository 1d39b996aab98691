package books

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"corehours/ingest"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/records"
	"corehours/pricing"
)

// Session is one change in the making.
type Session struct {
	*ledger.Tx
	Loaded []Loaded // so far

	site *site.Site
	warn func(string)
}

// Loaded accounts for every row of one input.
type Loaded struct {
	Name string
	records.Counts
	Notes []string
}

func (l Loaded) String() string {
	n := func(count int64) string { return words.Number(float64(count), 0) }
	return output.Lines(strings.Join(append([]string{fmt.Sprintf("%s (%s): %s: %s new, %s changed, %s unchanged, %s, %s set aside",
		output.Text(l.Name), l.Format, words.Count(l.Rows(), "row"), n(l.New), n(l.Changed), n(l.Unchanged), words.Count(l.Steps, "step"), n(l.SetAside))},
		l.Notes...), "\n  "))
}

// Input describes a file or stream.
type Input struct {
	Name        string
	Cluster     string // the site's name for it, if staff or the collector say which it is
	FromInbox   bool   // so Cluster is only where it was put, and overrides nothing
	Columns     []string
	AsOf, Taken calendar.Time
}

// shownRejects is how many bad rows of one input get a warning each.
const shownRejects = 10

// Read loads an input of any known format.
func (s *Session) Read(ctx context.Context, in Input, r io.Reader) (Loaded, error) {
	var summary ingest.Summary
	opts := ingest.Options{Columns: in.Columns, Zone: s.site.Policy.Calendar.Zone, Now: s.Now()}
	needsQOS := slices.ContainsFunc(s.site.Policy.Rules, func(r pricing.Rule) bool { return len(r.QOS) > 0 })
	loaded, err := s.load(ctx, in, &summary.Notes, func(to event.Sink) (reading records.Reading, err error) {
		summary, err = ingest.Read(in.Name, r, opts, func(e event.Event) error {
			if run, ok := e.(*event.Run); needsQOS && ok && run.Started() && run.QOS == "" {
				needsQOS = false
				s.warn(fmt.Sprintf("%s: job %s has no QOS, so no rule for a QOS can apply; export the QOS column too", in.Name, run.JobID))
			}
			return to(e)
		})
		if err == nil {
			for _, warning := range summary.Warnings {
				s.warn(in.Name + ": " + warning)
			}
		}
		return records.Reading{Format: summary.Format, Steps: summary.Steps}, err
	})
	if err == nil && summary.Simulated {
		err = s.admitSimulated(ctx, in.Name)
	}
	return loaded, err
}

// admitSimulated lets a simulation's sacct text into books that are empty or began with such text, and so hold no real bill.
func (s *Session) admitSimulated(ctx context.Context, name string) error {
	reach, err := s.RecordedSpans(ctx)
	if err != nil {
		return err
	}
	first, err := s.Mark(ctx, "simulated sacct text", "loaded")
	if err == nil && first && len(reach) > 0 {
		err = fmt.Errorf("%s is a simulation's, and these books hold real jobs; load it into a new site, or use `corehours simulate --db DIR`", name)
	}
	return err
}

// Emit loads the events that produce gives.
func (s *Session) Emit(ctx context.Context, in Input, format string, produce func(event.Sink) error) (Loaded, error) {
	return s.load(ctx, in, new([]string), func(to event.Sink) (records.Reading, error) { return records.Reading{Format: format}, produce(to) })
}

func (s *Session) load(ctx context.Context, in Input, notes *[]string, read func(event.Sink) (records.Reading, error)) (Loaded, error) {
	names := &clusterNames{site: s.site, in: in, warn: s.warn}
	rejects := 0
	counts, err := s.Load(ctx, ledger.Source{Name: in.Name, AsOf: in.AsOf, Taken: in.Taken, Inbox: in.FromInbox, Read: func(to event.Sink) (records.Reading, error) {
		return read(func(e event.Event) error {
			if r, ok := e.(event.Reject); ok {
				if rejects++; rejects <= shownRejects {
					s.warn(fmt.Sprintf("%s:%d: set aside: %s", r.Source, r.Line, output.Text(r.Reason)))
				}
			}
			e, err := names.assign(e)
			if err != nil {
				return err
			}
			return to(e)
		})
	}})
	if err != nil {
		return Loaded{}, err
	}
	s.Loaded = append(s.Loaded, Loaded{in.Name, counts, *notes})
	return s.Loaded[len(s.Loaded)-1], nil
}
