package figures

import (
	"context"
	"fmt"
	"strings"

	"corehours/internal/event"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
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
func Findings(ctx context.Context, b *store.DB, run StoredRun) ([]Finding, error) {
	weighted, err := duck.Value[bool](ctx, b.Conn, "select count(distinct weight) > 1 from books.hardware")
	if err != nil {
		return nil, err
	}
	// Planning a part of the findings takes longer than all the rest of an explanation, so only those that could hold the run are asked.
	var asked []string
	for _, part := range []struct {
		view                string
		staffOnly, possible bool
	}{
		{"record_findings", false, run.CPUMillis > 0 || run.MaxRSSKiB > 0 || run.Allocated.CPUs > run.Requested.CPUs},
		{"scattered_findings", false, run.Allocated.Nodes > max(1, run.Requested.Nodes)},
		{"idle_node_findings", false, run.Allocated.Nodes > 1},
		{fmt.Sprintf("heavy_node_findings(%d, %[1]d)", run.ID), true, run.Allocated.Nodes <= 1 && weighted},
		{"runaway_findings", true, run.Unfinished},
	} {
		if part.possible {
			asked = append(asked, fmt.Sprintf("select kind, round(stake)::bigint as stake, evidence, advice, fix, %t from books.%s where run = %d",
				part.staffOnly, part.view, run.ID))
		}
	}
	if len(asked) == 0 {
		return nil, nil
	}
	return duck.All(ctx, b.Conn, (*Finding).fields, strings.Join(asked, " union all ")+" order by stake desc, kind")
}
