package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/money"
	"corehours/internal/words"
	"corehours/ledger/figures"
	wb "corehours/reports/internal/workbook"
)

// Cost writes the sum of some costs. It is empty for none.
func Cost(costs []figures.Cost) string {
	var parts []string
	for _, sum := range sumCosts(costs) {
		parts = append(parts, sum.Money().String())
	}
	return words.List(parts)
}

// sumCosts sums by currency. There are several only if the site changed it, and a correction reaches back.
func sumCosts(costs []figures.Cost) []figures.Cost {
	return sumCostsBy(costs, func(c figures.Cost) string { return "" })
}

// sumCostsBy sums the costs that have one key and one currency. Each sum is otherwise its first cost.
func sumCostsBy(costs []figures.Cost, key func(figures.Cost) string) (sums []figures.Cost) {
	for _, c := range costs {
		if i := slices.IndexFunc(sums, func(sum figures.Cost) bool { return sum.Currency == c.Currency && key(sum) == key(c) }); i >= 0 {
			sums[i].Coins, sums[i].Units = sums[i].Coins+c.Coins, sums[i].Units+c.Units
		} else {
			sums = append(sums, c)
		}
	}
	return sums
}

// costSentence tells the cost, and how much of it is for earlier quarters. It is empty for none.
func (s *Statement) costSentence() string {
	sums := sumCosts(s.costs)
	if len(sums) != 1 {
		if len(sums) == 0 {
			return ""
		}
		return "The cost is " + Cost(s.costs) + "."
	}
	sum := sums[0]
	amount := func(coins money.Coins) string {
		return money.Sum{Coins: max(coins, -coins), Currency: sum.Currency}.String()
	}
	text := "The cost is " + amount(sum.Coins)
	if sum.Coins < 0 {
		text = "You are credited " + amount(sum.Coins)
	}
	var earlier money.Coins
	var quarters []string
	for _, c := range s.costs {
		if c.Quarter != s.Quarter {
			earlier, quarters = earlier+c.Coins, append(quarters, c.Quarter.String())
		}
	}
	switch of := words.List(slices.Compact(slices.Sorted(slices.Values(quarters)))); {
	case earlier == 0:
		return text + "."
	case earlier == sum.Coins:
		return fmt.Sprintf("%s, as a correction to %s.", text, of)
	case earlier < 0:
		return fmt.Sprintf("%s, after a credit of %s for %s.", text, amount(earlier), of)
	default:
		return fmt.Sprintf("%s, with %s added for %s.", text, amount(earlier), of)
	}
}

// costNote says which use is billed, since a reader may take an allocation to cover it.
func (s *Statement) costNote() string {
	var billed, beyond, free []string
	for _, p := range s.Pools {
		switch {
		case p.Used <= 0:
		case !p.priced():
			free = append(free, string(p.Pool))
		case p.price.Overage:
			beyond = append(beyond, string(p.Pool))
		default:
			billed = append(billed, string(p.Pool))
		}
	}
	var sentences []string
	if len(billed) > 0 {
		sentences = append(sentences, fmt.Sprintf("All use in %s is billed, whether or not an allocation covers it.", inPools(billed)))
	}
	if len(beyond) > 0 {
		sentences = append(sentences, fmt.Sprintf("In %s, only use that no allocation covers is billed.", inPools(beyond)))
	}
	if len(free) > 0 && len(sentences) > 0 {
		sentences = append(sentences, fmt.Sprintf("Use in %s costs no money.", inPools(free)))
	}
	return strings.Join(sentences, " ")
}

func inPools(names []string) string {
	if len(names) == 1 {
		return "the " + names[0] + " pool"
	}
	return "the " + words.List(names) + " pools"
}

// costTable gives what is billed, and under the total who pays it.
func (s *Statement) costTable(page *wb.Sheet) {
	page.Heading("Cost")
	page.Head("Pool", "", "Used in", "Use less refunds", "Unit", "Price of one", "Cost")
	money := func(c figures.Cost) wb.Cell {
		return wb.Number(c.Money().Float()).As(wb.Decimals(int(c.Decimals)) + currency(c))
	}
	first := page.Next()
	lines := sumCostsBy(s.costs, func(c figures.Cost) string { return fmt.Sprint(c.Quarter, c.Pool, c.Micros) })
	for _, c := range lines {
		page.WideRow(2, wb.Text(Label(c.Pool)), wb.Cell{}, wb.Text(c.Quarter.String()).Right(), wb.Number(c.Units).As(wb.Hundredths), wb.Text(c.Unit).Right(),
			wb.Parts(c.Micros, 1e6).As("#,##0.00####"+currency(c)), money(c))
	}
	if sums := sumCosts(s.costs); len(sums) == 1 && len(lines) > 1 {
		page.Total([]wb.Cell{0: wb.Text("Total"), 6: money(sums[0]).From(fmt.Sprintf("SUM(G%d:G%d)", first, page.Next()-1))}...)
	}
	if !slices.ContainsFunc(s.costs, func(c figures.Cost) bool { return c.CostCentre != "" }) {
		return
	}
	for _, c := range sumCostsBy(s.costs, func(c figures.Cost) string { return c.CostCentre }) {
		payer := "Paid by " + cmp.Or(c.CostCentre, s.Name())
		// A share that changed between the quarters billed is left unsaid.
		alike := slices.DeleteFunc(slices.Clone(s.costs), func(o figures.Cost) bool { return o.CostCentre != c.CostCentre || o.Percent != c.Percent })
		if len(alike) == len(lines) && c.Percent != 100 {
			payer += fmt.Sprintf(" (%s%%)", words.Exact(c.Percent, 4))
		}
		page.WideRow(6, []wb.Cell{0: wb.Text(payer), 6: money(c)}...)
	}
}

func currency(c figures.Cost) wb.Format { return wb.Format(`" ` + c.Code + `"`) }
