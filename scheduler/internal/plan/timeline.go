package plan

import (
	"slices"

	"corehours/internal/calendar"
)

// change is a step in what a node has free.
type change struct {
	at calendar.Time
	Amount
}

// changes are in order of time, one for each instant.
type changes []change

func (c *changes) add(at calendar.Time, by Amount) {
	i := c.before(at)
	if i == len(*c) || (*c)[i].at != at {
		*c = slices.Insert(*c, i, change{at, by})
	} else if (*c)[i].Amount = (*c)[i].Plus(by); (*c)[i].Amount == (Amount{}) {
		*c = slices.Delete(*c, i, i+1)
	}
}

// before counts the changes that come before an instant.
func (c changes) before(at calendar.Time) int {
	low, high := 0, len(c)
	for low < high {
		if middle := (low + high) / 2; c[middle].at < at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// timeline is one node's future.
type timeline struct {
	capacity, free Amount
	up             bool
	ends           changes // running jobs reach their limits
	holds          changes

	// dips are the instants at which holds bring what is free to a new low, each with that low.
	dips      changes
	dipsKnown bool
}

// cursor walks a timeline.
type cursor struct {
	ends, holds changes // those still ahead
	free        Amount
}

func (t *timeline) cursor() cursor { return cursor{t.ends, t.holds, t.free} }

// next is the time of the next change, or Forever.
func (c *cursor) next() calendar.Time {
	at := calendar.Forever
	if len(c.ends) > 0 {
		at = c.ends[0].at
	}
	if len(c.holds) > 0 {
		at = min(at, c.holds[0].at)
	}
	return at
}

// moveTo applies the changes up to and including an instant.
func (c *cursor) moveTo(at calendar.Time) {
	c.free, c.ends = c.ends.through(at, c.free)
	c.free, c.holds = c.holds.through(at, c.free)
}

func (c changes) through(at calendar.Time, free Amount) (Amount, changes) {
	i := 0
	for ; i < len(c) && c[i].at <= at; i++ {
		free = free.Plus(c[i].Amount)
	}
	return free, c[i:]
}

func (t *timeline) room(until calendar.Time) Amount {
	if len(t.holds) == 0 || t.holds[0].at >= until {
		return t.free
	}
	if !t.dipsKnown {
		t.findDips()
	}
	if i := t.dips.before(until); i > 0 {
		return t.dips[i-1].Amount
	}
	return t.free
}

func (t *timeline) findDips() {
	t.dips, t.dipsKnown = t.dips[:0], true
	// The last change of the holds only gives back.
	for c, low := t.cursor(), t.free; len(c.holds) > 1; {
		at := c.holds[0].at
		if c.moveTo(at); !c.free.Covers(low) {
			low = low.least(c.free)
			t.dips = append(t.dips, change{at, low})
		}
	}
}

// closure sums up holds that take all of a node's cores, and settles most questions about a held node at a glance.
// It may leave holds out.
type closure struct {
	calendar.Span                  // from the first to the last
	gap           calendar.Seconds // none between them is longer
}

func (c *closure) add(hold calendar.Span) {
	if c.Length() == 0 {
		c.Span = hold
		return
	}
	c.gap = max(c.gap, hold.From.Sub(c.Until), c.From.Sub(hold.Until))
	c.From, c.Until = min(c.From, hold.From), max(c.Until, hold.Until)
}

// bars reports whether no job of this length can start from an instant until the closure ends.
func (c *closure) bars(from calendar.Time, length calendar.Seconds) bool {
	return c.From < from.Add(length) && from < c.Until && length > c.gap
}
