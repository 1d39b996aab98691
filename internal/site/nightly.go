package site

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/google/shlex"
)

// Nightly says what the nightly job does.
type Nightly struct {
	Schedule Schedule // of the daemon

	WindowDays int           // the longest time that one call of sacct asks about
	Timeout    time.Duration // for one call of a Slurm command
	KeepDays   int           // how long raw exports are kept
	StaleDays  int           // how old a cluster's records may get before staff are called

	GraceDays                   int // from a quarter's end to its closing
	Close                       bool
	SendStatements, SendNotices bool
	Invoice, SendInvoices       bool // for each quarter that is closed

	Backups     string // the folder for them
	BackupDays  int    // from one backup to the next
	KeepBackups int    // generations

	Statements     string // the folder for workbooks
	PrometheusFile string // may be empty
}

// Collection says how a cluster's records are fetched: from Slurm, unless it has an inbox or is left out.
type Collection struct {
	ChargeIdle    bool   // collect reservations, and charge their idle time
	SlurmName     string // where it is not the site's name for the cluster
	Inbox         string
	JobLog        string // of jobcomp/filetxt, for a cluster without slurmdbd
	Spool         string // where the prolog script saves jobs' details
	CommandPrefix []string
	Uncollected   bool // retired, or loaded with ingest only
}

type nightlySection struct {
	Schedule       scalar `toml:"schedule"`
	WindowDays     scalar `toml:"window_days"`
	Timeout        scalar `toml:"timeout"`
	KeepDays       scalar `toml:"keep_days"`
	StaleDays      scalar `toml:"stale_days"`
	GraceDays      scalar `toml:"grace_days"`
	Close          scalar `toml:"close"`
	SendStatements scalar `toml:"send_statements"`
	SendNotices    scalar `toml:"send_notices"`
	Invoice        scalar `toml:"invoice"`
	SendInvoices   scalar `toml:"send_invoices"`
	Statements     scalar `toml:"statements"`
	PrometheusFile scalar `toml:"prometheus_file"`
	Backups        scalar `toml:"backups"`
	BackupDays     scalar `toml:"backup_days"`
	KeepBackups    scalar `toml:"keep_backups"`
}

type collectionKeys struct {
	SlurmName     scalar `toml:"slurm_name"`
	Inbox         scalar `toml:"inbox"`
	JobLog        scalar `toml:"job_log"`
	Spool         scalar `toml:"spool"`
	CommandPrefix list   `toml:"command_prefix"`
	Collect       scalar `toml:"collect"`
	ChargeIdle    scalar `toml:"charge_idle_reservations"`
}

func (c *checker) nightly(at place, keys nightlySection) Nightly {
	return Nightly{
		Schedule:       parsed(c, at.key("schedule"), cmp.Or(keys.Schedule, scalar{"30 2 * * *"}), ParseSchedule),
		WindowDays:     c.count(at.key("window_days"), cmp.Or(keys.WindowDays, scalar{"7"}), 1, 366),
		Timeout:        parsed(c, at.key("timeout"), cmp.Or(keys.Timeout, scalar{"30m"}), parseTimeout),
		KeepDays:       c.count(at.key("keep_days"), cmp.Or(keys.KeepDays, scalar{"400"}), 0, 36500),
		StaleDays:      c.count(at.key("stale_days"), cmp.Or(keys.StaleDays, scalar{"2"}), 1, 366),
		GraceDays:      c.count(at.key("grace_days"), cmp.Or(keys.GraceDays, scalar{"7"}), 0, 80),
		Close:          c.flag(at.key("close"), keys.Close),
		SendStatements: c.sending(at.key("send_statements"), keys.SendStatements),
		SendNotices:    c.sending(at.key("send_notices"), keys.SendNotices),
		Invoice:        c.flag(at.key("invoice"), keys.Invoice),
		SendInvoices:   c.sending(at.key("send_invoices"), keys.SendInvoices),
		Statements:     c.path(cmp.Or(keys.Statements, scalar{"statements"})),
		PrometheusFile: c.path(keys.PrometheusFile),
		Backups:        c.path(cmp.Or(keys.Backups, scalar{"books/backups"})),
		BackupDays:     c.count(at.key("backup_days"), cmp.Or(keys.BackupDays, scalar{"7"}), 1, 366),
		KeepBackups:    c.count(at.key("keep_backups"), cmp.Or(keys.KeepBackups, scalar{"6"}), 0, 1000),
	}
}

func (c *checker) sending(at place, s scalar) bool {
	on := c.flag(at, s)
	if on && c.lines["mail"] == 0 && c.lines["mail/host"] == 0 {
		c.fail(at, errors.New("nothing can be sent without a mail server; add a [mail] table with host and from"))
	}
	return on
}

func parseTimeout(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf(`%q is not a length of time such as "90s", "30m" or "2h"`, text)
	}
	return d, nil
}

func (c *checker) collection(at place, keys collectionKeys) Collection {
	how := Collection{SlurmName: keys.SlurmName.text, Inbox: c.path(keys.Inbox), Uncollected: keys.Collect.text != "" && !c.flag(at.key("collect"), keys.Collect)}
	how.JobLog, how.Spool = c.path(keys.JobLog), c.path(keys.Spool)
	how.ChargeIdle = c.flag(at.key("charge_idle_reservations"), keys.ChargeIdle)
	if how.ChargeIdle && how.JobLog+how.Inbox != "" {
		c.fail(at.key("charge_idle_reservations"), errors.New("reservations are known only where the nightly job asks Slurm, not from an inbox or a job_log"))
	}
	if how.JobLog != "" && how.Inbox != "" {
		c.fail(at.key("job_log"), errors.New("a cluster's jobs come from its inbox or from its job_log; keep one"))
	}
	if len(keys.CommandPrefix) == 1 {
		how.CommandPrefix = parsed(c, at.key("command_prefix"), keys.CommandPrefix[0], shlex.Split)
	} else {
		for _, word := range keys.CommandPrefix {
			how.CommandPrefix = append(how.CommandPrefix, word.text)
		}
	}
	if how.Inbox != "" && len(how.CommandPrefix) > 0 {
		c.fail(at.key("command_prefix"), errors.New("a cluster with an inbox is not asked through commands; keep either inbox or command_prefix"))
	}
	if how.Inbox != "" && how.Inbox == c.path(scalar{"."}) {
		c.fail(at.key("inbox"), errors.New(`every file in an inbox is loaded, so it cannot be the site's own folder; use one such as "inbox"`))
	}
	return how
}
