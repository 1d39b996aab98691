package ledger

import (
	"context"
	"fmt"

	"corehours/ledger/event"
	"corehours/ledger/internal/duck"
)

// Finding is a piece of advice, as in the findings view.
type Finding struct {
	Kind      string
	AtStake   event.Amount // physical core time, before any rule's factor
	Evidence  string
	Advice    string
	Fix       string // an sbatch line, a command or a setting
	StaffOnly bool
}

func (f *Finding) fields() []any {
	return []any{&f.Kind, &f.AtStake, &f.Evidence, &f.Advice, &f.Fix, &f.StaffOnly}
}

// Findings returns the advice on one run, the largest first.
func (b *Books) Findings(ctx context.Context, run RunID) ([]Finding, error) {
	return duck.All(ctx, b.db, (*Finding).fields,
		fmt.Sprintf("select kind, stake, evidence, advice, fix, staff_only from books.exact_findings where run = %d order by stake desc, kind", run))
}
