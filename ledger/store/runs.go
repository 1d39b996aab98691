package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/internal/merge"
	"corehours/ledger/store/duck"
)

// Runs and charges are read from views, and written as numbers and labels; sql/schema says why.

// RunID is the ledger's own number for a run, the run_id of the views.
type RunID int64

type RunRow struct {
	ID RunID
	merge.Record
	Load int64 // the file or stream that this version came from
	StoredID
}

// storedID is set for writing only.
type StoredID struct {
	Label, JobNumber int64
	JobText          string
}

// setJob keeps a raw id as a number, and the display id only if it says more.
func (s *StoredID) SetJob(id, raw string) {
	n, err := strconv.ParseInt(raw, 10, 64)
	if s.JobNumber, s.JobText = n, id; err != nil || raw[0] < '1' {
		s.JobNumber = -1
	} else if id == raw {
		s.JobText = ""
	}
}

func storedIDColumns[T any](of func(*T) *StoredID) []duck.Column[T] {
	return []duck.Column[T]{
		duck.Int("label", func(row *T) *int64 { return &of(row).Label }),
		duck.Int("job_number", func(row *T) *int64 { return &of(row).JobNumber }),
		duck.Text("job_text", func(row *T) *string { return &of(row).JobText }),
	}
}

var runValues = []duck.Column[RunRow]{
	duck.Int("run", func(r *RunRow) *RunID { return &r.ID }),
	duck.Text("job_name", func(r *RunRow) *string { return &r.Name }),
	duck.Int("submit", func(r *RunRow) *calendar.Time { return &r.Submit }),
	duck.Int("eligible", func(r *RunRow) *calendar.Time { return &r.Eligible }),
	duck.Int("start", func(r *RunRow) *calendar.Time { return &r.Start }),
	duck.Int("finish", func(r *RunRow) *calendar.Time { return &r.End }),
	duck.Int("suspended", func(r *RunRow) *calendar.Seconds { return &r.Suspended }),
	duck.Int("time_limit", func(r *RunRow) *calendar.Seconds { return &r.TimeLimit }),
	duck.Bool("unfinished", func(r *RunRow) *bool { return &r.Unfinished }),
	duck.Text("node_list", func(r *RunRow) *string { return &r.NodeList }),
	duck.Int("nodes", func(r *RunRow) *int64 { return &r.Allocated.Nodes }),
	duck.Int("cpus", func(r *RunRow) *int64 { return &r.Allocated.CPUs }),
	duck.Int("mem_mib", func(r *RunRow) *int64 { return &r.Allocated.MemMiB }),
	duck.Int("gpus", func(r *RunRow) *int64 { return &r.Allocated.GPUs }),
	duck.Int("billing", func(r *RunRow) *int64 { return &r.Billing }),
	duck.Int("shards", func(r *RunRow) *int64 { return &r.Shards }),
	duck.Int("mps", func(r *RunRow) *int64 { return &r.MPS }),
	duck.Text("batch_step", func(r *RunRow) *event.Shares { return &r.BatchStep }),
	duck.Text("details", func(r *RunRow) *event.Shares { return &r.Details }),
	duck.Int("load", func(r *RunRow) *int64 { return &r.Load }),
	duck.Int("req_nodes", func(r *RunRow) *int64 { return &r.Requested.Nodes }),
	duck.Int("req_cpus", func(r *RunRow) *int64 { return &r.Requested.CPUs }),
	duck.Int("req_mem_mib", func(r *RunRow) *int64 { return &r.Requested.MemMiB }),
	duck.Int("req_gpus", func(r *RunRow) *int64 { return &r.Requested.GPUs }),
	duck.Int("cpu_millis", func(r *RunRow) *int64 { return &r.CPUMillis }),
	duck.Int("max_rss_kib", func(r *RunRow) *int64 { return &r.MaxRSSKiB }),
	duck.Int("tasks", func(r *RunRow) *int64 { return &r.Tasks }),
	duck.Int("doubts", func(r *RunRow) *event.Uncertainty { return &r.Unsure }),
	duck.Text("windows", func(r *RunRow) *string { return &r.Windows }),
}

var RunsTable = duck.Table[RunRow]{Name: "books.runs", Columns: slices.Concat(runValues, []duck.Column[RunRow]{
	duck.Text("cluster", func(r *RunRow) *string { return &r.Cluster }),
	duck.Text("job_id", func(r *RunRow) *string { return &r.JobID }),
	duck.Text("job_id_raw", func(r *RunRow) *string { return &r.JobIDRaw }),
	duck.Text("state", func(r *RunRow) *event.State { return &r.State }),
	duck.Text("account", func(r *RunRow) *string { return &r.Account }),
	duck.Text("user_name", func(r *RunRow) *string { return &r.User }),
	duck.Text("partition", func(r *RunRow) *string { return &r.Partition }),
	duck.Text("qos", func(r *RunRow) *string { return &r.QOS }),
	duck.Text("reservation", func(r *RunRow) *string { return &r.Reservation }),
	duck.Text("constraints", func(r *RunRow) *string { return &r.Constraints }),
	duck.Text("gpu_type", func(r *RunRow) *string { return &r.GPUType }),
	duck.Text("wckey", func(r *RunRow) *string { return &r.WCKey }),
})}

var RunRows = duck.Table[RunRow]{
	Name: "books.run_rows", Columns: slices.Concat(runValues, storedIDColumns(func(r *RunRow) *StoredID { return &r.StoredID })),
}

var RunIDs = duck.Table[RunID]{Columns: []duck.Column[RunID]{duck.Int("run", func(id *RunID) *RunID { return id })}}

// EachPage reads runs a page at a time, since the driver holds a whole result in memory.
func (b *DB) EachPage(ctx context.Context, where string, size int, visit func([]RunRow) error) error {
	where = Live + " and " + where
	pages, err := duck.Values[int](ctx, b.Conn, fmt.Sprintf("select distinct run // %d from books.run_rows where %s order by 1", size, where))
	if err != nil {
		return err
	}
	for i, n := range pages {
		page, err := RunsTable.Select(ctx, b.Conn, fmt.Sprintf("%s and run >= %d and run < %d order by run", where, n*size, (n+1)*size))
		if err == nil {
			err = visit(page)
		}
		if err != nil {
			return err
		}
		if b.Progress != nil {
			b.Progress(i+1, len(pages))
		}
	}
	return nil
}
