package ledger

import (
	"corehours/ledger/calendar"
	"corehours/ledger/event"
	"corehours/ledger/internal/duck"
	"corehours/ledger/internal/merge"
)

// This file gives each kind of event its Arrow schema and its columns.

// RunID is the ledger's own number for a run, the run_id of the views.
type RunID int64

type runRow struct {
	id RunID
	merge.Record
}

var runs = duck.Table[runRow]{Name: "books.runs", Columns: []duck.Column[runRow]{
	duck.Int("run", func(r *runRow) *RunID { return &r.id }),
	duck.Text("cluster", func(r *runRow) *string { return &r.Cluster }),
	duck.Text("job_id", func(r *runRow) *string { return &r.JobID }),
	duck.Text("job_id_raw", func(r *runRow) *string { return &r.JobIDRaw }),
	duck.Text("state", func(r *runRow) *event.State { return &r.State }),
	duck.Text("account", func(r *runRow) *string { return &r.Account }),
	duck.Text("user_name", func(r *runRow) *string { return &r.User }),
	duck.Text("partition", func(r *runRow) *string { return &r.Partition }),
	duck.Text("qos", func(r *runRow) *string { return &r.QOS }),
	duck.Text("job_name", func(r *runRow) *string { return &r.Name }),
	duck.Text("reservation", func(r *runRow) *string { return &r.Reservation }),
	duck.Text("constraints", func(r *runRow) *string { return &r.Constraints }),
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
}}

type chargeRow struct {
	run                                     RunID
	cluster, jobID, jobIDRaw, account, user string
	state                                   event.State
	event.Charge
}

var charges = duck.Table[chargeRow]{Name: "books.charges", Columns: []duck.Column[chargeRow]{
	duck.Int("run", func(c *chargeRow) *RunID { return &c.run }),
	duck.Text("cluster", func(c *chargeRow) *string { return &c.cluster }),
	duck.Text("job_id", func(c *chargeRow) *string { return &c.jobID }),
	duck.Text("job_id_raw", func(c *chargeRow) *string { return &c.jobIDRaw }),
	duck.Text("state", func(c *chargeRow) *event.State { return &c.state }),
	duck.Text("account", func(c *chargeRow) *string { return &c.account }),
	duck.Text("user_name", func(c *chargeRow) *string { return &c.user }),
	duck.Quarter("quarter", func(c *chargeRow) *calendar.Quarter { return &c.Quarter }),
	duck.Text("group_name", func(c *chargeRow) *string { return &c.Group }),
	duck.Text("pool", func(c *chargeRow) *event.Pool { return &c.Pool }),
	duck.Int("from_time", func(c *chargeRow) *calendar.Time { return &c.Span.From }),
	duck.Int("until_time", func(c *chargeRow) *calendar.Time { return &c.Span.Until }),
	duck.Int("amount", func(c *chargeRow) *event.Amount { return &c.Amount }),
	duck.Text("driver", func(c *chargeRow) *event.Driver { return &c.Driver }),
	duck.Text("rule", func(c *chargeRow) *string { return &c.Rule }),
	duck.Bool("unknown_size", func(c *chargeRow) *bool { return &c.UnknownSize }),
	duck.Int("millis", func(c *chargeRow) *int64 { return &c.Millis }),
	duck.Int("cpus", func(c *chargeRow) *event.Amount { return &c.CPUs }),
	duck.Int("gpus", func(c *chargeRow) *event.Amount { return &c.GPUs }),
	duck.Int("node_cores", func(c *chargeRow) *event.Amount { return &c.NodeCores }),
	duck.Int("cores", func(c *chargeRow) *event.Amount { return &c.Cores }),
	duck.Int("memory", func(c *chargeRow) *event.Amount { return &c.Memory }),
	duck.Int("premium", func(c *chargeRow) *event.Amount { return &c.Premium }),
}}

