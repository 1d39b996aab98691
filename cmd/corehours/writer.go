package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/app/clerk"
	"corehours/ledger/store"
)

// order is the work of a command that writes.
type order func(ctx context.Context, c clerk.Clerk, args []string) error

// withClerk completes a command that takes the writer's lock. It returns the clerk for further flags to fill in.
func (a *app) withClerk(cmd *cobra.Command, do order) *clerk.Clerk {
	c := &clerk.Clerk{Writer: books.Writer{Warn: a.warn}, Out: a.stdout, Err: a.stderr}
	addWaitFlag(cmd, &c.Wait)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if c.Site, err = a.site(); err != nil {
			return err
		}
		c.Change.Time = a.now()
		c.Change.Command = cmd.Name()
		return do(cmd.Context(), *c, args)
	}
	return c
}

// writing completes a command that changes the books.
func (a *app) writing(cmd *cobra.Command, do order) *cobra.Command {
	c := a.withClerk(cmd, do)
	cmd.Flags().BoolVar(&c.DryRun, "dry-run", false, "show what each group would gain or lose, and change nothing")
	cmd.Flags().StringVar(&c.Change.Reason, "reason", "", "the `TEXT` that the books keep as the reason")
	return cmd
}

// byHand completes a command whose change needs a reason.
func (a *app) byHand(cmd *cobra.Command, do order) *cobra.Command {
	cmd.GroupID = groupBooks
	return a.writing(cmd, func(ctx context.Context, c clerk.Clerk, args []string) error {
		if strings.TrimSpace(c.Change.Reason) == "" {
			return usageError(errors.New(`the books keep a reason for this; add --reason "TEXT"`))
		}
		return do(ctx, c, args)
	})
}

func addWaitFlag(cmd *cobra.Command, wait *time.Duration) {
	cmd.Flags().DurationVar(wait, "wait", 10*time.Minute, "how long to wait for another writer")
}

// snapshot opens the published books. It needs no site file: staff who only read may not have one.
func (a *app) snapshot(ctx context.Context) (*store.Snapshot, error) {
	return store.OpenSnapshot(ctx, filepath.Dir(a.sitePath))
}
