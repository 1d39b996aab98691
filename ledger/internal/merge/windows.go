package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// window is the part of a run that one export made with --truncate showed.
type window struct {
	calendar.Span
	suspended calendar.Seconds
}

// onEdge reports whether a time could be one that was typed as -S or -E: a whole minute, or the second before one.
func onEdge(t calendar.Time) bool { return t%60 == 0 || t%60 == 59 }

func (r *Record) endMayBeCut() bool {
	return r.Unfinished || r.Unsure&event.EndCut != 0 || onEdge(r.End)
}

// follows reports whether b begins where a ends.
func follows(a, b *Record) bool { return b.Start == a.End || b.Start == a.End+1 }

// isWindow tells two pieces of a run from a record and its correction. --truncate changes only Start and End.
func isWindow(earlier, later *Record) bool {
	a, b := earlier.Held(), later.Held()
	finished := !earlier.Unfinished && !later.Unfinished
	switch {
	case a.Length() == 0 || b.Length() == 0, earlier.NodeList != later.NodeList:
		return false
	case a.From == b.From && earlier.Windows != "":
		return !finished || b.Until >= a.Until || later.endMayBeCut()
	case a.From == b.From:
		sameState := later.State == earlier.State || later.State == event.Unknown || earlier.State == event.Unknown
		return finished && later.Unsure&event.EndCut != 0 && sameState && b.Until < a.Until
	case finished && earlier.Windows == "" && a.Length() == b.Length() && a.Clip(b).Length() > 0:
		return (earlier.Unsure|later.Unsure)&event.EndCut != 0 // else a run that was moved whole
	}
	first, second := earlier, later
	if b.From < a.From {
		first, second = later, earlier
	}
	// Slurm also moves a Start forward, once the nodes have booted, but seldom to a round minute.
	mayBeCut := onEdge(second.Start) && second.Unsure&event.StartUncut == 0
	return follows(first, second) || mayBeCut && (second.Start < first.End || first.endMayBeCut())
}

// sureEnd is the End of a finished record, if the other one only saw the run going on. A runaway is seen so long after its end.
func sureEnd(a, b *Record) calendar.Time {
	if a.Unfinished {
		a, b = b, a
	}
	if a.Unfinished || !b.Unfinished || a.Unsure&event.EndCut != 0 || follows(a, b) {
		return calendar.Forever
	}
	return a.End
}

// join gives r the time that the pieces span, and the suspension that they show.
func (r *Record) join(a, b *Record) {
	var pieces []window
	for _, w := range slices.Concat(a.windows(), b.windows()) {
		if kept := w.Clip(calendar.Span{Until: sureEnd(a, b)}); kept.Length() > 0 {
			pieces = append(pieces, window{kept, w.suspended * kept.Length() / w.Length()})
		}
	}
	slices.SortFunc(pieces, func(x, y window) int {
		return cmp.Or(cmp.Compare(x.From, y.From), cmp.Compare(y.Until, x.Until), cmp.Compare(y.suspended, x.suspended))
	})
	pieces = slices.Compact(pieces)
	first, last := a, b
	if b.Held().From < a.Held().From {
		first = b
	}
	if a.End > b.End || a.End == b.End && b.Unsure&event.EndCut != 0 {
		last = a
	}
	r.Start, r.End, r.Suspended = first.Start, pieces[0].From, 0
	r.Unsure = r.Unsure&^event.EndCut | last.Unsure&event.EndCut
	var texts []string
	for _, w := range pieces {
		// Where pieces overlap, the later one's suspension counts for its new part only.
		fresh := calendar.Span{From: max(w.From, r.End), Until: w.Until}
		r.Suspended += w.suspended * fresh.Length() / w.Length()
		r.End = max(r.End, w.Until)
		texts = append(texts, fmt.Sprintf("%d %d %d", w.From, w.Until, w.suspended))
	}
	// A whole record needs no memory of the pieces that lie within it.
	if r.Windows = strings.Join(texts, ","); a.Windows == "" && a.Held() == r.Held() {
		r.Windows = ""
	}
}

func (r *Record) windows() []window {
	if r.Windows == "" {
		return []window{{r.Held(), r.Suspended}}
	}
	var all []window
	for text := range strings.SplitSeq(r.Windows, ",") {
		var w window
		if _, err := fmt.Sscan(text, &w.From, &w.Until, &w.suspended); err == nil && w.Length() > 0 {
			all = append(all, w)
		}
	}
	return all
}
