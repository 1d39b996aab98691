package statement

import (
	"fmt"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/internal/words"
	"corehours/ledger/figures"
)

// note is one explanation on the first page. Without text it does not apply.
type note struct{ label, text string }

func (s *Statement) notes() []note {
	return slices.DeleteFunc([]note{
		{"Your allocation", s.allocationNote()},
		{"How jobs are charged", s.chargeNote()},
		{"Why you are over", s.overdraftNote()},
		{"Use without allocation", s.unlimitedNote()},
		{"What is billed", s.costNote()},
		{"At the quarter's end", s.carryNote()},
		{"Adjustments", s.adjustmentNote()},
		{"What you could save", s.adviceNote()},
	}, func(n note) bool { return n.text == "" })
}

// posted sums the postings that pick accepts.
func (s *Statement) posted(pick func(figures.Posting) bool) (sum event.Amount) {
	for _, p := range s.postings {
		if pick(p) {
			sum += p.Amount
		}
	}
	return sum
}

// NetUse is the quarter's use in a pool, less its refunds.
func (s *Statement) NetUse(p *Pool) event.Amount {
	return p.Used - s.posted(func(e figures.Posting) bool {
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
		}{
			{event.KindAward, "an award of %s"},
			{event.KindAwardLeft, "%s left of earlier awards"},
			{event.KindGrant, "%s granted by staff"},
			{event.KindCarryOver, "%s carried over from the quarter before"},
		} {
			if sum := s.posted(func(e figures.Posting) bool { return e.Allocation && e.Pool == p.Pool && e.Kind == source.kind }); sum != 0 {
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
	var all figures.UserUse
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
		text = "A job pays for what it holds, busy or not, by the centre's rules, which the Rules sheet gives. "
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
		text += fmt.Sprintf(" The centre's rules changed the price of %s; see the Rules sheet.", words.Count(all.ByRule, "job"))
	}
	return text
}

// overdraftNote blames sharing only where the group's own figures bear that out.
func (s *Statement) overdraftNote() string {
	p := s.pool(event.Owner)
	if p == nil || p.Left() >= 0 {
		return ""
	}
	harmless := "A negative balance does no harm: it blocks no job, and is not carried into the next quarter."
	if p.priced() {
		harmless = "A negative balance blocks no job, and is not carried into the next quarter; the use is billed like the rest."
	}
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
			sentences = append(sentences, fmt.Sprintf("You used %s %s as a guest on owners' nodes. That comes out of no allocation, yours or theirs.",
				words.Hours(p.Used), p.Unit))
		default:
			sentences = append(sentences, fmt.Sprintf("You have no allocation in the %s pool, so it shows only your use.", p.Pool))
		}
	}
	return strings.Join(sentences, " ")
}

// carryNote says what becomes of the balances that have an allocation. An overdrawn owner has a note of its own.
func (s *Statement) carryNote() string {
	var sentences, lapsing []string
	overdrawn := false
	for _, p := range s.Pools {
		lasting := s.lastingAwards(p.Pool)
		if lasting > 0 {
			sentences = append(sentences, fmt.Sprintf("In the %s pool, %s %s of awards go on into the next quarter, until their last day.",
				p.Pool, words.Hours(lasting), p.Unit))
		}
		switch most := p.terms.CarryOver; {
		case !p.Limited() || lasting > 0 && p.Left() == lasting:
		case p.Left() < 0:
			overdrawn = overdrawn || p.Pool != event.Owner
		case most == 0:
			lapsing = append(lapsing, string(p.Pool))
		case p.Left()-lasting <= most:
			sentences = append(sentences, fmt.Sprintf("What is left in the %s pool carries over to the next quarter.", p.Pool))
		default:
			sentences = append(sentences, fmt.Sprintf("Of what is left in the %s pool, %s %s carry over to the next quarter, and the rest lapses.",
				p.Pool, words.Hours(most), p.Unit))
		}
	}
	if len(lapsing) > 0 {
		what := "What is"
		if len(s.awards) > 0 {
			what = "What else is"
		}
		sentences = append(sentences, fmt.Sprintf("%s left in %s lapses.", what, inPools(lapsing)))
	}
	if overdrawn {
		sentences = append(sentences, "An overdraft is not carried into the next quarter. If you need a larger allocation, ask the centre.")
	}
	return strings.Join(sentences, " ")
}

// what names a posting for a reader.
func (s *Statement) what(p figures.Posting) string {
	name := map[event.Kind]string{
		event.KindOwnership: "Nodes owned", event.KindAward: "Award", event.KindCarryOver: "Carried over", event.KindCredit: "Downtime credit",
		event.KindGrant: "Grant", event.KindTransfer: "Transfer", event.KindRefund: "Refund",
		event.KindOtherUse: "Other use", event.KindAwardLeft: "Left of awards", event.KindExpiry: "Award expired",
	}[p.Kind]
	switch {
	case p.Quarter != s.Quarter && p.Kind != event.KindRefund:
		return "Correction to " + p.Quarter.String()
	case p.Partner != "" && p.Amount < 0:
		return name + " to " + p.Partner
	case p.Partner != "":
		return name + " from " + p.Partner
	}
	return name
}

// adjusts reports whether a posting counts under Adjusted.
func (s *Statement) adjusts(p figures.Posting) bool {
	return !p.Allocation && (p.Kind != event.KindOtherUse || p.Quarter != s.Quarter)
}

func (s *Statement) adjustmentNote() string {
	var sentences []string
	for _, p := range s.Pools {
		var names []string
		sums := map[string]event.Amount{}
		for _, e := range s.postings {
			if name := s.what(e); s.adjusts(e) && e.Pool == p.Pool {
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
	i := slices.IndexFunc(s.advice, func(a figures.Advice) bool { return a.Saves && a.Kind != scattered })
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
