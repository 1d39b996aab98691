package nightly

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	"corehours/ledger/records"
	"corehours/pricing"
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
	runs, err := figures.FindRuns(t.Context(), c.snapshot(t).DB, id)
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
	c.before = nil
	c.passAt(t, "2026-10-21")
	c.wantCovered(t, "2026-01-01", "2026-10-21")
	if closed := c.passAt(t, "2026-10-22"); closed != "[2026Q3]" || !c.has(t, "1") || !c.has(t, "2") {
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
	if closed := c.passAt(t, "2026-10-02", "2026-10-20"); closed != "[]" || !c.has(t, "1") {
		t.Errorf("closed %s, or the job is missing", closed)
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

	// Where downtime is credited, a window without its node events is asked for again. Its jobs are loaded.
	c.site.Policy.Pools = append(c.site.Policy.Pools, pricing.Pool{Name: event.Owner, Span: calendar.Always, CreditDowntime: true})
	c.now = c.at("2026-04-05")
	c.add(2, "chem", c.at("2026-04-04"), time.Hour)
	spoil("event", errors.New("exit status 1"))
	_, err = c.job().Run(t.Context())
	wantFailure(t, err, "sacctmgr failed")
	if c.wantCovered(t, "2026-01-01", "2026-04-02"); !c.has(t, "1") || !c.has(t, "2") {
		t.Errorf("job 1 is there: %v; job 2: %v", c.has(t, "1"), c.has(t, "2"))
	}
}

func TestAWarningIsPrintedOnce(t *testing.T) {
	t.Parallel()
	c := newCentre(t, plainSite)
	c.add(1, "", c.at("2026-01-01"), 100*time.Hour)
	c.passAt(t, "2026-01-02", "2026-01-03")
	passes, err := records.Passes(t.Context(), c.snapshot(t).DB)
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

// passAt makes a pass that has to succeed, and returns the quarters that are closed after it.
func (c *centre) passAt(t *testing.T, times ...string) string {
	t.Helper()
	for _, at := range times {
		c.now = c.at(at)
		_, err := c.job().Run(t.Context())
		must(t, err)
	}
	closed, err := c.snapshot(t).ClosedQuarters(t.Context())
	must(t, err)
	return fmt.Sprint(closed)
}

const closingSite = "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\n[nightly]\nwindow_days = 100\nclose = true\n"

func TestClosingWaitsForTheBacklogOfAnOutage(t *testing.T) {
	t.Parallel()
	c := newCentre(t, closingSite)
	c.add(1, "chem", c.at("2026-02-01"), time.Hour)
	c.add(2, "chem", c.at("2026-03-29"), time.Hour).arrives = calendar.At(c.at("2026-04-08T04:00"))
	c.passAt(t, "2026-03-28")
	c.now, c.before = c.at("2026-04-07"), func([]string, io.Writer) error { return errors.New("exit status 1") }
	_, err := c.job().Run(t.Context())
	wantFailure(t, err, "cluster lab")
	c.before = nil
	if closed := c.passAt(t, "2026-04-08T03:00", "2026-04-08T03:05"); closed != "[]" {
		t.Errorf("closed %s while the backlog was out", closed)
	}
	if closed := c.passAt(t, "2026-04-09T03:00"); closed != "[2026Q1]" || !c.has(t, "2") {
		t.Errorf("closed %s, or the late job is missing", closed)
	}
}

func TestAQuarterLoadedByHandIsCollectedAndClosed(t *testing.T) {
	t.Parallel()
	c := newCentre(t, closingSite)
	c.add(1, "chem", c.at("2026-01-02"), time.Hour)
	c.now = c.at("2026-04-03")
	var jobs bytes.Buffer
	c.export(&jobs, func(record) bool { return true })
	c.ingest(t, c.now, jobs.String())
	c.add(2, "chem", c.at("2026-02-02"), time.Hour)
	if closed := c.passAt(t, "2026-04-03T03:00", "2026-04-09"); closed != "[2026Q1]" || !c.has(t, "2") {
		t.Errorf("closed %s, or a job is missing", closed)
	}
}

func TestWhatWasLeftToStaffStaysSo(t *testing.T) {
	t.Parallel()
	c := newCentre(t, closingSite)
	c.add(1, "chem", c.at("2026-01-02"), time.Hour)
	c.now = c.at("2026-04-10")
	job := c.job()
	job.Since = calendar.At(c.at("2026-01-01"))
	_, err := job.Run(t.Context())
	must(t, err)
	c.site.Nightly.GraceDays = 14
	if closed := c.passAt(t, "2026-05-01"); closed != "[]" {
		t.Errorf("closed %s", closed)
	}
}

func TestQuartersClosedTogetherAreAllMailed(t *testing.T) {
	t.Parallel()
	box, port := newPostbox(t)
	c := newCentre(t, fmt.Sprintf(yearSite, port)+"[[pool]]\nname = 'general'\ncarry_over = true\n"+
		"[[group]]\nname = 'chem'\naward = [{ quarter = '2025Q4', core_hours = 1000 }]\n")
	c.add(1, "bio", c.at("2025-12-31T23:00"), 2*time.Hour) // makes no quarter, and so no carry-over to wait for
	c.add(2, "bio", c.at("2026-05-01"), time.Hour)
	c.passAt(t, "2026-02-10")
	c.site.Mail.CAFile, c.now = "gone.pem", c.at("2026-07-09")
	_, err := c.job().Run(t.Context())
	wantFailure(t, err, "ca_file")
	c.site.Mail.CAFile = ""
	c.passAt(t, "2026-07-10")
	if want := map[string]int{"pi@bio.example 2026Q1": 1, "pi@bio.example 2026Q2": 1}; !maps.Equal(box.got, want) {
		t.Errorf("mail: %v", box.got)
	}
}

func TestAnInboxTakesNeitherOldNewsNorAnotherClusters(t *testing.T) {
	t.Parallel()
	c := newCentre(t, "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\ninbox = 'in'\n[[cluster]]\nname = 'other'\ncollect = false\n")
	inbox := c.job().Site.Clusters[0].Inbox
	must(t, os.Mkdir(inbox, 0o700))
	put := func(name, cluster string) {
		must(t, os.WriteFile(filepath.Join(inbox, name), []byte("Cluster|JobID|Account|State|Submit|Start|End|NodeList|AllocTRES\n"+
			cluster+"|1|chem|COMPLETED|2026-02-01T00:00:00|2026-02-01T00:00:00|2026-02-01T08:00:00|n1|cpu=2\n"), 0o600))
	}
	put("first.txt", "lab")
	c.passAt(t, "2026-02-02")
	put("same.txt", "lab")
	put("stray.txt", "other")
	c.now = c.at("2026-03-02")
	_, err := c.job().Run(t.Context())
	wantFailure(t, err, "nothing new has come")
	if wantFailure(t, err, "is from cluster other"); !c.has(t, "1") {
		t.Error("the job is missing, or there twice")
	}
}
