package site

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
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

	Backups     string // the folder for them
	BackupDays  int    // from one backup to the next
	KeepBackups int    // generations

	Statements     string // the folder for workbooks
	PrometheusFile string // may be empty
}

// Collection says how a cluster's records are fetched: from Slurm, unless it has an inbox or is left out.
type Collection struct {
	SlurmName     string // where it is not the site's name for the cluster
	Inbox         string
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
	Statements     scalar `toml:"statements"`
	PrometheusFile scalar `toml:"prometheus_file"`
	Backups        scalar `toml:"backups"`
	BackupDays     scalar `toml:"backup_days"`
	KeepBackups    scalar `toml:"keep_backups"`
}

type collectionKeys struct {
	SlurmName     scalar `toml:"slurm_name"`
	Inbox         scalar `toml:"inbox"`
	CommandPrefix list   `toml:"command_prefix"`
	Collect       scalar `toml:"collect"`
}

func (c *checker) nightly(at place, keys nightlySection) Nightly {
	count := func(key string, s scalar, usual string, least, most int) int {
		return parsed(c, at.key(key), cmp.Or(s, scalar{usual}), func(text string) (int, error) {
			n, err := strconv.Atoi(text)
			if err != nil || n < least || n > most {
				return 0, fmt.Errorf("%s is %q; write a whole number from %d to %d", key, text, least, most)
			}
			return n, nil
		})
	}
	return Nightly{
		Schedule:       parsed(c, at.key("schedule"), cmp.Or(keys.Schedule, scalar{"30 2 * * *"}), ParseSchedule),
		WindowDays:     count("window_days", keys.WindowDays, "7", 1, 366),
		Timeout:        parsed(c, at.key("timeout"), cmp.Or(keys.Timeout, scalar{"30m"}), parseTimeout),
		KeepDays:       count("keep_days", keys.KeepDays, "400", 0, 36500),
		StaleDays:      count("stale_days", keys.StaleDays, "2", 1, 366),
		GraceDays:      count("grace_days", keys.GraceDays, "7", 0, 80),
		Close:          c.flag(at.key("close"), keys.Close),
		SendStatements: c.sending(at.key("send_statements"), keys.SendStatements),
		SendNotices:    c.sending(at.key("send_notices"), keys.SendNotices),
		Statements:     c.path(cmp.Or(keys.Statements, scalar{"statements"})),
		PrometheusFile: c.path(keys.PrometheusFile),
		Backups:        c.path(cmp.Or(keys.Backups, scalar{"books/backups"})),
		BackupDays:     count("backup_days", keys.BackupDays, "7", 1, 366),
		KeepBackups:    count("keep_backups", keys.KeepBackups, "6", 0, 1000),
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
