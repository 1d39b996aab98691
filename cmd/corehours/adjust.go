package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger/figures"
)

// adjustment is what a grant and a transfer have in common.
type adjustment struct {
	groups  []string
	quarter calendar.Quarter
	pool    event.Pool
	amount  event.Amount
}

func grantCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant GROUP HOURS",
		Short: "Add hours to a group's allocation",
		Example: `  corehours grant smith 5000 --quarter 2026Q1 --reason "director's reserve"
  corehours grant smith 500 --take-back --quarter 2026Q1 --reason "4500 was meant"`,
		Args: cobra.ExactArgs(2),
	}
	takeBack := cmd.Flags().Bool("take-back", false, "take back hours that were granted before")
	return a.adjusting(cmd, func(s *books.Session, adj adjustment) error {
		if *takeBack {
			adj.amount = -adj.amount
		}
		return s.Grant(cmd.Context(), adj.groups[0], adj.quarter, adj.pool, adj.amount)
	})
}

func transferCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "transfer FROM TO HOURS",
		Short:   "Move hours from one group to another",
		Example: `  corehours transfer jones smith 1000 --quarter 2026Q1 --pool general --reason "agreed by both"`,
		Args:    cobra.ExactArgs(3),
	}
	return a.adjusting(cmd, func(s *books.Session, adj adjustment) error {
		return s.Transfer(cmd.Context(), adj.groups[0], adj.groups[1], adj.quarter, adj.pool, adj.amount)
	})
}

// adjusting completes a command whose arguments are groups and then hours.
func (a *app) adjusting(cmd *cobra.Command, post func(*books.Session, adjustment) error) *cobra.Command {
	quarter := quarterFlag(cmd, "the quarter (default: the present one)")
	pool := cmd.Flags().String("pool", string(event.General), "the `POOL`")
	flags := addWriteFlags(cmd)
	cmd.GroupID = groupBooks
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := a.site()
		if err != nil {
			return err
		}
		adj := adjustment{groups: args[:len(args)-1], quarter: cmp.Or(*quarter, s.Policy.Calendar.Quarter(calendar.At(a.now())))}
		var errPool error
		adj.pool, errPool = s.Pool(*pool)
		adj.amount, err = positiveHours(args[len(args)-1])
		if err = errors.Join(err, errPool, flags.needReason()); err != nil {
			return usageError(err)
		}
		var after []figures.Balance
		_, err = a.update(cmd, s, flags, func(session *books.Session) error {
			for i := range adj.groups {
				if adj.groups[i], err = figures.FindGroup(cmd.Context(), session.DB, adj.groups[i], groupNames(s)...); err != nil {
					return err
				}
			}
			if err := post(session, adj); err != nil {
				return err
			}
			if _, err = session.Settle(cmd.Context()); err == nil {
				after, err = figures.Balances(cmd.Context(), session.DB)
			}
			return err
		})
		if err == nil && !flags.dryRun {
			a.showAdjusted(adj, after, s.Policy.Unit(adj.pool))
		}
		return err
	}
	return cmd
}

func groupNames(s *site.Site) []string {
	names := make([]string, len(s.Policy.Groups))
	for i, g := range s.Policy.Groups {
		names[i] = g.Name
	}
	return names
}

func (a *app) showAdjusted(adj adjustment, balances []figures.Balance, unit string) {
	for _, group := range adj.groups {
		var left event.Amount
		for _, b := range balances {
			if b.Quarter == adj.quarter && b.Group == group && b.Pool == adj.pool {
				left = b.Left()
			}
		}
		fmt.Fprintln(a.stdout, output.Text(fmt.Sprintf("%s now has a balance of %s %s in its %s pool for %s.", group, words.Short(left.Hours()), unit, adj.pool, adj.quarter)))
	}
}

func positiveHours(text string) (event.Amount, error) {
	amount, err := site.ParseHours(text)
	if err == nil && amount == 0 {
		err = fmt.Errorf("%s hours would change nothing; give more than 0", text)
	}
	return amount, err
}

func (f *writeFlags) needReason() error {
	if strings.TrimSpace(f.reason) == "" {
		return errors.New(`the books keep a reason for this; add --reason "TEXT"`)
	}
	return nil
}
