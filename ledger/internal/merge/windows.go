package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corehours/ledger/calendar"
	"corehours/ledger/event"
)

// window is the part of a run that one export made with --truncate showed.
type window struct {
	calendar.Span
	suspended calendar.Seconds
}

// isWindow tells two pieces of a run from a record and its correction.
func isWindow(earlier, later *Record) bool {
	a, b := earlier.Held(), later.Held()
	switch {
	case a.Length() == 0 || b.Length() == 0:
		return false
	case earlier.Windows != "":
		return true
	case a.From != b.From && a.Length() == b.Length() && a.Clip(b).Length() > 0 && !earlier.Unfinished && !later.Unfinished:
		return earlier.Doubts&event.EndCut != 0 || later.Doubts&event.EndCut != 0 // else a run that was moved whole
	case a.From != b.From:
		// Slurm also moves a Start forward, once the nodes have booted, but seldom to a round minute.
		first, second := earlier, later
		if b.From < a.From {
			first, second = later, earlier
		}
		return !first.Unfinished || second.Start%60 == 0 || second.Start >= first.End
	}
	return !earlier.Unfinished && later.Doubts&event.EndCut != 0 && later.State == earlier.State && b.Until < a.Until
}

// join gives r the time that the pieces span, and the suspension that they show.
func (r *Record) join(a, b *Record) {
	pieces := slices.Concat(a.windows(), b.windows())
	slices.SortFunc(pieces, func(x, y window) int {
		return cmp.Or(cmp.Compare(x.From, y.From), cmp.Compare(y.Until, x.Until), cmp.Compare(y.suspended, x.suspended))
	})
	pieces = slices.Compact(pieces)
	first, last := a, b
	if b.Held().From < a.Held().From {
		first = b
	}
	if a.End > b.End || a.End == b.End && b.Doubts&event.EndCut != 0 {
		last = a
	}
	r.Start, r.End, r.Suspended = first.Start, pieces[0].From, 0
	r.Doubts = r.Doubts&^event.EndCut | last.Doubts&event.EndCut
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
