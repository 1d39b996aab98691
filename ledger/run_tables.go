package ledger

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/internal/duck"
	"corehours/ledger/internal/merge"
)

// Runs and charges are read from views, and written as numbers and labels; sql/schema says why.

// RunID is the ledger's own number for a run, the run_id of the views.
type RunID int64

type runRow struct {
	id RunID
	merge.Record
	storedID
}

// storedID is set for writing only.
type storedID struct {
	label, jobNumber int64
	jobText          string
}

// setJob keeps a raw id as a number, and the display id only if it says more.
func (s *storedID) setJob(id, raw string) {
	n, err := strconv.ParseInt(raw, 10, 64)
	if s.jobNumber, s.jobText = n, id; err != nil || raw[0] < '1' {
		s.jobNumber = -1
	} else if id == raw {
		s.jobText = ""
	}
}

func storedIDColumns[T any](of func(*T) *storedID) []duck.Column[T] {
	return []duck.Column[T]{
		duck.Int("label", func(row *T) *int64 { return &of(row).label }),
		duck.Int("job_number", func(row *T) *int64 { return &of(row).jobNumber }),
		duck.Text("job_text", func(row *T) *string { return &of(row).jobText }),
	}
}

var runValues = []duck.Column[runRow]{
	duck.Int("run", func(r *runRow) *RunID { return &r.id }),
	duck.Text("job_name", func(r *runRow) *string { return &r.Name }),
	duck.Int("submit", func(r *runRow) *calendar.Time { return &r.Submit }),
	duck.Int("eligible", func(r *runRow) *calendar.Time { return &r.Eligible }),
	duck.Int("start", func(r *runRow) *calendar.Time { return &r.Start }),
	duck.Int("finish", func(r *runRow) *calendar.Time { return &r.End }),
	duck.Int("suspended", func(r *runRow) *calendar.Seconds { return &r.Suspended }),
	duck.Int("time_limit", func(r *runRow) *calendar.Seconds { return &r.TimeLimit }),
	duck.Bool("unfinished", func(r *runRow) *bool { return &r.Unfinished }),
	duck.Text("node_list", func(r *runRow) *string { return &r.NodeList }),
	duck.Int("nodes", func(r *runRow) *int64 { return &r.Allocated.Nodes }),
	duck.Int("cpus", func(r *runRow) *int64 { return &r.Allocated.CPUs }),
	duck.Int("mem_mib", func(r *runRow) *int64 { return &r.Allocated.MemMiB }),
	duck.Int("gpus", func(r *runRow) *int64 { return &r.Allocated.GPUs }),
	duck.Int("req_nodes", func(r *runRow) *int64 { return &r.Requested.Nodes }),
	duck.Int("req_cpus", func(r *runRow) *int64 { return &r.Requested.CPUs }),
	duck.Int("req_mem_mib", func(r *runRow) *int64 { return &r.Requested.MemMiB }),
	duck.Int("req_gpus", func(r *runRow) *int64 { return &r.Requested.GPUs }),
	duck.Int("cpu_millis", func(r *runRow) *int64 { return &r.CPUMillis }),
	duck.Int("max_rss_kib", func(r *runRow) *int64 { return &r.MaxRSSKiB }),
	duck.Int("tasks", func(r *runRow) *int64 { return &r.Tasks }),
	duck.Int("doubts", func(r *runRow) *event.Doubt { return &r.Doubts }),
	duck.Text("windows", func(r *runRow) *string { return &r.Windows }),
}

var runs = duck.Table[runRow]{Name: "books.runs", Columns: slices.Concat(runValues, []duck.Column[runRow]{
	duck.Text("cluster", func(r *runRow) *string { return &r.Cluster }),
	duck.Text("job_id", func(r *runRow) *string { return &r.JobID }),
	duck.Text("job_id_raw", func(r *runRow) *string { return &r.JobIDRaw }),
	duck.Text("state", func(r *runRow) *event.State { return &r.State }),
	duck.Text("account", func(r *runRow) *string { return &r.Account }),
	duck.Text("user_name", func(r *runRow) *string { return &r.User }),
	duck.Text("partition", func(r *runRow) *string { return &r.Partition }),
	duck.Text("qos", func(r *runRow) *string { return &r.QOS }),
	duck.Text("reservation", func(r *runRow) *string { return &r.Reservation }),
	duck.Text("constraints", func(r *runRow) *string { return &r.Constraints }),
})}

var runRows = duck.Table[runRow]{
	Name: "books.run_rows", Columns: slices.Concat(runValues, storedIDColumns(func(r *runRow) *storedID { return &r.storedID })),
}

var (
	runLabels    = duck.NewLabels("books.run_labels", "cluster", "state", "account", "user_name", "partition", "qos", "reservation", "constraints")
	chargeLabels = duck.NewLabels("books.charge_labels", "quarter", "group_name", "pool", "driver", "rule")
)

