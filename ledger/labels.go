package ledger

import (
	"context"
	"errors"

	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

var (
	runLabels = duck.NewLabels("books.run_labels",
		"cluster", "state", "account", "user_name", "partition", "qos", "reservation", "constraints", "gpu_type", "wckey")
	chargeLabels = duck.NewLabels("books.charge_labels", "quarter", "group_name", "pool", "driver", "rule", "evidence")
)

// recallLabels must precede labelRun and labelCharges, which leave the database alone.
func (t *Tx) recallLabels(ctx context.Context) error {
	return errors.Join(t.runLabels.Recall(ctx, t.Conn), t.chargeLabels.Recall(ctx, t.Conn))
}

func (t *Tx) labelRun(r *store.RunRow) {
	r.SetJob(r.JobID, r.JobIDRaw)
	r.Label = t.runLabels.Number(r.Cluster, string(r.State), r.Account, r.User, r.Partition, r.QOS,
		r.Reservation, r.Constraints, r.GPUType, r.WCKey)
}

func (t *Tx) runInsertions(labelled []store.RunRow) []duck.Insertion {
	return []duck.Insertion{t.runLabels.Added(), store.RunRows.Insertion(t.batch, labelled)}
}

// labelCharges finishes the charges of runs that were labelled.
func (t *Tx) labelCharges(rows []store.ChargeRow) {
	for i := range rows {
		c := &rows[i]
		if c.Quarter != t.named.quarter {
			t.named.quarter, t.named.name = c.Quarter, c.Quarter.String()
		}
		c.ChargeLabel = t.chargeLabels.Number(t.named.name, c.Group, string(c.Pool), string(c.Driver), c.Rule, string(c.Evidence))
	}
}

func (t *Tx) chargeInsertions(labelled []store.ChargeRow) []duck.Insertion {
	return []duck.Insertion{t.runLabels.Added(), t.chargeLabels.Added(), store.ChargeRows.Insertion(t.batch, labelled)}
}
