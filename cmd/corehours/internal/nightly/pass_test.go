package nightly

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"corehours/ledger/calendar"
)

const plainSite = "timezone = \"UTC\"\n[[cluster]]\nname = \"lab\"\n[nightly]\nwindow_days = 30\n"

func wantFailure(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("want a failure that names %q, got %v", cause, err)
	}
}

func (c *centre) wantCovered(t *testing.T, want ...string) {
	t.Helper()
	spans, err := c.snapshot(t).Coverage(t.Context())
	must(t, err)
	var got []string
	for _, s := range spans {
		got = append(got, s.From.In(time.UTC).Format(time.DateOnly), s.Until.In(time.UTC).Format(time.DateOnly))
	}
	if !slices.Equal(got, want) {
		t.Errorf("covered %v, want %v", got, want)
	}
}

func (c *centre) has(t *testing.T, id string) bool {
	runs, err := c.snapshot(t).FindRuns(t.Context(), id)
	must(t, err)
	return len(runs) == 1
}

func TestAStoppedBackfillIsResumedAndItsQuartersAreLeftToStaff(t *testing.T) {
	t.Parallel()
	c := newCentre(t, strings.Replace(plainSite, "30", "100", 1)+"close = true\n")
	c.now = c.at("2026-07-20")
	c.add(1, "chem", c.at("2026-02-01"), time.Hour)
	c.add(2, "chem", c.at("2026-05-01"), time.Hour)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	job := c.job()
	job.Since = calendar.At(c.at("2026-01-01"))
	c.before = func(words []string, _ io.Writer) error {
		if strings.HasPrefix(flagOf(words, "--starttime"), "2026-04") {
			// A second pass finds the first at work.
			_, err := c.job().Run(t.Context())
			wantFailure(t, err, "another pass")
			stop()
		}
		return nil
	}
	_, err := job.Run(ctx)
	wantFailure(t, err, "the pass was stopped")
	c.wantCovered(t, "2026-01-01", "2026-04-11")

	c.add(3, "chem", c.at("2026-08-01"), time.Hour)
	c.before, c.now = nil, c.at("2026-10-21")
	_, err = c.job().Run(t.Context())
	must(t, err)
	c.wantCovered(t, "2026-01-01", "2026-10-21")
	closed, err := c.snapshot(t).ClosedQuarters(t.Context())
	if must(t, err); fmt.Sprint(closed) != "[2026Q3]" || !c.has(t, "1") || !c.has(t, "2") {
		t.Errorf("closed %v, or a job is missing", closed)
	}
}

func TestAJobOverTheEdgeMakesNoQuarterOfAnInbox(t *testing.T) {
	t.Parallel()
	c := newCentre(t, "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\ninbox = 'in'\n[nightly]\nclose = true\nstale_days = 300\n")
	inbox := c.job().Site.Clusters[0].Inbox
	must(t, os.Mkdir(inbox, 0o700))
	must(t, os.WriteFile(filepath.Join(inbox, "jobs.txt"), []byte("JobID|Account|State|Submit|Start|End|NodeList|AllocTRES\n"+
		"1|chem|COMPLETED|2026-09-30T22:00:00|2026-09-30T22:00:00|2026-10-01T08:00:00|n1|cpu=2\n"), 0o600))
	for _, night := range []string{"2026-10-02", "2026-10-20"} {
		c.now = c.at(night)
		_, err := c.job().Run(t.Context())
		must(t, err)
	}
	if closed, err := c.snapshot(t).ClosedQuarters(t.Context()); err != nil || len(closed) > 0 || !c.has(t, "1") {
		t.Errorf("closed %v, %v", closed, err)
	}
}

func TestAFailedCommandLeavesNoGap(t *testing.T) {
	t.Parallel()
	c := newCentre(t, plainSite)
	c.add(1, "chem", c.at("2026-03-30"), time.Hour)
	spoil := func(word string, err error) {
		c.before = func(words []string, stderr io.Writer) error {
			if !slices.Contains(words, word) {
				return nil
			}
			fmt.Fprintln(stderr, words[0]+": error: Socket timed out")
			return err
		}
	}

	// An error on standard error counts, even with exit status 0. The quarter of this first try is still the one to begin with.
	c.now = c.at("2026-03-31")
	spoil("sacct", nil)
	_, err := c.job().Run(t.Context())
	wantFailure(t, err, "sacct reported an error, so its output may lack records: sacct: error: Socket timed out")
	c.wantCovered(t)

	// Jobs are collected while the controller is down.
	c.now = c.at("2026-04-02")
	c.site.Nightly.WindowDays = 100
	spoil("nodes", errors.New("exit status 1"))
	_, err = c.job().Run(t.Context())
	wantFailure(t, err, "cluster lab: scontrol failed")
	c.wantCovered(t, "2026-01-01", "2026-04-02")

	// Without its node events a window's jobs are loaded, but it is asked for again.
	c.now = c.at("2026-04-05")
	c.add(2, "chem", c.at("2026-04-04"), time.Hour)
	spoil("event", errors.New("exit status 1"))
	_, err = c.job().Run(t.Context())
	wantFailure(t, err, "sacctmgr failed")
	if c.wantCovered(t, "2026-01-01", "2026-04-02"); !c.has(t, "1") || !c.has(t, "2") {
		t.Error("a job is missing")
	}
}

func TestAWarningIsPrintedOnce(t *testing.T) {
	t.Parallel()
	c := newCentre(t, plainSite)
	c.add(1, "", c.at("2026-01-01"), 100*time.Hour)
	for _, date := range []string{"2026-01-02", "2026-01-03"} {
		c.now = c.at(date)
		_, err := c.job().Run(t.Context())
		must(t, err)
	}
	passes, err := c.snapshot(t).Passes(t.Context())
	if must(t, err); len(c.warned) != 1 || !strings.Contains(c.warned[0], "no account") || !strings.Contains(passes[1].Warnings, "no account") {
		t.Errorf("printed %q, recorded %+v", c.warned, passes)
	}
}

func TestTheDaemonSurvivesAndNeverOverlaps(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	now, log := time.Date(2026, 1, 1, 0, 10, 0, 0, time.UTC), ""
	var began []string
	Daemon{
		Now: func() time.Time { return now }, Log: func(line string) { log += line },
		Next:  func(t time.Time) time.Time { return t.Truncate(time.Hour).Add(time.Hour) },
		sleep: func(_ context.Context, d time.Duration) { now = now.Add(d) },
		Pass: func(context.Context) error {
			switch began = append(began, now.Format("15:04")); len(began) {
			case 1:
				panic("a bug")
			case 2:
				now = now.Add(150 * time.Minute)
				return errors.New("slurmdbd is down")
			}
			stop()
			return nil
		},
	}.Run(ctx)
	if !slices.Equal(began, []string{"00:10", "01:00", "04:00"}) || !strings.Contains(log, "a bug") || !strings.Contains(log, "slurmdbd is down") {
		t.Errorf("passes at %v; log: %s", began, log)
	}
}
