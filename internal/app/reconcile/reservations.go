package reconcile

import (
	"maps"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// reservation is one, as all the listings together describe it.
type reservation struct {
	name   string
	span   calendar.Span
	cpus   int64
	owners []string // an account for each association that it was for
}

// reservations joins the listings. A reservation that was changed is listed once for each of its forms, and those are kept apart.
func (b *builder) reservations() []reservation {
	var listed, joined []reservation
	for _, r := range b.Reservations {
		if b.concerns(r.Cluster) && r.Span.Clip(b.Span).Length() > 0 {
			listed = append(listed, reservation{r.Name, r.Span.Clip(b.Span), r.CPUs, b.owners(r.Associations, r.Accounts, r.Users)})
		}
	}
	// scontrol shows only the last form, for the whole time, so the shorter entries come first.
	slices.SortStableFunc(listed, func(x, y reservation) int { return int(x.span.Length() - y.span.Length()) })
	for _, r := range listed {
		known := false
		for i, j := range joined {
			if j.name == r.name && j.span.Clip(r.span).Length() > 0 {
				if known = true; len(j.owners) == 0 {
					joined[i].owners = r.owners
				}
			}
		}
		if !known {
			joined = append(joined, r)
		}
	}
	return joined
}

// idleByHour returns a reservation's idle CPU seconds in each hour, and the accounts that ran in it.
// The rollup takes any job, however small, as using all of the reservation while it runs.
func (b *builder) idleByHour(r reservation) (idle []int64, accounts []string) {
	first := b.hourOf(r.span.From)
	slot := func(t calendar.Time) calendar.Span { return r.span.Clip(calendar.Span{From: t, Until: t.Add(hour)}) }
	for t := first; t < r.span.Until; t = t.Add(hour) {
		idle = append(idle, r.cpus*int64(slot(t).Length()))
	}
	ran := map[string]bool{}
	for i := range b.runs {
		run := &b.runs[i]
		span := b.rolledUp(run).Clip(r.span)
		if run.Reservation != r.name || span.Length() == 0 {
			continue
		}
		ran[run.Account] = true
		for t := b.hourOf(span.From); t < span.Until; t = t.Add(hour) {
			n := t.Sub(first) / hour
			idle[n] = max(0, idle[n]-r.cpus*int64(slot(t).Clip(span).Length()))
		}
	}
	return idle, slices.Sorted(maps.Keys(ran))
}

// share is what each of so many associations is given: equal parts, in whole seconds each hour.
func share(idle []int64, among int) (each event.Amount) {
	for _, seconds := range idle {
		each += event.Amount(seconds/int64(among)) * second
	}
	return each
}

// countReservations takes out the idle time of reservations, which sreport books to those whom they were for.
// The amount always comes from the reservation and its runs. Where no listing says whose it was, that is inferred, and a note says so.
func (b *builder) countReservations() {
	type unowned struct {
		name string
		idle event.Amount
	}
	var rest []unowned
	for _, r := range b.reservations() {
		idle, ran := b.idleByHour(r)
		total := share(idle, 1)
		switch {
		case total == 0:
			continue
		case len(r.owners) > 0:
			b.note("Reservation %s: %s idle CPU-hours, booked to %s.", r.name, hours(total), strings.Join(slices.Compact(slices.Sorted(slices.Values(r.owners))), ", "))
		case len(ran) > 0:
			r.owners = ran
			b.note("Reservation %s: %s idle CPU-hours, taken as booked to %s, whose jobs ran in it.", r.name, hours(total), strings.Join(ran, ", "))
		default:
			rest = append(rest, unowned{r.name, total})
		}
		for _, account := range r.owners {
			b.line(account).IdleReservations -= share(idle, len(r.owners))
		}
	}
	for _, r := range rest {
		accounts := slices.Sorted(maps.Keys(b.lines))
		i := slices.IndexFunc(accounts, func(a string) bool { return b.lines[a].within(b.lines[a].left() + r.idle) })
		if i < 0 {
			b.note("Reservation %s: %s idle CPU-hours, but no listing says whose it was; add sacctmgr's with format=Cluster,Name,TRES,Start,End,Associations, "+
				"and `sacctmgr --parsable2 show assoc format=Cluster,ID,Account,User,ParentName`.", r.name, hours(r.idle))
			continue
		}
		b.lines[accounts[i]].IdleReservations -= r.idle
		b.note("Reservation %s: %s idle CPU-hours, taken as booked to %s, which has exactly that much more in sreport.", r.name, hours(r.idle), accounts[i])
	}
}
