package nightly

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"corehours/ingest"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/ledger/store"
)

const day = 24 * 60 * 60

func recorded(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "testdata", "accounting", name))
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record is a run's whole life, and when slurmdbd has it.
type record struct {
	event.Run
	arrives, purged calendar.Time // zero for at once, and never
}

// fakeSlurm answers as Slurm would at the time on its clock.
type fakeSlurm struct {
	now     time.Time
	records []record
	listing map[string]string                            // the answers that do not change, by what is shown
	before  func(words []string, stderr io.Writer) error // may spoil a call
}

func newFakeSlurm(t *testing.T) *fakeSlurm {
	return &fakeSlurm{listing: map[string]string{
		"cluster": "Cluster\nlab\n",
		"config":  "SlurmDBD configuration:\nPrivateData = none\n",
		"assoc":   recorded(t, "sacctmgr-assoc-tree.txt"),
		"nodes":   recorded(t, "scontrol-show-nodes-oneline.txt"),
		"event":   "Cluster|NodeName|TimeStart|TimeEnd|State|Reason\n",
	}}
}

// replay adds the runs that Slurm recorded on 30 September, as if that day had begun at another time.
func (f *fakeSlurm) replay(t *testing.T, midnight time.Time) {
	recordedDay := calendar.At(time.Date(2026, 9, 30, 0, 0, 0, 0, time.UTC))
	shift, base := calendar.At(midnight).Sub(recordedDay), len(f.records)*10
	_, err := ingest.Read("sacct", strings.NewReader(recorded(t, "sacct-short-P-X.txt")), ingest.Options{}, func(e event.Event) error {
		run := *e.(*event.Run)
		if id, _ := strconv.Atoi(run.JobIDRaw); run.Started() && run.Submit < recordedDay+day {
			run.JobIDRaw = strconv.Itoa(base + id)
			run.Submit, run.Start, run.End = run.Submit.Add(shift), run.Start.Add(shift), run.End.Add(shift)
			f.records = append(f.records, record{Run: run})
		}
		return nil
	})
	must(t, err)
}

// add adds a job of one core.
func (f *fakeSlurm) add(id int, account string, start time.Time, lasts time.Duration) *record {
	f.records = append(f.records, record{Run: event.Run{
		JobIDRaw: strconv.Itoa(id), User: "alice", Account: account, Partition: "shared", State: event.Completed, NodeList: "kp001",
		Submit: calendar.At(start), Start: calendar.At(start), End: calendar.At(start.Add(lasts)), Allocated: event.Resources{CPUs: 1, MemMiB: 100},
	}})
	return &f.records[len(f.records)-1]
}

func flagOf(words []string, name string) string {
	for _, word := range words {
		if value, ok := strings.CutPrefix(word, name+"="); ok {
			return value
		}
	}
	return ""
}

func (f *fakeSlurm) exec(_ context.Context, words, _ []string, stdout, stderr io.Writer) error {
	if f.before != nil {
		if err := f.before(words, stderr); err != nil {
			return err
		}
	}
	if words[0] != "sacct" {
		_, err := io.WriteString(stdout, f.listing[words[slices.Index(words, "show")+1]])
		return err
	}
	from, err := time.Parse("2006-01-02T15:04:05", flagOf(words, "--starttime"))
	until, errUntil := time.Parse("2006-01-02T15:04:05", flagOf(words, "--endtime"))
	ids := strings.Split(flagOf(words, "--jobs"), ",")
	if ids[0] != "" {
		until, errUntil = f.now, nil
	}
	f.export(stdout, func(r record) bool {
		return r.Submit < calendar.At(until) && r.End >= calendar.At(from) && (ids[0] == "" || slices.Contains(ids, r.JobIDRaw))
	})
	return errors.Join(err, errUntil)
}

func (f *fakeSlurm) export(w io.Writer, wanted func(record) bool) {
	now := calendar.At(f.now)
	fmt.Fprintln(w, "JobID|Cluster|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES")
	for _, r := range f.records {
		if !wanted(r) || r.Submit > now || r.arrives > now || r.purged != 0 && r.purged <= now {
			continue
		}
		fmt.Fprintf(w, "%s|lab|%s|%s|%s|", r.JobIDRaw, r.User, r.Account, r.Partition)
		switch {
		case r.Start > now:
			fmt.Fprintf(w, "PENDING|%d|Unknown|Unknown|0|None assigned|\n", r.Submit)
			continue
		case r.End > now:
			fmt.Fprintf(w, "RUNNING|%d|%d|Unknown|%d", r.Submit, r.Start, now-r.Start)
		default:
			fmt.Fprintf(w, "%s|%d|%d|%d|%d", r.State, r.Submit, r.Start, r.End, r.End.Sub(r.Start)-r.Suspended)
		}
		fmt.Fprintf(w, "|%s|cpu=%d,mem=%dM\n", r.NodeList, r.Allocated.CPUs, r.Allocated.MemMiB)
	}
}

// centre is a site whose nightly job asks a fake Slurm.
type centre struct {
	*fakeSlurm
	site   *site.Site
	warned []string
}

func newCentre(t *testing.T, siteFile string) *centre {
	s, err := site.Parse(filepath.Join(t.TempDir(), site.FileName), []byte(siteFile))
	must(t, err)
	return &centre{fakeSlurm: newFakeSlurm(t), site: s}
}

func (c *centre) job() Job {
	return Job{
		Site: c.site, Now: func() time.Time { return c.now }, Exec: c.exec,
		Warn: func(message string) { c.warned = append(c.warned, message) }, Tell: func(string) {},
	}
}

func (c *centre) at(text string) time.Time {
	at, err := site.ParseTime(text, c.site.Policy.Calendar)
	if err != nil {
		panic(err)
	}
	return at.In(c.site.Policy.Calendar.Zone)
}

func (c *centre) snapshot(t *testing.T) *store.Snapshot {
	t.Helper()
	snap, err := store.OpenSnapshot(t.Context(), c.site.Dir)
	must(t, err)
	t.Cleanup(func() { must(t, snap.Close()) })
	return snap
}