var hardware = duck.Table[event.Node]{Name: "books.hardware", Columns: []duck.Column[event.Node]{
	duck.Text("cluster", func(n *event.Node) *string { return &n.Cluster }),
	duck.Text("node", func(n *event.Node) *string { return &n.Name }),
	duck.Int("from_time", func(n *event.Node) *calendar.Time { return &n.Since }),
	duck.Int("cores", func(n *event.Node) *int64 { return &n.Cores }),
	duck.Int("cpus", func(n *event.Node) *int64 { return &n.CPUs }),
	duck.Int("mem_mib", func(n *event.Node) *int64 { return &n.MemMiB }),
	duck.Int("gpus", func(n *event.Node) *int64 { return &n.GPUs }),
	duck.Int("weight", func(n *event.Node) *int64 { return &n.Weight }),
	duck.Text("features", func(n *event.Node) *string { return &n.Features }),
	duck.Text("gpu_type", func(n *event.Node) *string { return &n.GPUType }),
}}

var outages = duck.Table[event.Outage]{Name: "books.outages", Columns: []duck.Column[event.Outage]{
	duck.Text("cluster", func(o *event.Outage) *string { return &o.Cluster }),
	duck.Text("node", func(o *event.Outage) *string { return &o.Node }),
	duck.Int("start", func(o *event.Outage) *calendar.Time { return &o.Start }),
	duck.Text("kind", func(o *event.Outage) *event.OutageKind { return &o.Kind }),
	duck.Int("finish", func(o *event.Outage) *calendar.Time { return &o.End }),
	duck.Text("reason", func(o *event.Outage) *string { return &o.Reason }),
}}

type sampleRow struct {
	event.Sample
	loadHundredths int64
}

var samples = duck.Table[sampleRow]{Name: "books.samples", Columns: []duck.Column[sampleRow]{
	duck.Text("cluster", func(s *sampleRow) *string { return &s.Cluster }),
	duck.Text("node", func(s *sampleRow) *string { return &s.Node }),
	duck.Int("time", func(s *sampleRow) *calendar.Time { return &s.Time }),
	duck.Text("state", func(s *sampleRow) *string { return &s.State }),
	duck.Int("load_hundredths", func(s *sampleRow) *int64 { return &s.loadHundredths }),
	duck.Int("cpus", func(s *sampleRow) *int64 { return &s.AllocCPUs }),
	duck.Int("mem_mib", func(s *sampleRow) *int64 { return &s.AllocMemMiB }),
}}

var associations = duck.Table[event.Association]{Name: "books.associations", Columns: []duck.Column[event.Association]{
	duck.Text("cluster", func(a *event.Association) *string { return &a.Cluster }),
	duck.Text("account", func(a *event.Association) *string { return &a.Account }),
	duck.Text("user_name", func(a *event.Association) *string { return &a.User }),
	duck.Text("parent", func(a *event.Association) *string { return &a.Parent }),
	duck.Int("shares", func(a *event.Association) *int64 { return &a.Shares }),
}}

var rejects = duck.Table[Reject]{Name: "books.rejects", Columns: []duck.Column[Reject]{
	duck.Int("id", func(r *Reject) *int64 { return &r.ID }),
	duck.Text("source", func(r *Reject) *string { return &r.Source }),
	duck.Int("line", func(r *Reject) *int64 { return &r.Line }),
	duck.Text("reason", func(r *Reject) *string { return &r.Reason }),
	duck.Text("text", func(r *Reject) *string { return &r.Text }),
	duck.Text("cluster", func(r *Reject) *string { return &r.Cluster }),
	duck.Text("job_id", func(r *Reject) *string { return &r.JobID }),
	duck.Int("submit", func(r *Reject) *calendar.Time { return &r.Submit }),
}}

// ClusterSpan is a time in one cluster's history.
type ClusterSpan struct {
	Cluster string
	calendar.Span
}

var clusterSpanColumns = []duck.Column[ClusterSpan]{
	duck.Text("cluster", func(s *ClusterSpan) *string { return &s.Cluster }),
	duck.Int("from_time", func(s *ClusterSpan) *calendar.Time { return &s.From }),
	duck.Int("until_time", func(s *ClusterSpan) *calendar.Time { return &s.Until }),
}

var (
	reach    = duck.Table[ClusterSpan]{Name: "books.reach", Columns: clusterSpanColumns}
	coverage = duck.Table[ClusterSpan]{Name: "books.coverage", Columns: clusterSpanColumns}
)
