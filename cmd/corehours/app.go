package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"corehours/internal/app/books"
	"corehours/internal/app/clerk"
	"corehours/internal/output"
	"corehours/internal/site"
)

// app is what every command is given, so that tests can run commands with their own streams and clock.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	now            func() time.Time
	sitePath       string
	signals        signals
}

// The headings of the main help. A command names one as its GroupID.
const (
	groupStart     = "start"
	groupAsk       = "ask"
	groupBooks     = "books"
	groupScheduler = "scheduler"
)

// The exit statuses.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitSetAside   = 3
	exitLate       = 4
	exitClosedPipe = 128 + int(syscall.SIGPIPE)
)

// statusError gives an error another exit status than exitFailed.
type statusError struct {
	status int
	error
}

func (e statusError) Unwrap() error { return e.error }

// usageError marks a mistake in the command line.
func usageError(err error) error { return statusError{exitUsage, err} }

// version is set by the release build.
var version string

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "corehours",
		Short: "Usage accounting and chargeback for Slurm clusters",
		Long: `corehours reads what Slurm recorded, charges each job at max(core fraction, memory fraction)
against quarterly allocations, and writes Excel statements.

Exit status: 0 done, 1 failed and nothing changed, 2 wrong usage, 3 done but rows were set aside,
4 done but a later step failed, which the next command that writes finishes.
nightly does all that it can, exits with 1 if some of it failed, and is always safe to repeat.`,
		Example:       "  corehours demo\n  corehours init --slurm-conf /etc/slurm/slurm.conf\n  corehours ingest jobs.txt && corehours balance",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		root.Version = info.Main.Version
	}
	root.PersistentFlags().StringVar(&a.sitePath, "site", site.FileName, "the site `FILE`; the ledger is kept beside it")
	root.AddGroup(
		&cobra.Group{ID: groupStart, Title: "Set up and load:"},
		&cobra.Group{ID: groupAsk, Title: "Ask and report:"},
		&cobra.Group{ID: groupBooks, Title: "Keep the books:"},
		&cobra.Group{ID: groupScheduler, Title: "Place and schedule:"},
	)
	for _, command := range commands() {
		root.AddCommand(command(a))
	}
	return root
}

// flagConflict finds the flags in what cobra says of those that exclude each other.
var flagConflict = regexp.MustCompile(`\[([^]]*)\] were all set`)

// run runs one command line and returns its exit status.
func (a *app) run(ctx context.Context, args []string) int {
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	// Whatever fails before a command begins is a mistake in the command line.
	status := exitUsage
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), a.checkOutputs(cmd, args))
		if err == nil {
			status = exitFailed
		} else if m := flagConflict.FindStringSubmatch(err.Error()); m != nil {
			err = fmt.Errorf("--%s cannot be given together; leave one out", strings.ReplaceAll(m[1], " ", " and --"))
		}
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	status = statusOf(err, status)
	if status == exitClosedPipe {
		return status
	}
	fmt.Fprintln(a.stderr, "corehours:", output.Lines(err.Error()))
	if status == exitUsage {
		fmt.Fprintf(a.stderr, "Run `%s --help` for usage and an example.\n", cmd.CommandPath())
	}
	return status
}

func statusOf(err error, usual int) int {
	if e, ok := errors.AsType[statusError](err); ok {
		return e.status
	}
	if books.Done(err) {
		return exitLate
	}
	if _, ok := errors.AsType[clerk.SetAsideError](err); ok {
		return exitSetAside
	}
	if e, ok := errors.AsType[*os.PathError](err); ok && e.Path == os.Stdout.Name() && errors.Is(e, syscall.EPIPE) {
		return exitClosedPipe
	}
	return usual
}

func (a *app) site() (*site.Site, error) { return site.Load(a.sitePath) }

// warn tells of something that does not stop the command.
func (a *app) warn(message string) { fmt.Fprintln(a.stderr, "warning:", output.Lines(message)) }
