package deliver

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/money"
	"corehours/internal/wholefile"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/pricing"
	"corehours/reports/year"
)

// WriteYear writes the director's workbook for the quarters whose names begin with a year, and returns its path.
func WriteYear(ctx context.Context, snap *store.Snapshot, sitePath string, number int, by, dir string) (string, error) {
	s, err := books.Posted(ctx, snap.DB, sitePath)
	if err != nil {
		return "", err
	}
	last, err := figures.LastRecord(ctx, snap.DB)
	if err != nil {
		return "", err
	}
	report := year.Report{Centre: s.Name, Name: s.Year(number), Before: s.Year(number - 1), By: by, Date: last.In(snap.Calendar.Zone)}
	cut := calendar.Forever
	if strings.HasPrefix(snap.Calendar.Quarter(last).String(), strconv.Itoa(number)) {
		cut = calendar.At(report.Date.AddDate(-1, 0, 0))
		report.UnderWay = true
	}
	if report.Year, err = figures.OfYear(ctx, snap.DB, number, cut); err != nil {
		return "", err
	}
	if report.YearlyCosts, err = yearlyCosts(&s.Policy, number); err != nil {
		return "", err
	}
	dir = cmp.Or(dir, filepath.Join(s.Dir, "statements"))
	if err := wholefile.MakeFolder(dir); err != nil {
		return "", err
	}
	path := filepath.Join(dir, fmt.Sprintf("year-%d.xlsx", number))
	return path, report.Save(path)
}

// yearlyCosts are those in force on the year's first day, or else the first that begin in it.
func yearlyCosts(policy *pricing.Policy, number int) (all []year.YearlyCost, err error) {
	first, err := calendar.ParseQuarter(fmt.Sprintf("%dQ1", number))
	if err != nil {
		return nil, err
	}
	span := calendar.Span{From: policy.Calendar.Span(first).From, Until: policy.Calendar.Span(first + 3).Until}
	byStart := func(a, b pricing.Pool) int { return cmp.Compare(a.Span.From, b.Span.From) }
	for _, pool := range slices.SortedStableFunc(slices.Values(policy.Pools), byStart) {
		listed := slices.ContainsFunc(all, func(c year.YearlyCost) bool { return c.Pool == pool.Name })
		if pool.YearlyCost > 0 && pool.Span.Clip(span).Length() > 0 && !listed {
			coins := money.Rate{Currency: policy.Currency, Micros: pool.YearlyCost}.Times(1, 1)
			all = append(all, year.YearlyCost{Pool: pool.Name, Unit: policy.Unit(pool.Name), Cost: money.Sum{Coins: coins, Currency: policy.Currency}})
		}
	}
	return all, nil
}
