package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"corehours/internal/app/clerk"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
)

func grantCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "grant GROUP HOURS",
		Short: "Add hours to a group's allocation",
		Example: `  corehours grant smith 5000 --quarter 2026Q1 --reason "director's reserve"
  corehours grant smith 500 --take-back --quarter 2026Q1 --reason "4500 was meant"`,
		Args: cobra.ExactArgs(2),
	}
	takeBack := cmd.Flags().Bool("take-back", false, "take back hours that were granted before")
	return a.adjusting(cmd, func(c clerk.Clerk, ctx context.Context, adj clerk.Adjustment) error {
		if *takeBack {
			adj.Amount = -adj.Amount
		}
		return c.Grant(ctx, adj)
	})
}

func transferCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "transfer FROM TO HOURS",
		Short:   "Move hours from one group to another",
		Example: `  corehours transfer jones smith 1000 --quarter 2026Q1 --pool general --reason "agreed by both"`,
		Args:    cobra.ExactArgs(3),
	}
	return a.adjusting(cmd, clerk.Clerk.Transfer)
}

// adjusting completes a command whose arguments are groups and then hours.
func (a *app) adjusting(cmd *cobra.Command, post func(clerk.Clerk, context.Context, clerk.Adjustment) error) *cobra.Command {
	quarter := quarterFlag(cmd, "the quarter (default: the present one)")
	pool := cmd.Flags().String("pool", string(event.General), "the `POOL`")
	return a.byHand(cmd, func(ctx context.Context, c clerk.Clerk, args []string) (err error) {
		present := c.Site.Policy.Calendar.Quarter(calendar.At(a.now()))
		adj := clerk.Adjustment{Groups: args[:len(args)-1], Quarter: cmp.Or(*quarter, present)}
		if adj.Amount, err = positiveHours(args[len(args)-1]); err != nil {
			return usageError(err)
		}
		if adj.Pool, err = c.Site.Pool(*pool); err != nil {
			return usageError(err)
		}
		return post(c, ctx, adj)
	})
}

func positiveHours(text string) (event.Amount, error) {
	amount, err := site.ParseHours(text)
	if err == nil && amount == 0 {
		err = fmt.Errorf("%s hours would change nothing; give more than 0", text)
	}
	return amount, err
}
