package statement

import (
	"fmt"
	"slices"
	"strings"

	"corehours/ledger"
	"corehours/ledger/event"
	"corehours/reports/internal/words"
)

// use is the group's jobs summed, in the pools of one unit.
type use struct {
	unit string
	ledger.UserUse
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

func addUse(sum *ledger.UserUse, u ledger.UserUse) {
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
	if cost := Cost(s.costs); cost != "" {
		sentences = append(sentences, "The cost is "+cost+".")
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
	case left < 0 && p.Pool == event.Owner:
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

// Cost writes the sum of some costs. It is empty for none.
func Cost(costs []ledger.Cost) string {
	var parts []string
	for _, sum := range sumCosts(costs) {
		parts = append(parts, words.Money(sum.Coins, sum.Decimals, sum.Currency))
	}
	return words.List(parts)
}

// sumCosts sums by currency. There are several only if the site changed it, and a correction reaches back.
func sumCosts(costs []ledger.Cost) (sums []ledger.Cost) {
	for _, c := range costs {
		if i := slices.IndexFunc(sums, func(sum ledger.Cost) bool { return sum.Currency == c.Currency }); i >= 0 {
			sums[i].Coins += c.Coins
		} else {
			sums = append(sums, c)
		}
	}
	return sums
}

// note is one explanation on the first page. Without text it does not apply.
type note struct{ label, text string }

func (s *Statement) notes() []note {
	return slices.DeleteFunc([]note{
		{"Your allocation", s.allocationNote()},
		{"How jobs are charged", s.chargeNote()},
		{"Why you are over", s.overdraftNote()},
		{"Use without allocation", s.unlimitedNote()},
		{"Adjustments", s.adjustmentNote()},
		{"What you could save", s.adviceNote()},
	}, func(n note) bool { return n.text == "" })
}

// posted sums the postings that pick accepts.
func (s *Statement) posted(pick func(ledger.Posting) bool) (sum event.Amount) {
	for _, p := range s.postings {
		if pick(p) {
			sum += p.Amount
		}
	}
	return sum
}

// NetUse is the quarter's use in a pool, less its refunds.
func (s *Statement) NetUse(p *Pool) event.Amount {
	return p.Used - s.posted(func(e ledger.Posting) bool {
		return e.Pool == p.Pool && e.Kind == event.KindRefund && e.Quarter == s.Quarter
	})
}

func (s *Statement) allocationNote() string {
	var sentences []string
	if len(s.owned) > 0 {
		sentences = append(sentences, s.ownershipSentence())
	}
	for _, p := range s.Pools {
		var parts []string
		for _, source := range []struct {
			kind event.Kind
			text string
		}{{event.KindAward, "an award of %s"}, {event.KindGrant, "%s granted by staff"}, {event.KindCarryOver, "%s carried over from the quarter before"}} {
			if sum := s.posted(func(e ledger.Posting) bool { return e.Allocation && e.Pool == p.Pool && e.Kind == source.kind }); sum != 0 {
				parts = append(parts, fmt.Sprintf(source.text, words.Hours(sum)+" "+p.Unit))
			}
		}
		if len(parts) > 0 {
			sentences = append(sentences, fmt.Sprintf("The %s pool has %s.", p.Pool, words.List(parts)))
		}
	}
	return strings.Join(sentences, " ")
}

func (s *Statement) ownershipSentence() string {
	const mostTerms = 5
	var terms []string
	var sum, rest event.Amount
	partTime := false
	for i, o := range s.owned {
		amount := event.Amount(1000 * o.Nodes * o.Cores * int64(o.Span.Length()))
		if sum += amount; i >= mostTerms {
			rest += amount
			continue
		}
		term := fmt.Sprintf("%s × %s × %s hours", words.Count(o.Nodes, "node"), words.Count(o.Cores, "core"), words.Exact(float64(o.Span.Length())/3600, 2))
		if o.Span != s.Span {
			term, partTime = term+fmt.Sprintf(" (%s to %s)", words.Day(s.Local(o.Span.From)), words.Day(s.Local(o.Span.Until-1))), true
		}
		terms = append(terms, term)
	}
	if rest > 0 {
		terms = append(terms, words.Hours(rest)+" for further nodes")
	}
	during := "of the quarter"
	if partTime {
		during = "in which you owned it"
	}
	return fmt.Sprintf("You are allocated each core that you own, for every hour %s: %s = %s core-hours.", during, strings.Join(terms, " + "), words.Hours(sum))
}

func (s *Statement) chargeNote() string {
	var all ledger.UserUse
	var added []string
	for _, u := range s.uses() {
		if addUse(&all, u.UserUse); u.Premium > 0 {
			added = append(added, fmt.Sprintf("%s %s (%s of your use)", words.Hours(u.Premium), u.unit, words.Percent(u.Premium, u.Amount)))
		}
	}
	if all.Jobs == 0 {
		return ""
	}
	text := "A job pays for the share of a node that it holds, busy or not: its share of the cores or of the memory, whichever is larger. "
	if all.ByRule >= all.Jobs {
		text = "A job pays for what it holds, busy or not, by the centre's rules, which the Jobs sheet names. "
	}
	switch {
	case len(added) == 0:
		text += "Memory added nothing to your charges."
	case all.ByMemory == 0:
		text += fmt.Sprintf("Memory added %s.", words.List(added))
	default:
		text += fmt.Sprintf("Memory decided the charge of %s, and added %s.", words.Count(all.ByMemory, "job"), words.List(added))
	}
	if all.ByRule > 0 && all.ByRule < all.Jobs {
		text += fmt.Sprintf(" The centre's rules changed the price of %s.", words.Count(all.ByRule, "job"))
	}
	return text
}

// overdraftNote blames sharing only where the group's own figures bear that out.
func (s *Statement) overdraftNote() string {
	p := s.pool(event.Owner)
	if p == nil || p.Left() >= 0 {
		return ""
	}
	const harmless = "A negative balance does no harm: it blocks no job, and is not carried into the next quarter."
	var premium event.Amount
	for _, u := range s.users {
		if u.Pool == event.Owner {
			premium += u.Premium
		}
	}
	switch {
	case p.Used <= p.Allocated:
		return fmt.Sprintf("Your use fits the allocation, but adjustments took %s from it. %s", words.Hours(-p.Adjusted), harmless)
	case p.Used-premium > p.Allocated:
		return "Your jobs were charged more than the cores that you own, through the centre's rules or by sharing cores. " + harmless
	}
	return fmt.Sprintf("Jobs that share a node each pay their larger share, so together they can pay for more than the node: one with most of the memory "+
		"and one with most of the cores both pay for most of it. By their cores alone your jobs would have cost %s of the %s allocated; memory added %s. "+
		"%s", words.Hours(p.Used-premium), words.Hours(p.Allocated), words.Hours(premium), harmless)
}

func (s *Statement) unlimitedNote() string {
	var sentences []string
	for _, p := range s.Pools {
		switch {
		case p.Limited() || p.Used == 0 || p.Pool == event.Owner:
		case p.Pool == event.Guest:
			sentences = append(sentences, fmt.Sprintf("You used %s %s as a guest on owners' nodes. That comes out of no allocation, yours or theirs, "+
				"so its balance is only a count.", words.Hours(p.Used), p.Unit))
		default:
			sentences = append(sentences, fmt.Sprintf("You have no allocation in the %s pool, so its balance is your use with a minus sign.", p.Pool))
		}
	}
	return strings.Join(sentences, " ")
}

// what names a posting for a reader.
func (s *Statement) what(p ledger.Posting) string {
	name := map[event.Kind]string{
		event.KindOwnership: "Nodes owned", event.KindAward: "Award", event.KindCarryOver: "Carried over", event.KindCredit: "Downtime credit",
		event.KindGrant: "Grant", event.KindTransfer: "Transfer", event.KindRefund: "Refund",
	}[p.Kind]
	if p.Quarter != s.Quarter && p.Kind != event.KindRefund {
		return "Correction to " + p.Quarter.String()
	}
	return name
}

func (s *Statement) adjustmentNote() string {
	var sentences []string
	for _, p := range s.Pools {
		var names []string
		sums := map[string]event.Amount{}
		for _, e := range s.postings {
			if name := s.what(e); !e.Allocation && e.Pool == p.Pool {
				if _, seen := sums[name]; !seen {
					names = append(names, name)
				}
				sums[name] += e.Amount
			}
		}
		for i, name := range names {
			if names[i] = strings.ToLower(name[:1]) + name[1:] + " "; sums[name] > 0 {
				names[i] += "+"
			}
			names[i] += words.Hours(sums[name])
		}
		if len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf("In the %s pool: %s.", p.Pool, strings.Join(names, ", ")))
		}
	}
	if len(sentences) == 0 {
		return ""
	}
	return strings.Join(sentences, " ") + " The Adjustments sheet gives the reasons."
}

func (s *Statement) adviceNote() string {
	i := slices.IndexFunc(s.advice, func(a ledger.Advice) bool { return a.Kind != scattered })
	if i < 0 {
		return ""
	}
	a := s.advice[i]
	jobs := words.Count(a.Runs, "job")
	if a.JobName != "" {
		jobs += fmt.Sprintf(" named “%.40s”", a.JobName)
	}
	if a.User != "" {
		jobs += " of " + a.User
	}
	text := fmt.Sprintf("About %s core-hours went to %s, in %s. The Advice sheet has the line that fixes it",
		words.Hours(a.AtStake), strings.ToLower(Problem(a.Kind)), jobs)
	if len(s.advice) > 1 {
		text += ", and " + words.Count(len(s.advice)-1, "more suggestion")
	}
	return text + "."
}
