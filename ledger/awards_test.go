package ledger

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

type modelAward struct{ from, until, amount, used int }

func dateOf(day int) string { return dayTime(day).In(time.UTC).Format(time.DateOnly) }

// TestAwardsAgainstAModel draws on dated awards day by day, and expects the books to agree in whatever order they learn of things.
func TestAwardsAgainstAModel(t *testing.T) {
	for seed := range uint64(*seeds) {
		r := rand.New(rand.NewPCG(seed, 11))
		moved := r.IntN(300)
		text := fmt.Sprintf("[[group]]\nname = 'new'\nformerly = 'a'\naccounts = 'a'\naccount = [{ name = 'b', from = %s }]\n", dateOf(moved))
		var awards []modelAward
		for i, until := range r.Perm(200)[:4] {
			a := modelAward{from: r.IntN(200), until: 200 + until, amount: 1000 * (1 + r.IntN(20))}
			awards = append(awards, a)
			text += fmt.Sprintf("[[group.award]]\nname = 'w%d'\nfrom = %s\nuntil = %s\ncore_hours = %d\n", i, dateOf(a.from), dateOf(a.until), a.amount)
		}

		const lastDay = 330
		use := make([]int, lastDay)
		events := []event.Event{testNode("n0", 128, 0), testRun("98", "c", "n0", 1, 0, dayTime(0), 24*lastDay)}
		for id := range 20 {
			account, cpus, day, days := []string{"a", "b"}[r.IntN(2)], 1+r.IntN(24), r.IntN(300), 1+r.IntN(20)
			events = append(events, testRun(fmt.Sprint(id+1), account, "n0", int64(cpus), 0, dayTime(day), 24*calendar.Seconds(days)))
			for d := day; d < day+days; d++ {
				if account == "a" || d >= moved {
					use[d] += 24 * cpus
				}
			}
		}

		f := newFixture(t, "[[group]]\nname = 'a'\n")
		r.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		f.load(events[:7]...)
		f.text = text
		f.load(events[7:15]...)
		f.load(events[15:]...)

		got := f.dump("select name, round(used)::integer as used, round(expired)::integer as expired from awards")
		if want := drawOnAwards(awards, use); !slices.Equal(got, want) {
			t.Errorf("seed %d: got %v, want %v", seed, got, want)
		}
		if faults := f.faults(); len(faults) > 0 {
			t.Error(faults)
		}
	}
}

func drawOnAwards(awards []modelAward, use []int) (rows []string) {
	endingFirst := make([]*modelAward, len(awards))
	for i := range awards {
		endingFirst[i] = &awards[i]
	}
	slices.SortFunc(endingFirst, func(a, b *modelAward) int { return a.until - b.until })
	for day, hours := range use {
		for _, a := range endingFirst {
			if day >= a.from && day < a.until {
				drawn := min(hours, a.amount-a.used)
				a.used += drawn
				hours -= drawn
			}
		}
	}
	for i, a := range awards {
		expired := 0
		if a.until <= len(use) {
			expired = a.amount - a.used
		}
		rows = append(rows, fmt.Sprintf("{'name': w%d, 'used': %d, 'expired': %d}", i, a.used, expired))
	}
	return rows
}
