package statement

import (
	"fmt"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/figures"
)

// use is the group's jobs summed, in the pools of one unit.
type use struct {
	unit string
	figures.UserUse
}

// uses sums by unit, since amounts in different units do not add up.
func (s *Statement) uses() (all []use) {
	for _, p := range s.Pools {
		for _, u := range s.users {
			if u.Pool != p.Pool {
				continue
			}
			i := slices.IndexFunc(all, func(sum use) bool { return sum.unit == p.Unit })
			if i < 0 {
				i, all = len(all), append(all, use{unit: p.Unit})
			}
			addUse(&all[i].UserUse, u)
		}
	}
	return all
}

func addUse(sum *figures.UserUse, u figures.UserUse) {
	sum.Jobs, sum.ByMemory, sum.ByRule = sum.Jobs+u.Jobs, sum.ByMemory+u.ByMemory, sum.ByRule+u.ByRule
	sum.Amount, sum.Premium, sum.CPUs, sum.GPUs = sum.Amount+u.Amount, sum.Premium+u.Premium, sum.CPUs+u.CPUs, sum.GPUs+u.GPUs
}

// Headline says in a few sentences what a reader must know.
func (s *Statement) Headline() string {
	var amounts []string
	var jobs int64
	for _, u := range s.uses() {
		amounts, jobs = append(amounts, words.Hours(u.Amount)+" "+u.unit), jobs+u.Jobs
	}
	sentences := []string{"Your group ran no jobs in this quarter."}
	if jobs > 0 {
		sentences[0] = fmt.Sprintf("Your group used %s in %s.", words.List(amounts), words.Count(jobs, "job"))
	}
	for _, p := range s.Pools {
		if p.Limited() {
			sentences = append(sentences, s.Standing(p))
		}
	}
	if cost := s.costSentence(); cost != "" {
		sentences = append(sentences, cost)
	}
	return strings.Join(sentences, " ")
}

// Standing says how a pool with funds stands.
func (s *Statement) Standing(p *Pool) string {
	where := fmt.Sprintf("In the %s pool", p.Pool)
	switch p.Pool {
	case event.Owner:
		where = "On your own nodes"
	case event.General:
		where = "On the shared nodes"
	}
	switch left := p.Left(); {
	case left < 0 && p.Used <= p.Allocated:
		return fmt.Sprintf("%s adjustments put you %s over the allocation.", where, words.Hours(-left))
	case left < 0 && p.Pool == event.Owner && !p.priced():
		return fmt.Sprintf("%s you are %s over the allocation, which does no harm.", where, words.Hours(-left))
	case left < 0:
		return fmt.Sprintf("%s you are %s over the allocation.", where, words.Hours(-left))
	case p.RunsOut != 0:
		return fmt.Sprintf("%s you have %s left, which at the recent rate lasts until %s.", where, words.Hours(left), words.Day(s.Local(p.RunsOut)))
	case s.Draft():
		return fmt.Sprintf("%s you have %s left.", where, words.Hours(left))
	default:
		return fmt.Sprintf("%s you had %s left.", where, words.Hours(left))
	}
}
