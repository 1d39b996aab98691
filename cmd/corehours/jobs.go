package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/app/ask"
	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// jobFlags narrow down which runs a job id means.
type jobFlags struct{ cluster, submitted string }

func addJobFlags(cmd *cobra.Command) *jobFlags {
	var f jobFlags
	cmd.Flags().StringVar(&f.cluster, "cluster", "", "only the job on the cluster of this `NAME`")
	cmd.Flags().StringVar(&f.submitted, "submitted", "", "only the run submitted at this `TIME`, or on this date")
	return &f
}

// job reads the flags and the id.
func (f *jobFlags) job(id string, cal calendar.Calendar) (ask.Job, error) {
	number, step, isStep := strings.Cut(strings.TrimSpace(id), ".")
	if isStep {
		err := fmt.Errorf("%s is step %s of job %s; steps are never charged, so name the job", id, step, number)
		return ask.Job{}, usageError(err)
	}
	job := ask.Job{ID: number, Cluster: f.cluster, Submitted: calendar.Always}
	if f.submitted == "" {
		return job, nil
	}
	from, err := site.ParseTime(f.submitted, cal)
	if err != nil {
		return ask.Job{}, usageError(fmt.Errorf("--submitted: %w", err))
	}
	job.Submitted = calendar.Span{From: from, Until: from + 1}
	if !strings.Contains(f.submitted, ":") {
		year, month, day := from.In(cal.Zone).Date()
		job.Submitted.Until = cal.Midnight(year, month, day+1)
	}
	return job, nil
}

// find returns the runs that the flags and the id mean.
func (f *jobFlags) find(ctx context.Context, b *store.DB, cal calendar.Calendar, id string) ([]figures.StoredRun, error) {
	job, err := f.job(id, cal)
	if err != nil {
		return nil, err
	}
	return job.Find(ctx, b, cal)
}
