package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"corehours/internal/calendar"
	"corehours/internal/event"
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

func (f *jobFlags) find(ctx context.Context, b *store.DB, cal calendar.Calendar, id string) ([]figures.StoredRun, error) {
	submitted := calendar.Always
	if f.submitted != "" {
		t, err := site.ParseTime(f.submitted, cal)
		if err != nil {
			return nil, usageError(fmt.Errorf("--submitted: %w", err))
		}
		submitted = calendar.Span{From: t, Until: t + 1}
		if year, month, day := t.In(cal.Zone).Date(); !strings.Contains(f.submitted, ":") {
			submitted.Until = cal.Midnight(year, month, day+1)
		}
	}
	job, step, isStep := strings.Cut(strings.TrimSpace(id), ".")
	if isStep {
		return nil, usageError(fmt.Errorf("%s is step %s of job %s; steps are never charged, so name the job", id, step, job))
	}
	all, err := figures.FindRuns(ctx, b, job)
	if err != nil {
		return nil, err
	} else if len(all) == 0 {
		return nil, fmt.Errorf("the books have no job %s; check its id, or load an export that has it", id)
	}
	found := slices.DeleteFunc(slices.Clone(all), func(r figures.StoredRun) bool {
		return !submitted.Holds(r.Submit) || f.cluster != "" && !strings.EqualFold(f.cluster, r.Cluster)
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("no run of job %s fits --cluster and --submitted; it has these:\n%s", id, listRuns(all, cal))
	}
	return found, nil
}

func listRuns(runs []figures.StoredRun, cal calendar.Calendar) string {
	var lines []string
	for _, r := range runs[:min(len(runs), 20)] {
		lines = append(lines, fmt.Sprintf("  %s --cluster %s --submitted %s    (%s, %s, %s)",
			r.JobID, r.Cluster, r.Submit.In(cal.Zone).Format("2006-01-02T15:04:05"), cmp.Or(r.User, "no user"), r.Account, r.State))
	}
	if len(runs) > len(lines) {
		lines = append(lines, fmt.Sprintf("  and %d more", len(runs)-len(lines)))
	}
	return strings.Join(lines, "\n")
}

// oneJob reports whether runs, in order of submission, are the attempts and resizes of a single job.
func oneJob(runs []figures.StoredRun) bool {
	// A job is requeued as its run ends; an id that comes round again does so much later.
	const slack = 600
	for i := 1; i < len(runs); i++ {
		last, next := runs[i-1], runs[i]
		if last.Cluster != next.Cluster || last.JobID != next.JobID || last.User != next.User ||
			next.Submit > last.End+slack && last.State != event.Requeued && last.State != event.Resizing {
			return false
		}
	}
	return true
}
