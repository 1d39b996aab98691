package ask

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// Job is a job id, with what narrows down the runs that it means.
type Job struct {
	ID        string
	Cluster   string // empty for any
	Submitted calendar.Span
}

// Find returns the job's runs, at least one, in order of submission.
func (j Job) Find(ctx context.Context, b *store.DB, cal calendar.Calendar) ([]figures.StoredRun, error) {
	all, err := figures.FindRuns(ctx, b, j.ID)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the books have no job %s; check its id, or load an export that has it", j.ID)
	}
	found := slices.DeleteFunc(slices.Clone(all), func(r figures.StoredRun) bool {
		return !j.Submitted.Holds(r.Submit) || j.Cluster != "" && !strings.EqualFold(j.Cluster, r.Cluster)
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("no run of job %s fits --cluster and --submitted; it has these:\n%s",
			j.ID, ListRuns(all, cal))
	}
	return found, nil
}

// ListRuns shows the first few runs, each with the flags that pick it.
func ListRuns(runs []figures.StoredRun, cal calendar.Calendar) string {
	const most = 20
	var lines []string
	for _, r := range runs[:min(len(runs), most)] {
		submitted := r.Submit.In(cal.Zone).Format("2006-01-02T15:04:05")
		lines = append(lines, fmt.Sprintf("  %s --cluster %s --submitted %s    (%s, %s, %s)",
			r.JobID, r.Cluster, submitted, cmp.Or(r.User, "no user"), r.Account, r.State))
	}
	if len(runs) > most {
		lines = append(lines, fmt.Sprintf("  and %d more", len(runs)-most))
	}
	return strings.Join(lines, "\n")
}

// OneJob reports whether runs, in order of submission, are the attempts and resizes of a single job.
func OneJob(runs []figures.StoredRun) bool {
	// A job is requeued as its run ends; an id that comes round again does so much later.
	const slack = 600
	for i := 1; i < len(runs); i++ {
		last, next := runs[i-1], runs[i]
		sameName := last.Cluster == next.Cluster && last.JobID == next.JobID && last.User == next.User
		follows := next.Submit <= last.End+slack || last.State == event.Requeued || last.State == event.Resizing
		if !sameName || !follows {
			return false
		}
	}
	return true
}