// recallLabels must precede labelRun and labelCharges, which leave the database alone.
func (t *Tx) recallLabels(ctx context.Context) error {
	return errors.Join(t.runLabels.Recall(ctx, t.db), t.chargeLabels.Recall(ctx, t.db))
}

func (t *Tx) labelRun(r *runRow) {
	r.setJob(r.JobID, r.JobIDRaw)
	r.label = t.runLabels.Number(r.Cluster, string(r.State), r.Account, r.User, r.Partition, r.QOS, r.Reservation, r.Constraints)
}

func (t *Tx) runInsertions(labelled []runRow) []duck.Insertion {
	return []duck.Insertion{t.runLabels.Added(), runRows.Insertion(t.batch, labelled)}
}

type chargeRow struct {
	run                                     RunID
	cluster, jobID, jobIDRaw, account, user string
	state                                   event.State
	event.Charge
	storedID    // its run's
	chargeLabel int64
}

func appendCharges(rows []chargeRow, run *runRow, all []event.Charge) []chargeRow {
	for i := range all {
		rows = append(rows, chargeRow{run.id, run.Cluster, run.JobID, run.JobIDRaw, run.Account, run.User, run.State, all[i], run.storedID, 0})
	}
	return rows
}

var chargeValues = []duck.Column[chargeRow]{
	duck.Int("run", func(c *chargeRow) *RunID { return &c.run }),
	duck.Int("from_time", func(c *chargeRow) *calendar.Time { return &c.Span.From }),
	duck.Int("until_time", func(c *chargeRow) *calendar.Time { return &c.Span.Until }),
	duck.Int("amount", func(c *chargeRow) *event.Amount { return &c.Amount }),
	duck.Bool("unknown_size", func(c *chargeRow) *bool { return &c.UnknownSize }),
	duck.Int("millis", func(c *chargeRow) *int64 { return &c.Millis }),
	duck.Int("cpus", func(c *chargeRow) *event.Amount { return &c.CPUs }),
	duck.Int("gpus", func(c *chargeRow) *event.Amount { return &c.GPUs }),
	duck.Int("node_cores", func(c *chargeRow) *event.Amount { return &c.NodeCores }),
	duck.Int("memory", func(c *chargeRow) *event.Amount { return &c.Memory }),
	duck.Int("premium", func(c *chargeRow) *event.Amount { return &c.Premium }),
}

var charges = duck.Table[chargeRow]{Name: "books.charges", Columns: slices.Concat(chargeValues, []duck.Column[chargeRow]{
	duck.Int("cores", func(c *chargeRow) *event.Amount { return &c.Cores }),
	duck.Text("cluster", func(c *chargeRow) *string { return &c.cluster }),
	duck.Text("job_id", func(c *chargeRow) *string { return &c.jobID }),
	duck.Text("job_id_raw", func(c *chargeRow) *string { return &c.jobIDRaw }),
	duck.Text("state", func(c *chargeRow) *event.State { return &c.state }),
	duck.Text("account", func(c *chargeRow) *string { return &c.account }),
	duck.Text("user_name", func(c *chargeRow) *string { return &c.user }),
	duck.Quarter("quarter", func(c *chargeRow) *calendar.Quarter { return &c.Quarter }),
	duck.Text("group_name", func(c *chargeRow) *string { return &c.Group }),
	duck.Text("pool", func(c *chargeRow) *event.Pool { return &c.Pool }),
	duck.Text("driver", func(c *chargeRow) *event.Driver { return &c.Driver }),
	duck.Text("rule", func(c *chargeRow) *string { return &c.Rule }),
})}

var chargeRows = duck.Table[chargeRow]{Name: "books.charge_rows", Columns: slices.Concat(
	chargeValues, storedIDColumns(func(c *chargeRow) *storedID { return &c.storedID }),
	[]duck.Column[chargeRow]{
		duck.Derived("charge_label", func(c *chargeRow) int64 { return c.chargeLabel }),
		duck.Derived("cpus_less_cores", func(c *chargeRow) int64 { return int64(c.CPUs - c.Cores) }),
	},
)}

// labelCharges finishes the charges of runs that were labelled.
func (t *Tx) labelCharges(rows []chargeRow) {
	for i := range rows {
		c := &rows[i]
		if c.Quarter != t.named.quarter {
			t.named.quarter, t.named.name = c.Quarter, c.Quarter.String()
		}
		c.chargeLabel = t.chargeLabels.Number(t.named.name, c.Group, string(c.Pool), string(c.Driver), c.Rule)
	}
}

func (t *Tx) chargeInsertions(labelled []chargeRow) []duck.Insertion {
	return []duck.Insertion{t.runLabels.Added(), t.chargeLabels.Added(), chargeRows.Insertion(t.batch, labelled)}
}
