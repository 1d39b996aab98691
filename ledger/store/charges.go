package store

import (
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

type ChargeRow struct {
	Run                                     RunID
	Cluster, JobID, JobIDRaw, Account, User string
	State                                   event.State
	event.Charge
	StoredID    // its run's
	ChargeLabel int64
}

func AppendCharges(rows []ChargeRow, run *RunRow, all []event.Charge) []ChargeRow {
	for i := range all {
		rows = append(rows, ChargeRow{run.ID, run.Cluster, run.JobID, run.JobIDRaw, run.Account, run.User, run.State, all[i], run.StoredID, 0})
	}
	return rows
}

var chargeValues = []duck.Column[ChargeRow]{
	duck.Int("run", func(c *ChargeRow) *RunID { return &c.Run }),
	duck.Int("from_time", func(c *ChargeRow) *calendar.Time { return &c.Span.From }),
	duck.Int("until_time", func(c *ChargeRow) *calendar.Time { return &c.Span.Until }),
	duck.Int("amount", func(c *ChargeRow) *event.Amount { return &c.Amount }),
	duck.Bool("unknown_size", func(c *ChargeRow) *bool { return &c.UnknownSize }),
	duck.Int("millis", func(c *ChargeRow) *int64 { return &c.Millis }),
	duck.Int("cpus", func(c *ChargeRow) *event.Amount { return &c.CPUs }),
	duck.Int("gpus", func(c *ChargeRow) *event.Amount { return &c.GPUs }),
	duck.Int("node_cores", func(c *ChargeRow) *event.Amount { return &c.NodeCores }),
	duck.Int("memory", func(c *ChargeRow) *event.Amount { return &c.Memory }),
	duck.Text("on_nodes", func(c *ChargeRow) *string { return &c.OnNodes }),
	duck.Int("premium", func(c *ChargeRow) *event.Amount { return &c.Premium }),
}

var ChargesTable = duck.Table[ChargeRow]{Name: "books.charges", Columns: slices.Concat(chargeValues, []duck.Column[ChargeRow]{
	duck.Int("cores", func(c *ChargeRow) *event.Amount { return &c.Cores }),
	duck.Text("cluster", func(c *ChargeRow) *string { return &c.Cluster }),
	duck.Text("job_id", func(c *ChargeRow) *string { return &c.JobID }),
	duck.Text("job_id_raw", func(c *ChargeRow) *string { return &c.JobIDRaw }),
	duck.Text("state", func(c *ChargeRow) *event.State { return &c.State }),
	duck.Text("account", func(c *ChargeRow) *string { return &c.Account }),
	duck.Text("user_name", func(c *ChargeRow) *string { return &c.User }),
	duck.Quarter("quarter", func(c *ChargeRow) *calendar.Quarter { return &c.Quarter }),
	duck.Text("group_name", func(c *ChargeRow) *string { return &c.Group }),
	duck.Text("pool", func(c *ChargeRow) *event.Pool { return &c.Pool }),
	duck.Text("driver", func(c *ChargeRow) *event.Driver { return &c.Driver }),
	duck.Text("evidence", func(c *ChargeRow) *event.Evidence { return &c.Evidence }),
	duck.Text("rule", func(c *ChargeRow) *string { return &c.Rule }),
})}

var ChargeRows = duck.Table[ChargeRow]{Name: "books.charge_rows", Columns: slices.Concat(
	chargeValues, storedIDColumns(func(c *ChargeRow) *StoredID { return &c.StoredID }),
	[]duck.Column[ChargeRow]{
		duck.Derived("charge_label", func(c *ChargeRow) int64 { return c.ChargeLabel }),
		duck.Derived("cpus_less_cores", func(c *ChargeRow) int64 { return int64(c.CPUs - c.Cores) }),
	},
)}
