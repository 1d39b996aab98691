// Package reconcile bridges sreport's CPU time to the books' charges, account by account. Each step is worked out from
// records of its own, the way Slurm's rollup counts them; what no step accounts for stays unexplained.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"corehours/ingest/sreport"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// second is one CPU for one second.
const second = event.Hour / 3600

// Line is one account's bridge. Each step is added to the figure before it.
type Line struct {
	Account string
	Sreport event.Amount // without the accounts under it

	IdleReservations, Resizes, Suspensions, PastLimit, Rounding, Unexplained event.Amount

	CPUTime                event.Amount // in the books
	Threads, Memory, Rules event.Amount
	Charge                 event.Amount
	slack                  event.Amount // by which sreport's rounding may have moved it
	withoutUser            event.Amount // of Sreport, in no user's row
	leastShift, mostShift  event.Amount // bounds on Suspensions, from the runs of which only the total is known
}

// left is what the steps so far do not account for.
func (l *Line) left() event.Amount {
	return l.CPUTime - (l.Sreport + l.IdleReservations + l.Resizes + l.Suspensions + l.PastLimit)
}

// Bridge is one cluster's, for one period.
type Bridge struct {
	Cluster string
	Span    calendar.Span
	Zone    *time.Location
	Lines   []Line
	Notes   []string
}

// Evidence is what is known besides the books.
type Evidence struct {
	sreport.Rollup
	Cut []event.Run // as sacct --truncate shows them for the period
}

type builder struct {
	Bridge
	Evidence
	slurmName string
	lines     map[string]*Line
	links     []event.Association // of the cluster
	runs      []event.Run         // the irregular ones
}

// Build bridges the evidence's report number n to the books of a cluster.
func Build(ctx context.Context, snap *store.Snapshot, cluster string, e Evidence, n int) (Bridge, error) {
	report := e.Reports[n]
	b := &builder{Bridge: Bridge{Cluster: cluster, Span: report.Span, Zone: snap.Calendar.Zone}, Evidence: e, slurmName: report.Cluster, lines: map[string]*Line{}}
	use, errUse := figures.UseByAccount(ctx, snap.DB, cluster, b.Span)
	facts, errFacts := snap.Facts(ctx)
	var errRuns error
	b.runs, errRuns = figures.IrregularRuns(ctx, snap.DB, cluster, b.Span)
	if err := errors.Join(errUse, errFacts, errRuns); err != nil {
		return Bridge{}, err
	}
	b.links = slices.DeleteFunc(facts.Accounts, func(a event.Association) bool { return a.Cluster != cluster })
	guessed := b.takeReport(n)
	for _, u := range use {
		l := b.line(u.Account)
		l.CPUTime, l.Threads, l.Memory, l.Rules, l.Charge = u.CPUs, u.Cores-u.CPUs, u.Premium, u.Charged-u.Premium-u.Cores, u.Charged
	}
	for i := range b.runs {
		b.countRun(&b.runs[i])
	}
	b.countReservations()
	for _, account := range slices.Sorted(maps.Keys(b.lines)) {
		if l := b.lines[account]; b.settle(l) {
			b.Lines = append(b.Lines, *l)
		}
	}
	if b.Unexplained() > 0 {
		b.suggest(guessed)
	}
	return b.Bridge, nil
}

func (b *builder) line(account string) *Line {
	if b.lines[account] == nil {
		b.lines[account] = &Line{Account: account, slack: second}
	}
	return b.lines[account]
}

func (b *builder) note(format string, args ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, args...))
}

// concerns reports whether evidence that names a cluster, or none, is about this one.
func (b *builder) concerns(cluster string) bool {
	return cluster == "" || strings.EqualFold(cluster, b.slurmName) || strings.EqualFold(cluster, b.Cluster)
}

// settle closes a line, and reports whether it has anything to show.
func (b *builder) settle(l *Line) bool {
	if l.leastShift != l.mostShift {
		shift := min(max(l.left(), l.leastShift), l.mostShift)
		l.Suspensions += shift
		if l.mostShift-l.leastShift > event.Hour/10 {
			b.note("%s: sacct gives only the total of a suspension over the period's edge, so its effect is known to lie between %s and %s, and %s is taken. "+
				"An export of the period with `sacct --truncate` makes it exact.", l.Account, signed(l.leastShift), signed(l.mostShift), signed(shift))
		}
	}
	if l.within(l.left()) {
		l.Rounding = l.left()
	} else {
		l.Unexplained = l.left()
	}
	return l.Charge != 0 || l.CPUTime != 0 || l.Unexplained != 0 || !l.within(l.Sreport)
}

func (l *Line) within(difference event.Amount) bool { return max(difference, -difference) < l.slack }

// Unexplained counts the accounts that have such a difference.
func (b Bridge) Unexplained() (accounts int) {
	for _, l := range b.Lines {
		if l.Unexplained != 0 {
			accounts++
		}
	}
	return accounts
}

// suggest names the likely causes of what is unexplained. None of them changes a figure.
func (b *builder) suggest(treeGuessed bool) {
	for _, l := range b.Lines {
		if l.Unexplained < 0 && l.withoutUser+l.IdleReservations > l.slack*2 {
			b.note("%s: sreport books %s CPU-hours to the account but to none of its users, as it does with idle reservations.", l.Account, hours(l.withoutUser))
		}
	}
	if len(b.Reservations) == 0 {
		b.note("No reservation is known. If there were any, add the output of `sacctmgr --parsable2 show reservation start=%s`.", b.Span.From.In(b.Zone).Format(time.DateOnly))
	}
	if treeGuessed {
		b.note("Which account lies under which was guessed from the totals; make the report with `tree`, or load the account tree.")
	}
	if n := len(slices.DeleteFunc(slices.Clone(b.runs), func(r event.Run) bool { return !r.Unfinished || r.End >= b.Span.Until })); n > 0 {
		b.note("The books last saw %s running before the period's end; load a newer export.", words.Count(n, "job"))
	}
	b.note("Where sreport has more, the books may lack jobs: collect the period again. Where it has less, its rollup may be behind, "+
		"or it was made in another time zone than %s.", b.Zone)
}
