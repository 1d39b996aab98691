package reports

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"corehours/internal/money"
	"corehours/internal/wholefile"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/reports/internal/statement"
)

// WriteFocus writes every cost as CSV by the FinOps FOCUS specification 1.2, and returns the path and the number of rows.
func WriteFocus(ctx context.Context, snap *store.Snapshot, centre, dir string) (path string, rows int, err error) {
	costs, err := figures.AllCosts(ctx, snap.DB)
	if err != nil {
		return "", 0, err
	}
	if len(costs) == 0 {
		return "", 0, errors.New("no use has cost money yet; set currency in the site file, and give a [[pool]] a price")
	}
	var table [][]string
	for _, c := range costs {
		row := focusRow(c, words.Inert(cmp.Or(centre, "Computing centre")))
		names := slices.Sorted(maps.Keys(row))
		if len(table) == 0 {
			table = append(table, slices.Clone(names))
		}
		for i, name := range names {
			names[i] = row[name]
		}
		table = append(table, names)
	}
	var file bytes.Buffer
	if err := errors.Join(csv.NewWriter(&file).WriteAll(table), wholefile.MakeFolder(dir)); err != nil {
		return "", 0, err
	}
	path = filepath.Join(dir, "focus.csv")
	return path, len(costs), wholefile.WriteBytes(path, wholefile.Private(path), file.Bytes())
}

// focusRow leaves the price to a column of its own: FOCUS wants its unit prices to multiply out exactly, and a cost is whole coins.
func focusRow(c figures.PostedCost, centre string) map[string]string {
	class, category := "", "Other"
	if c.Posted != c.Quarter {
		class = "Correction"
	}
	if c.ForJobs {
		category = "Compute"
	}
	cost := c.Money().Plain()
	quantity := strconv.FormatFloat(c.OwnUnits(), 'f', 6, 64)
	group, pool, unit := words.Inert(statement.GroupName(c.Group)), words.Inert(string(c.Pool)), words.Inert(focusUnit(c.Unit))
	return map[string]string{
		"BilledCost":         cost,
		"BillingAccountId":   group,
		"BillingAccountName": group,
		"BillingCurrency":    c.Code,
		"BillingPeriodEnd":   c.Billing[1],
		"BillingPeriodStart": c.Billing[0],
		"ChargeCategory":     "Usage",
		"ChargeClass":        class,
		"ChargeDescription":  fmt.Sprintf("Use of the %s pool in %s, less refunds", c.Pool, c.Quarter),
		"ChargeFrequency":    "Usage-Based",
		"ChargePeriodEnd":    c.OfUse[1],
		"ChargePeriodStart":  c.OfUse[0],
		"ConsumedQuantity":   quantity,
		"ConsumedUnit":       unit,
		"ContractedCost":     cost,
		"EffectiveCost":      cost,
		"InvoiceIssuerName":  centre,
		"ListCost":           cost,
		"PricingQuantity":    quantity,
		"PricingUnit":        unit,
		"ProviderName":       centre,
		"PublisherName":      centre,
		"ServiceCategory":    category,
		"ServiceName":        pool,
		"Tags":               c.Labels,
		"x_CostCentre":       words.Inert(c.CostCentre),
		"x_UnitPrice":        strconv.FormatFloat(float64(c.Micros)/money.Million, 'f', -1, 64),
	}
}

// focusUnit writes core-hours as Core-Hours.
func focusUnit(unit string) string {
	parts := strings.Split(unit, "-")
	for i, part := range parts {
		first, size := utf8.DecodeRuneInString(part)
		if size > 0 {
			parts[i] = string(unicode.ToUpper(first)) + part[size:]
		}
	}
	return strings.Join(parts, "-")
}
