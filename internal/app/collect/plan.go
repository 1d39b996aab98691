package collect

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/ledger/store"
)

const (
	day calendar.Seconds = 24 * 60 * 60

	// overlap is how far a pass reaches back into what is covered, for records that reach slurmdbd late.
	overlap = day
	// After an outage, the controller hands slurmdbd its backlog slowly. So all that a pass caught up on is asked again, up to this much.
	longestRepeat = 14 * day
	// BacklogTime is how long that is taken to last.
	BacklogTime = day / 4
)

// Sweep is a quarter whose grace days have passed. It is asked for once more, whole, before it can be closed.
type Sweep struct {
	calendar.Span
	After calendar.Time
	Whole bool // also from before the cluster was first collected
}

// plan holds what decides which times Slurm is asked about.
type plan struct {
	covered []store.Covering
	first   calendar.Time // where a cluster that was never collected begins
	since   calendar.Time // as staff asked; zero if they did not
	now     calendar.Time
	sweeps  []Sweep
}

// windows returns the spans to ask for, oldest first, none longer than longest.
func (p plan) windows(longest calendar.Seconds) []calendar.Span {
	var windows []calendar.Span
	for _, span := range join(p.needed()) {
		for from := span.From; from < span.Until; from = from.Add(longest) {
			windows = append(windows, calendar.Span{From: from, Until: min(from.Add(longest), span.Until)})
		}
	}
	return windows
}

func (p plan) needed() []calendar.Span {
	var needed []calendar.Span
	if p.since != 0 {
		needed = append(needed, calendar.Span{From: p.since, Until: p.now})
	}
	all := p.askedWithin(calendar.Always)
	whole := calendar.Span{From: cmp.Or(p.since, p.first), Until: p.now}
	if len(all) > 0 {
		whole.From = all[0].From
	}
	for _, sweep := range p.sweeps {
		span := sweep.Span
		if !sweep.Whole {
			span = span.Clip(whole)
		}
		needed = append(needed, uncovered(span, p.askedWithin(calendar.Span{From: sweep.After, Until: calendar.Forever}))...)
	}
	if len(all) == 0 {
		return append(needed, whole)
	}
	needed = append(needed, uncovered(whole, all)...)

	reached, reachedBefore := min(all[len(all)-1].Until, p.now), calendar.Time(0)
	if before := p.askedWithin(calendar.Span{Until: p.covered[len(p.covered)-1].Asked.Add(-BacklogTime)}); len(before) > 0 {
		reachedBefore = before[len(before)-1].Until
	}
	resume := min(reached.Add(-overlap), max(reachedBefore, reached.Add(-longestRepeat)))
	return append(needed, whole.Clip(calendar.Span{From: resume, Until: p.now}))
}

// askedWithin returns what was covered by the passes of some time.
func (p plan) askedWithin(when calendar.Span) []calendar.Span {
	var spans []calendar.Span
	for _, c := range p.covered {
		if when.Holds(c.Asked) {
			spans = append(spans, c.Span)
		}
	}
	return join(spans)
}

// join sorts spans, drops the empty ones and joins those that touch.
func join(spans []calendar.Span) []calendar.Span {
	slices.SortFunc(spans, func(a, b calendar.Span) int { return cmp.Compare(a.From, b.From) })
	var joined []calendar.Span
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.From <= joined[last].Until {
			joined[last].Until = max(joined[last].Until, s.Until)
		} else if s.Length() > 0 {
			joined = append(joined, s)
		}
	}
	return joined
}

// uncovered returns the parts of a span that lie in none of the joined ones. Some may be empty.
func uncovered(span calendar.Span, joined []calendar.Span) []calendar.Span {
	var parts []calendar.Span
	for _, s := range joined {
		parts = append(parts, span.Clip(calendar.Span{Until: s.From}))
		span.From = max(span.From, s.Until)
	}
	return append(parts, span)
}
