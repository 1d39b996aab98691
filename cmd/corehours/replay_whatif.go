package main

import (
	"cmp"
	"context"
	"fmt"

	"corehours/internal/app/replay"
	"corehours/internal/app/simulation"
	"corehours/internal/output"
	"corehours/internal/site"
	"corehours/ledger"
	"corehours/scheduler"
)

func (r *replayRun) whatIf(ctx context.Context) error {
	question, err := r.question()
	if err != nil {
		return err
	}
	workbook, err := simulation.Create(r.out, nil)
	if err != nil {
		return err
	}
	defer workbook.Discard()
	answer, err := r.past.Answer(ctx, question)
	if err == nil && workbook != nil {
		if err = answer.WriteWorkbook(workbook); err == nil {
			err = workbook.Keep()
		}
	}
	if err != nil {
		return err
	}
	if *r.format == "json" {
		return simulation.JSON(r.stdout, answer)
	}
	if err = replay.Print(r.stdout, answer); err == nil && workbook != nil {
		_, err = fmt.Fprintf(r.stdout, "\nThe workbook is %s.\n", output.Text(r.out))
	}
	return err
}

// question builds the two scenarios from the flags.
func (r *replayRun) question() (q replay.Question, err error) {
	if r.known.SlurmConf == "" {
		return q, fmt.Errorf("a what-if needs the cluster as it is; give cluster %s a slurm_conf in %s", r.known.Name, r.current.Path)
	}
	q = replay.Question{Progress: r.stderr, Warn: r.warnOfSome, Unchanged: replay.Scenario{Site: r.current, Policy: scheduler.Slurm}}
	if q.Unchanged.Cluster, err = simulation.LoadCluster(r.known.SlurmConf, r.known.Name, r.warn); err != nil {
		return q, err
	}
	q.Changed = q.Unchanged
	conf := r.known.SlurmConf
	if r.withSite != "" {
		if q.Changed.Site, conf, err = r.otherSite(); err != nil {
			return q, err
		}
		q.Changes = append(q.Changes, "the site file were "+r.withSite)
	}
	if conf = cmp.Or(r.slurmConf, conf); conf != r.known.SlurmConf || r.slurmConf != "" {
		if q.Changed.Cluster, err = simulation.LoadCluster(conf, r.known.Name, r.warn); err != nil {
			return q, err
		}
		q.Changes = append(q.Changes, "slurm.conf were "+conf)
	}
	if r.policy != "" {
		q.Changed.Policy, q.Changes = scheduler.Policy(r.policy), append(q.Changes, "the policy were "+r.policy)
	}
	if q.Changed.ReleaseEarly = r.releaseEarly; r.releaseEarly {
		q.Changes = append(q.Changes, "jobs gave back their nodes as these finish")
	}
	if r.db != "" {
		q.Changed.Books = &simulation.Books{
			Dir: r.db, Site: q.Changed.Site, SlurmConf: conf, Change: ledger.Change{Time: r.now(), Command: "replay"}, Warn: r.warn,
		}
	}
	return q, nil
}

// otherSite reads the site file of --with-site, and finds the cluster's slurm.conf in it.
func (r *replayRun) otherSite() (other *site.Site, conf string, err error) {
	if other, err = site.Load(r.withSite); err != nil {
		return nil, "", err
	}
	if mine, theirs := r.current.Policy.Calendar, other.Policy.Calendar; mine.Span(mine.Quarter(r.past.Period.From)) != theirs.Span(mine.Quarter(r.past.Period.From)) {
		return nil, "", fmt.Errorf("%s has other quarters than the books; give it the same timezone and first_month", r.withSite)
	}
	c, err := other.Cluster(r.known.Name)
	return other, cmp.Or(c.SlurmConf, r.known.SlurmConf), err
}
