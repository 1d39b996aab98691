package explain

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"corehours/internal/app/books"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/pricing"
)

// mostRuns keeps the id of a large array from filling the terminal.
const mostRuns = 20

// Explainer explains runs by the site file that the books were last priced by, so that it explains what was posted.
type Explainer struct {
	books  *store.DB
	policy *pricing.Policy
	pricer *pricing.Pricer
	tariff event.Tariff
}

// New prepares to explain runs. The site file at sitePath serves only books that kept none.
func New(ctx context.Context, b *store.DB, sitePath string) (*Explainer, error) {
	posted, err := books.Posted(ctx, b, sitePath)
	if err != nil {
		return nil, err
	}
	facts, err := b.Facts(ctx)
	if err != nil {
		return nil, err
	}
	pricer, err := pricing.New(&posted.Policy, facts)
	if err != nil {
		return nil, err
	}
	tariff, err := b.Tariff(ctx)
	return &Explainer{b, &posted.Policy, pricer, tariff}, err
}

// Page gathers all that there is to say of one run.
func (e *Explainer) Page(ctx context.Context, run figures.StoredRun) (*Page, error) {
	entries, err := figures.Entries(ctx, e.books, run.ID)
	if err != nil {
		return nil, err
	}
	findings, err := figures.Findings(ctx, e.books, run)
	if err != nil {
		return nil, err
	}
	return &Page{
		Run: &run.Run, Policy: e.policy, Tariff: e.tariff, Entries: entries, Findings: findings,
		Group: e.pricer.Group(run.Cluster, run.Account, run.User, run.Held().From),
		Why:   e.pricer.Explain(&run.Run),
	}, nil
}

// Write explains the runs that an id means. Where there are several, as for an array, their total comes first.
func (e *Explainer) Write(ctx context.Context, w io.Writer, id string, runs []figures.StoredRun) error {
	if len(runs) > 1 {
		if err := e.writeTotal(ctx, w, id, runs); err != nil {
			return err
		}
	}
	for _, run := range runs[:min(len(runs), mostRuns)] {
		page, err := e.Page(ctx, run)
		if err != nil {
			return err
		}
		if len(runs) > 1 {
			fmt.Fprint(w, "\n\n")
		}
		if err := page.Write(w); err != nil {
			return err
		}
	}
	return nil
}

func (e *Explainer) writeTotal(ctx context.Context, w io.Writer, id string, runs []figures.StoredRun) error {
	totals, err := figures.TotalOfRuns(ctx, e.books, runs)
	if err != nil {
		return err
	}
	var page Page
	page.heading(fmt.Sprintf("Total of %s: %s", id, words.Count(len(runs), "run")))
	page.line("States", countStates(runs))
	if len(totals) == 0 {
		page.line("Charge", "none")
	}
	for _, t := range totals {
		text := fmt.Sprintf("%s %s from the %s pool of %s", words.Short(t.Charged.Hours()), t.Unit, t.Pool, t.Group)
		if t.Refunded != 0 {
			text += ", " + words.Short(t.Refunded.Hours()) + " of them refunded"
		}
		page.line("Charge", text)
	}
	if len(runs) > mostRuns {
		page.line("", fmt.Sprintf("the first %d are shown below; for another, name it, such as %s",
			mostRuns, output.Text(runs[mostRuns].JobID)))
	}
	_, err = page.text.WriteTo(w)
	return err
}

func countStates(runs []figures.StoredRun) string {
	counts := map[event.State]int{}
	for i := range runs {
		counts[runs[i].State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s %s", words.Number(float64(counts[state]), 0), state))
	}
	return words.List(parts)
}
