// Package health says how the nightly job stands, and whether staff are needed.
package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"corehours/internal/app/collect"
	"corehours/internal/app/deliver"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/records"
	"corehours/ledger/store"
)

// Report is the state of a site, from its published books.
type Report struct {
	Time       time.Time `json:"time"`
	LastPass   *Pass     `json:"last_pass"` // nil before the first
	Clusters   []Cluster `json:"clusters"`
	SetAside   int       `json:"rows_set_aside"`
	Doubts     int       `json:"doubts"`
	EvenShare  float64   `json:"even_share"` // the part of the open quarters' use whose amounts on each node are a guess
	Unsent     int       `json:"unsent_messages"`
	LastClosed string    `json:"last_closed_quarter"`
	Problems   []string  `json:"problems"` // staff are needed if there is any
}

// Pass is the last pass that ended.
type Pass struct {
	Start    time.Time `json:"start"`
	End      time.Time `json:"end"`
	Failed   bool      `json:"failed"`
	Warnings []string  `json:"warnings"`
}

// Cluster says how up to date a cluster's records are.
type Cluster struct {
	Name   string    `json:"name"`
	Method string    `json:"method"`         // empty if it is not collected
	Fresh  time.Time `json:"fresh,omitzero"` // zero if it never was
	Failed bool      `json:"failed"`
	Stale  bool      `json:"stale"`
	Gaps   int       `json:"gaps"`
}

// longestPass is when a pass that has published, but not ended, counts as killed.
const longestPass = 6 * 60 * 60

// History returns when a cluster was first tried (now, if it never was), and what the last pass got from it.
func History(passes []records.Pass, cluster string, now calendar.Time) (first calendar.Time, last records.Collection) {
	first = now
	for _, p := range passes {
		if got, tried := Collected(p, cluster); tried {
			first, last = min(first, p.Started), got
		}
	}
	return first, last
}

// Collected returns what a pass got from a cluster, if it tried.
func Collected(p records.Pass, cluster string) (got records.Collection, tried bool) {
	i := slices.IndexFunc(p.Collections, func(c records.Collection) bool { return c.Cluster == cluster })
	if i < 0 {
		return got, false
	}
	return p.Collections[i], true
}

// Stale reports whether something is older than the site allows.
func Stale(s *site.Site, since, now calendar.Time) bool {
	return now.Sub(since) > calendar.Seconds(s.Nightly.StaleDays)*24*60*60
}

type checker struct {
	Report
	site *site.Site
	snap *store.Snapshot
	now  calendar.Time
}

// Check reads the snapshot. It takes no lock, so it works while a pass runs.
func Check(ctx context.Context, s *site.Site, now time.Time) (_ Report, err error) {
	c := &checker{site: s, now: calendar.At(now)}
	c.Time, c.Problems = c.local(c.now), []string{}
	if c.snap, err = store.OpenSnapshot(ctx, s.Dir); err != nil {
		return c.Report, err
	}
	defer func() { err = errors.Join(err, c.snap.Close()) }()
	passes, err := records.Passes(ctx, c.snap.DB)
	if err != nil {
		return c.Report, err
	}
	c.passes(passes)
	err = errors.Join(c.clusters(ctx, passes), c.books(ctx), c.mail(ctx), c.addresses(ctx))
	return c.Report, err
}

func (c *checker) local(t calendar.Time) time.Time { return t.In(c.site.Policy.Calendar.Zone) }

func (c *checker) problem(format string, args ...any) {
	c.Problems = append(c.Problems, fmt.Sprintf(format, args...))
}

