package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/sheet"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger"
)

// Charge posts use that is no job.
func (c Clerk) Charge(ctx context.Context, use ledger.OtherUse) error {
	a := Adjustment{Groups: []string{use.Group}, Quarter: c.Site.Policy.Calendar.Quarter(use.Time), Pool: use.Pool, Amount: use.Amount}
	outcome, err := c.post(ctx, func(s *books.Session) (_ []string, err error) {
		if use.Group, err = c.findGroup(ctx, s, use.Group); err != nil {
			return nil, err
		}
		if err := c.warnIfUnusual(ctx, s, []string{use.Group}, a); err != nil {
			return nil, err
		}
		news := fmt.Sprintf("Charged %s %s %s in its %s pool for %s.",
			use.Group, words.Short(use.Amount.Hours()), c.Site.Policy.Unit(use.Pool), use.Pool, a.Quarter)
		return []string{news}, s.Charge(ctx, use)
	})
	if !books.Done(err) || c.DryRun {
		return err
	}
	return errors.Join(err, c.showCosts(outcome.Costs))
}

// ChargeFile posts each row of a spreadsheet that was not posted before, or none if one is bad.
// What the rows leave out comes from the defaults.
func (c Clerk) ChargeFile(ctx context.Context, path string, defaults ledger.OtherUse) error {
	table, err := sheet.Open(path, []sheet.Column{
		{Name: "group", Also: []string{"group name"}, Needed: true},
		{Name: "amount", Also: []string{"quantity", "units"}, Needed: true},
		{Name: "pool", Needed: defaults.Pool == ""},
		{Name: "date", Also: []string{"day"}, Needed: defaults.Time == 0},
		{Name: "reason", Also: []string{"description"}, Needed: defaults.Reason == ""},
	})
	if err != nil {
		return err
	}
	c.Change.Reason = cmp.Or(c.Change.Reason, "rows of "+path)
	outcome, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		uses, err := c.readUses(ctx, s, table, defaults)
		if err != nil {
			return nil, err
		}
		posted, err := s.ChargeOnce(ctx, uses)
		if err != nil {
			return nil, err
		}
		twice, err := s.Recharged(ctx)
		if len(twice) > 0 {
			c.Warn(fmt.Sprintf("these were charged before for the same day with another amount, and now both stand: %.300s. "+
				"To correct a file, undo both loads with `corehours undo --batch N`, and load it again", strings.Join(twice, ", ")))
		}
		news := fmt.Sprintf("%s: %s: %d charged, %d charged before.", path, words.Count(len(uses), "row"), posted, int64(len(uses))-posted)
		return []string{news}, err
	})
	if !books.Done(err) || c.DryRun {
		return err
	}
	return errors.Join(err, c.showMoves(outcome))
}

const shownBadRows = 20

func (c Clerk) readUses(ctx context.Context, s *books.Session, table *sheet.Table, defaults ledger.OtherUse) ([]ledger.OtherUse, error) {
	var uses []ledger.OtherUse
	var faults []error
	groups := map[string]string{}
	for _, row := range table.Rows {
		use, err := c.readUse(row, defaults)
		if err == nil && groups[use.Group] == "" {
			if groups[use.Group], err = c.findGroup(ctx, s, use.Group); err != nil {
				err = row.Errorf("%w", err)
			}
		}
		if err != nil {
			faults = append(faults, err)
		}
		if len(faults) == shownBadRows {
			break
		}
		use.Group = groups[use.Group]
		uses = append(uses, use)
	}
	if len(faults) > 0 {
		return nil, fmt.Errorf("%w\nNothing was charged; mend the file and load it again", errors.Join(faults...))
	}
	return uses, nil
}

func (c Clerk) readUse(row sheet.Row, use ledger.OtherUse) (_ ledger.OtherUse, err error) {
	use.Group = row.Text("group")
	use.Reason = cmp.Or(row.Text("reason"), use.Reason)
	if use.Reason == "" {
		return use, row.Errorf("the books keep a reason for each charge; fill it in, or give --reason for all")
	}
	if use.Pool, err = c.Site.Pool(cmp.Or(row.Text("pool"), string(use.Pool))); err != nil {
		return use, row.Errorf("%w", err)
	}
	if row.Text("date") != "" || use.Time == 0 {
		if use.Time, err = row.Time("date", c.Site.Policy.Calendar); err != nil {
			return use, err
		}
	}
	if err := c.CheckDayOfUse(use.Time); err != nil {
		return use, row.Errorf("%w", err)
	}
	use.Amount, err = site.HoursIn(row, "amount")
	return use, err
}

// CheckDayOfUse refuses a date that is more than a year ahead or ten behind, which would open all the quarters between.
func (c Clerk) CheckDayOfUse(t calendar.Time) error {
	if t > calendar.At(c.Change.Time.AddDate(1, 0, 0)) || t < calendar.At(c.Change.Time.AddDate(-10, 0, 0)) {
		return fmt.Errorf("%.10s is years away; check the date", c.clock(t))
	}
	return nil
}
