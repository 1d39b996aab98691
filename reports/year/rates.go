package year

import (
	"corehours/ledger/figures"
	wb "corehours/reports/internal/workbook"
)

// ratesTable sets what each pool recovered against what it cost to provide.
func (r Report) ratesTable(page *wb.Sheet) {
	if len(r.YearlyCosts) == 0 {
		return
	}
	page.Heading("Breaking even, in " + r.YearlyCosts[0].Cost.Code)
	page.Head("Pool", "Yearly cost", "Recovered", "Surplus", "Use billed", "Break-even rate")
	for _, yearly := range r.YearlyCosts {
		var pool figures.PoolYear
		for _, p := range r.Pools {
			if p.Pool == yearly.Pool && p.Recovered.Code == yearly.Cost.Code {
				pool = p
			}
		}
		cost, recovered := yearly.Cost.Float(), pool.Recovered.Float()
		rate := wb.Text("no use billed").Right()
		if pool.Billed > 0 {
			rate = wb.Number(cost / pool.Billed.Hours()).As(wb.Fine).Bold()
		}
		format := wb.Decimals(int(yearly.Cost.Decimals))
		page.Row(wb.Text(string(yearly.Pool)+", "+yearly.Unit), wb.Number(cost).As(format), wb.Number(recovered).As(format),
			wb.Number(recovered-cost).As(format), wb.Hours(pool.Billed).As(wb.Whole), rate)
	}
	page.Paragraph(wb.Text("A surplus below zero is a deficit. The break-even rate is the yearly cost over the use billed. Until the year is over, it sets a whole year's cost against part of its use."))
}