func (c *checker) passes(passes []records.Pass) {
	if len(passes) == 0 {
		if slices.ContainsFunc(c.site.Clusters, func(cluster site.Cluster) bool { return !cluster.Uncollected }) {
			c.problem("the nightly job has never run; run `corehours nightly`, or give clusters that you load with ingest collect = false")
		}
		return
	}
	if latest := passes[len(passes)-1]; latest.Finished == 0 && c.now.Sub(latest.Started) > longestPass {
		c.problem("the pass that began at %s never ended; run `corehours nightly` again", show(c.local(latest.Started)))
	} else if Stale(c.site, latest.Started, c.now) {
		c.problem("the nightly job has not run since %s; check its crontab line, timer or daemon", show(c.local(latest.Started)))
	}
	for _, p := range slices.Backward(passes) {
		if p.Finished == 0 {
			continue
		}
		c.LastPass = &Pass{c.local(p.Started), c.local(p.Finished), p.Failures != "", lines(p.Warnings)}
		if p.Failures != "" {
			c.problem("the last pass failed:\n%s", p.Failures)
		}
		return
	}
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (c *checker) clusters(ctx context.Context, passes []records.Pass) error {
	covered, err := c.snap.Coverage(ctx)
	for _, cluster := range c.site.Clusters {
		first, last := History(passes, cluster.Name, c.now)
		state := Cluster{Name: cluster.Name, Method: collect.Method(cluster)}
		if state.Method == collect.FromSlurm {
			state.Gaps, last.Fresh = c.gaps(covered, cluster.Name)
		}
		if last.Fresh != 0 {
			state.Fresh = c.local(last.Fresh)
		}
		if state.Method != "" {
			state.Failed, state.Stale = last.Failure != "", Stale(c.site, cmp.Or(last.Fresh, first), c.now)
		}
		if state.Stale {
			c.problem("cluster %s has had no new records since %s", cluster.Name, show(c.local(cmp.Or(last.Fresh, first))))
		}
		c.Clusters = append(c.Clusters, state)
	}
	return err
}

// gaps reports those within a cluster's coverage, and returns how far that reaches.
func (c *checker) gaps(covered []store.ClusterSpan, cluster string) (gaps int, reached calendar.Time) {
	for _, span := range covered {
		if span.Cluster != cluster {
			continue
		}
		if reached != 0 {
			gaps++
			c.problem("cluster %s has a gap from %s to %s; the next pass that reaches Slurm fills it", cluster, show(c.local(reached)), show(c.local(span.From)))
		}
		reached = span.Until
	}
	return gaps, reached
}

func (c *checker) books(ctx context.Context) error {
	rejects, errRejects := records.Rejects(ctx, c.snap.DB)
	if c.SetAside = len(rejects); c.SetAside > 0 {
		c.problem("%s set aside; `corehours rejects` lists them", words.Count(c.SetAside, "row"))
	}
	closed, errClosed := c.snap.ClosedQuarters(ctx)
	if len(closed) > 0 {
		c.LastClosed = closed[len(closed)-1].String()
	}
	doubts, errDoubts := records.Doubts(ctx, c.snap.DB)
	if c.Doubts = len(doubts); c.Doubts > 0 {
		c.problem("%s in the way of closing, such as: %s", words.Count(c.Doubts, "doubt"), doubts[0].Describe(c.site.Policy.Calendar.Zone))
	}
	var errShare error
	c.EvenShare, errShare = figures.EvenShare(ctx, c.snap.DB)
	return errors.Join(errRejects, errClosed, errDoubts, errShare)
}

// addresses names the groups that pay and would get no statement. A site without [mail] hands statements out itself.
func (c *checker) addresses(ctx context.Context) error {
	if c.site.Mail.Host == "" {
		return nil
	}
	groups, err := figures.Billed(ctx, c.snap.DB)
	groups = slices.DeleteFunc(groups, func(group string) bool { return len(c.site.Emails[group]) > 0 })
	if len(groups) > 0 {
		c.problem("no statement goes to %s with charges and no email in %s: %.300s", words.Count(len(groups), "group"), c.site.Path, strings.Join(groups, ", "))
	}
	return err
}

// mail counts what the nightly job is to send and has not, and what anyone tried to send in vain.
func (c *checker) mail(ctx context.Context) error {
	unsent, err := deliver.Unsent(ctx, c.snap, c.site, c.Time)
	unsent = slices.DeleteFunc(unsent, func(d records.Delivery) bool {
		automatic := c.site.Nightly.SendStatements
		if d.Kind == records.MailLowBalance {
			automatic = c.site.Nightly.SendNotices
		}
		return !automatic && d.State != records.MailFailed && d.State != records.MailUnsure
	})
	if c.Unsent = len(unsent); c.Unsent > 0 {
		c.problem("%s unsent, such as %s; `corehours send` tries now, or says what to do", words.Count(c.Unsent, "message"), unsent[0])
	}
	return err
}
