package store

import (
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/ledger/store/duck"
)

// This file gives each kind of event but runs its Arrow schema and its columns.

var HardwareTable = duck.Table[event.Node]{Name: "books.hardware", Columns: []duck.Column[event.Node]{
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
	duck.Int("shards", func(n *event.Node) *int64 { return &n.Shards }),
	duck.Int("mps", func(n *event.Node) *int64 { return &n.MPS }),
	duck.Int("threads_per_cpu", func(n *event.Node) *int64 { return &n.ThreadsPerCPU }),
	duck.Text("presence", func(n *event.Node) *event.Presence { return &n.Presence }),
}}

var OutagesTable = duck.Table[event.Outage]{Name: "books.outages", Columns: []duck.Column[event.Outage]{
	duck.Text("cluster", func(o *event.Outage) *string { return &o.Cluster }),
	duck.Text("node", func(o *event.Outage) *string { return &o.Node }),
	duck.Int("start", func(o *event.Outage) *calendar.Time { return &o.Start }),
	duck.Text("kind", func(o *event.Outage) *event.OutageKind { return &o.Kind }),
	duck.Int("finish", func(o *event.Outage) *calendar.Time { return &o.End }),
	duck.Text("reason", func(o *event.Outage) *string { return &o.Reason }),
}}

type SampleRow struct {
	event.Sample
	LoadHundredths int64
}

var SamplesTable = duck.Table[SampleRow]{Name: "books.samples", Columns: []duck.Column[SampleRow]{
	duck.Text("cluster", func(s *SampleRow) *string { return &s.Cluster }),
	duck.Text("node", func(s *SampleRow) *string { return &s.Node }),
	duck.Int("time", func(s *SampleRow) *calendar.Time { return &s.Time }),
	duck.Text("state", func(s *SampleRow) *string { return &s.State }),
	duck.Int("load_hundredths", func(s *SampleRow) *int64 { return &s.LoadHundredths }),
	duck.Int("cpus", func(s *SampleRow) *int64 { return &s.AllocCPUs }),
	duck.Int("mem_mib", func(s *SampleRow) *int64 { return &s.AllocMemMiB }),
}}

var AssociationsTable = duck.Table[event.Association]{Name: "books.associations", Columns: []duck.Column[event.Association]{
	duck.Text("cluster", func(a *event.Association) *string { return &a.Cluster }),
	duck.Text("account", func(a *event.Association) *string { return &a.Account }),
	duck.Text("user_name", func(a *event.Association) *string { return &a.User }),
	duck.Int("from_time", func(a *event.Association) *calendar.Time { return &a.Since }),
	duck.Text("parent", func(a *event.Association) *string { return &a.Parent }),
	duck.Int("shares", func(a *event.Association) *int64 { return &a.Shares }),
}}

// ReservationsTable holds those whose idle time a site charges.
var ReservationsTable = duck.Table[event.Reservation]{Name: "books.reservations", Columns: []duck.Column[event.Reservation]{
	duck.Text("cluster", func(r *event.Reservation) *string { return &r.Cluster }),
	duck.Text("name", func(r *event.Reservation) *string { return &r.Name }),
	duck.Int("from_time", func(r *event.Reservation) *calendar.Time { return &r.Span.From }),
	duck.Int("until_time", func(r *event.Reservation) *calendar.Time { return &r.Span.Until }),
	duck.Int("cpus", func(r *event.Reservation) *int64 { return &r.CPUs }),
	duck.Text("node_list", func(r *event.Reservation) *string { return &r.NodeList }),
	duck.Text("accounts", func(r *event.Reservation) *string { return &r.Accounts }),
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
	RecordedSpansTable = duck.Table[ClusterSpan]{Name: "books.reach", Columns: clusterSpanColumns}
	CoverageTable      = duck.Table[ClusterSpan]{Name: "books.coverage", Columns: clusterSpanColumns}
)

// ClosedBalance is a balance as its quarter was closed.
type ClosedBalance struct {
	Quarter                   calendar.Quarter
	Group                     string
	Pool                      event.Pool
	Allocated, Used, Adjusted event.Amount
}

var LostClosings = duck.Table[ClosedBalance]{Name: "books.lost_closings", Columns: []duck.Column[ClosedBalance]{
	duck.Quarter("quarter", func(b *ClosedBalance) *calendar.Quarter { return &b.Quarter }),
	duck.Text("group_name", func(b *ClosedBalance) *string { return &b.Group }),
	duck.Text("pool", func(b *ClosedBalance) *event.Pool { return &b.Pool }),
	duck.Int("allocated", func(b *ClosedBalance) *event.Amount { return &b.Allocated }),
	duck.Int("used", func(b *ClosedBalance) *event.Amount { return &b.Used }),
	duck.Int("adjusted", func(b *ClosedBalance) *event.Amount { return &b.Adjusted }),
}}

var DetailsTable = duck.Table[event.JobDetails]{Name: "books.job_details", Columns: []duck.Column[event.JobDetails]{
	duck.Text("cluster", func(d *event.JobDetails) *string { return &d.Cluster }),
	duck.Text("job_id_raw", func(d *event.JobDetails) *string { return &d.JobIDRaw }),
	duck.Int("submit", func(d *event.JobDetails) *calendar.Time { return &d.Submit }),
	duck.Text("job_id", func(d *event.JobDetails) *string { return &d.JobID }),
	duck.Text("shares", func(d *event.JobDetails) *event.Shares { return &d.Shares }),
}}

var SettingsTable = duck.Table[event.Setting]{Name: "books.settings", Columns: []duck.Column[event.Setting]{
	duck.Text("cluster", func(s *event.Setting) *string { return &s.Cluster }),
	duck.Text("name", func(s *event.Setting) *event.SettingName { return &s.Name }),
	duck.Text("value", func(s *event.Setting) *string { return &s.Value }),
}}
