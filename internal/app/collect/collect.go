// Package collect brings a cluster's records into the books, from Slurm, its job log or an inbox. Each export is first stored whole in
// the archive and loaded from there, so that the archive holds exactly what the books were made from.
package collect

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/internal/slurm"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/records"
)

// The methods of collection.
const (
	FromSlurm  = "slurm"
	FromInbox  = "inbox"
	FromJobLog = "job log"
)

// Method says how a cluster is collected. It is empty for one that is not.
func Method(c site.Cluster) string {
	switch {
	case c.Uncollected:
		return ""
	case c.Inbox != "":
		return FromInbox
	case c.JobLog != "":
		return FromJobLog
	}
	return FromSlurm
}

// Collector collects for one pass.
type Collector struct {
	Writer  books.Writer
	Ledger  *ledger.Ledger
	Change  ledger.Change
	Archive *Archive
	Exec    slurm.Exec

	Since  calendar.Time // ask Slurm for everything from then; zero to resume
	Sweeps []Sweep
	Tell   func(string) // is told of progress
}

// visit is the collection of one cluster.
type visit struct {
	*Collector
	cluster  site.Cluster
	now      calendar.Time
	record   records.Collection
	accounts string // the archived list of associations; empty if it could not be fetched
	failures []string
}

// Cluster collects one cluster as far as it can. What fails is named in the record, and left for the next pass.
// first is when the cluster was first tried, and fresh what its last record said.
func (c *Collector) Cluster(ctx context.Context, cluster site.Cluster, first, fresh calendar.Time) records.Collection {
	v := &visit{Collector: c, cluster: cluster, now: calendar.At(c.Change.Time)}
	v.record = records.Collection{Cluster: cluster.Name, Method: Method(cluster), Fresh: fresh}
	if cluster.SlurmConf != "" {
		v.note(v.change(ctx, func(s *books.Session) error { return s.LoadInventory(ctx, cluster, 0) }))
	}
	if cluster.Spool != "" {
		v.note(v.fromSpool(ctx))
	}
	switch v.record.Method {
	case FromInbox:
		v.note(v.fromInbox(ctx))
	case FromJobLog:
		v.note(v.fromJobLog(ctx))
	default:
		v.note(v.fromSlurm(ctx, first))
	}
	if v.record.Failure = strings.Join(v.failures, "\n"); ctx.Err() != nil && len(v.failures) > 0 {
		v.record.Failure = "collection was stopped: " + context.Cause(ctx).Error()
	}
	return v.record
}

// note records a failure, on one line.
func (v *visit) note(err error) {
	if err == nil {
		return
	}
	if line := strings.Join(strings.Fields(err.Error()), " "); !slices.Contains(v.failures, line) {
		v.failures = append(v.failures, line)
	}
}

// change makes one transaction, and counts its rows once they are committed.
func (v *visit) change(ctx context.Context, work func(*books.Session) error) error {
	var session *books.Session
	outcome, err := v.Writer.Change(ctx, v.Ledger, v.Change, func(s *books.Session) error {
		session = s
		return work(s)
	})
	if err != nil {
		return err
	}
	for _, l := range session.Loaded {
		r := &v.record
		r.Exports, r.New, r.Changed, r.SetAside = r.Exports+1, r.New+l.New, r.Changed+l.Changed, r.SetAside+l.SetAside
		v.Tell(l.String())
	}
	if outcome.Repriced > 0 {
		v.Tell("Repriced " + words.Count(outcome.Repriced, "stored run") + ".")
	}
	return nil
}

// load reads an archived export.
func load(ctx context.Context, s *books.Session, path string, in books.Input) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = s.Read(ctx, in, f)
	return errors.Join(err, f.Close())
}
