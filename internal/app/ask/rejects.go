package ask

import (
	"context"
	"fmt"
	"io"

	"corehours/internal/output"
	"corehours/ledger/records"
	"corehours/ledger/store"
)

// ListRejects prints the rows that are set aside and the doubts, with the ids to dismiss them by.
func ListRejects(ctx context.Context, w io.Writer, snapshot *store.Snapshot) error {
	rejects, err := records.Rejects(ctx, snapshot.DB)
	if err != nil {
		return err
	}
	doubts, err := records.Doubts(ctx, snapshot.DB)
	if err != nil {
		return err
	}
	var ids []int64
	for _, r := range rejects {
		ids = append(ids, r.ID)
		fmt.Fprintf(w, "%d. %s:%d: %s\n   %.200s\n", r.ID, output.Text(r.Source), r.Line, output.Text(r.Reason), output.Text(r.Text))
	}
	for _, d := range doubts {
		ids = append(ids, d.ID)
		fmt.Fprintf(w, "%d. %s\n", d.ID, output.Text(d.Describe(snapshot.Calendar.Zone)))
	}
	if len(ids) == 0 {
		fmt.Fprintln(w, "No rows are set aside, and nothing is in doubt.")
		return nil
	}
	fmt.Fprintf(w, "\nLoad good records of these, or take them off the list with `corehours dismiss %d --reason TEXT`.\n", ids[0])
	return nil
}
