package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"path/filepath"

	"github.com/spf13/cobra"

	"corehours/internal/app/deliver"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/records"
	"corehours/reports"
)

func sendCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "send [GROUP...]",
		GroupID: groupAsk,
		Short:   "Mail each group its statement, and low-balance notices",
		Long: `Mails the statements of the last closed quarter, and the low-balance notices that are due, through the
server in the site file's [mail]. Each delivery is recorded, so a rerun sends only what is missing.
With --quarter it mails only that quarter's statements, as drafts if it is open.
If some message fails, the others still go. It then exits with 4, or with 1 if none went.`,
		Example: `  corehours send --quarter 2026Q1 --dry-run
  corehours send --to me@example.org smith
  corehours send`,
	}
	mailer, order := deliver.Mailer{Now: a.now, Warn: a.warn}, reports.Order{}
	quarter := quarterFlag(cmd, "the quarter (default: the last that is closed)")
	dryRun := cmd.Flags().Bool("dry-run", false, "write the messages as .eml files; send and record nothing")
	cmd.Flags().StringVar(&mailer.Folder, "out", "", "the `DIR` for --dry-run (default: outbox beside the site file)")
	cmd.Flags().StringVar(&mailer.To, "to", "", "send everything to this `ADDRESS` as a trial, and record nothing")
	cmd.Flags().BoolVar(&order.Again, "again", false, "send statements also to those who have had them")
	cmd.Flags().BoolVar(&order.Invoices, "invoices", false, "send the invoices that were issued, and nothing else")
	arrived := cmd.Flags().Bool("arrived", false, "record the messages that are unsure as sent")
	resend := cmd.Flags().Bool("resend", false, "send the messages that are unsure once more")
	for _, other := range []string{"resend", "again", "dry-run", "to"} {
		cmd.MarkFlagsMutuallyExclusive("arrived", other)
	}
	addWaitFlag(cmd, &mailer.Wait)
	markOutputs(cmd, "out")
	cmd.RunE = func(cmd *cobra.Command, groups []string) (err error) {
		if _, err := mail.ParseAddress(mailer.To); err != nil && cmd.Flags().Changed("to") {
			return usageError(fmt.Errorf("--to: %q is not one address, such as me@example.org", mailer.To))
		} else if cmd.Flags().Changed("out") && !*dryRun {
			return usageError(errors.New("--out is the folder for --dry-run; give both, or neither"))
		}
		if mailer.Site, err = a.site(); err != nil {
			return err
		}
		if *arrived {
			mailer.Unsure = records.MailSent
		} else if *resend {
			mailer.Unsure = records.MailDue
		}
		if *dryRun {
			mailer.Folder = cmp.Or(mailer.Folder, filepath.Join(mailer.Site.Dir, "outbox"))
		}
		if order.Groups = groups; *quarter != 0 {
			order.Quarters, order.NoNotices = append(order.Quarters, *quarter), true
		}
		if order.Invoices {
			order.NoStatements, order.NoNotices = true, true
		}
		sent, err := mailer.Send(cmd.Context(), order)
		if len(sent) > 0 || err == nil {
			a.showSent(sent, *dryRun, *quarter != 0 || order.Invoices)
		}
		if err != nil && len(sent) > 0 && !*dryRun {
			return statusError{exitLate, err}
		}
		return err
	}
	return cmd
}

func (a *app) showSent(sent []records.Delivery, dryRun, quarterNamed bool) {
	for _, d := range sent {
		if dryRun {
			fmt.Fprintln(a.stdout, "Wrote", output.Text(d.Detail))
		} else {
			fmt.Fprintln(a.stdout, output.Text(d.String()))
		}
	}
	switch {
	case len(sent) == 0 && quarterNamed:
		fmt.Fprintln(a.stdout, "Nothing is due to a group with an email. --again repeats what has gone.")
	case len(sent) == 0:
		fmt.Fprintln(a.stdout, "Nothing is due. Statements fall due when a quarter is closed; --quarter sends drafts of an open one, and --again repeats those that have gone.")
	case dryRun:
		fmt.Fprintf(a.stdout, "Dry run: %s written, and none sent.\n", words.Count(len(sent), "message"))
	default:
		fmt.Fprintf(a.stdout, "Sent %s.\n", words.Count(len(sent), "message"))
	}
}
