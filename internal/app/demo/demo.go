// Package demo makes an example site: a cluster, its groups, and a quarter of seeded jobs as the scheduler ran them.
package demo

import (
	"bytes"
	"context"
	"embed"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"corehours/ingest/sacctwrite"
	"corehours/ingest/slurmconf"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/internal/wholefile"
	"corehours/ledger/store"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

//go:embed site
var written embed.FS

// Quarter is the one that the example covers.
const Quarter = "2026Q1"

// The files that stand for what Slurm would export.
const (
	JobsFile    = "sacct.txt"
	OutagesFile = "events.txt"
)

// Example describes what was written.
type Example struct {
	Jobs      int
	MemoryJob string // the id of a job that pays for its memory
}

// Write puts the example in a folder. It overwrites nothing:
// a folder that has other files of the same names, or somebody else's books, is refused.
func Write(ctx context.Context, dir string) (example Example, err error) {
	files := map[string][]byte{}
	for _, name := range []string{site.FileName, "slurm.conf", "topology.conf"} {
		if files[name], err = written.ReadFile("site/" + name); err != nil {
			return example, err
		}
	}
	if _, err := os.Stat(filepath.Join(dir, site.FileName)); err != nil {
		books := []string{store.Files(dir).Ledger, store.Files(dir).Snapshot}
		if i := slices.IndexFunc(books, exists); i >= 0 {
			return example, inTheWay(books[i])
		}
	}
	// The configuration goes first, since the cluster is read from it like any other.
	if err := addFiles(dir, files); err != nil {
		return example, err
	}
	if files, example, err = history(ctx, dir); err != nil {
		return example, err
	}
	return example, addFiles(dir, files)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func inTheWay(path string) error {
	return fmt.Errorf("%s is not as this demo would write it, and may be someone's work; name a new folder, as in `corehours demo DIR`", path)
}

func addFiles(dir string, files map[string][]byte) error {
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch found, err := os.ReadFile(filepath.Join(dir, name)); {
		case errors.Is(err, fs.ErrNotExist):
			missing = append(missing, name)
		case err != nil:
			return err
		case !bytes.Equal(found, files[name]):
			return inTheWay(filepath.Join(dir, name))
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range missing {
		if err := wholefile.WriteBytes(filepath.Join(dir, name), 0o644, files[name]); err != nil {
			return err
		}
	}
	return nil
}

// history schedules the quarter, and returns the workload and the exports that Slurm would give of it.
func history(ctx context.Context, dir string) (files map[string][]byte, example Example, err error) {
	s, err := site.Load(filepath.Join(dir, site.FileName))
	if err != nil {
		return nil, example, err
	}
	quarter, err := calendar.ParseQuarter(Quarter)
	if err != nil {
		return nil, example, err
	}
	span, zone := s.Policy.Calendar.Span(quarter), s.Policy.Calendar.Zone
	simulation := scheduler.Simulation{Policy: scheduler.Slurm}
	var sacct bytes.Buffer
	var jobs []job
	var errs [4]error
	simulation.Cluster, errs[0] = slurmconf.Load(s.Clusters[0].SlurmConf)
	simulation.Outages, errs[1] = outages(span)
	simulation.Events, errs[2] = sacctwrite.NewSink(&sacct, zone)
	jobs, errs[3] = workload(span, zone)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, example, err
	}
	submissions := make([]cluster.Submission, len(jobs))
	for i := range jobs {
		submissions[i] = jobs[i].Submission
	}
	if _, err := simulation.Run(ctx, submissions); err != nil {
		return nil, example, err
	}
	// A quarter closes only when the records reach its end. This job, given up at midnight, shows that they do.
	last, id := jobs[len(jobs)-1], strconv.Itoa(firstID+len(jobs))
	err = simulation.Events(&event.Run{
		Cluster: s.Clusters[0].Name, JobID: id, JobIDRaw: id, User: last.User, Account: last.Account, Name: last.Name,
		State: event.Cancelled, Submit: span.Until - 60, End: span.Until,
	})
	if err != nil {
		return nil, example, err
	}
	example = Example{len(jobs), jobs[slices.IndexFunc(jobs, func(j job) bool { return j.Name == "assemble" })].ID}
	table, err := jobTable(jobs, zone)
	return map[string][]byte{JobsFile: sacct.Bytes(), OutagesFile: eventTable(simulation.Outages, zone), "workload.csv": table}, example, err
}

func jobTable(jobs []job, zone *time.Location) ([]byte, error) {
	rows := [][]string{{"job_id", "submit", "run_time", "user", "account", "name", "options"}}
	for _, j := range jobs {
		submit := calendar.Time(j.Submit).In(zone).Format(time.DateTime)
		rows = append(rows, []string{j.ID, submit, strconv.FormatInt(j.RunSeconds, 10), j.User, j.Account, j.Name, j.options})
	}
	var text bytes.Buffer
	err := csv.NewWriter(&text).WriteAll(rows)
	return text.Bytes(), err
}

// eventTable is the output of `sacctmgr -P show event`.
func eventTable(outages []event.Outage, zone *time.Location) []byte {
	const layout = "2006-01-02T15:04:05"
	text := []byte("Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n")
	for _, o := range outages {
		text = fmt.Appendf(text, "demo|%s|%s|%s|%s|%s|root(0)\n",
			o.Node, o.Start.In(zone).Format(layout), o.End.In(zone).Format(layout), strings.ToUpper(string(o.Kind)), o.Reason)
	}
	return text
}

// FirstMonth is that of the quarter, which the example invoices.
const FirstMonth = "2026-01"
