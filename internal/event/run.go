package event

import "corehours/internal/calendar"

// State is the first word of a Slurm job state.
type State string

// The states that the product itself produces or acts on. A record may carry any other.
const (
	Pending   State = "PENDING"
	Running   State = "RUNNING"
	Suspended State = "SUSPENDED"
	Completed State = "COMPLETED"
	Cancelled State = "CANCELLED"
	Failed    State = "FAILED"
	Timeout   State = "TIMEOUT"
	NodeFail  State = "NODE_FAIL"
	Preempted State = "PREEMPTED"
	Requeued  State = "REQUEUED"
	Resizing  State = "RESIZING"
	Unknown   State = "UNKNOWN" // of a run that has ended, where the source gives no state
)

// Uncertainty marks the parts of a record that its source left uncertain, so that a surer record of the run can win.
type Uncertainty uint8

const (
	// MemRounded is memory printed with decimals, such as 1.00T, by an export without --noconvert.
	MemRounded Uncertainty = 1 << iota
	// MemRequested is memory taken from ReqMem, because the record has no AllocTRES.
	MemRequested
	// HourRepeated is a Submit or Start in the repeated autumn hour that nothing else settles. The earlier reading is given.
	HourRepeated
	// EndCut is an End that may be the edge of a --truncate window.
	EndCut
	// SuspensionInside is a source with neither Elapsed nor Suspended, so that any suspension lies unseen between Start and End.
	SuspensionInside
	// SuspensionOutside is an End worked out from Elapsed alone, and so too early by any suspension.
	SuspensionOutside
	// LimitUnknown is an unfinished run whose source has no time limits.
	LimitUnknown
	// StartUncut is a Start that cannot be the edge of a --truncate window, since its export has an earlier one.
	StartUncut
)

// Resources are totals over all the nodes of a run.
type Resources struct {
	Nodes, CPUs, MemMiB, GPUs int64
}

// Run is one Slurm record, known by cluster, raw job id and submit time. It carries the job's submit, start and end events.
// Requeues and resizes are further runs; steps are not. A field that the source lacks is zero.
type Run struct {
	Cluster  string
	JobID    string // Slurm's display form, such as 20_1 or 40+0
	JobIDRaw string // the same as JobID where the source does not give it
	State    State

	Account, User, Partition, QOS string
	Name, Reservation             string
	Constraints, WCKey            string

	Submit, Eligible calendar.Time
	Start            calendar.Time // as recorded; zero for a run that never held a node
	End              calendar.Time // for an unfinished run, as far as the source saw it; zero while pending
	Suspended        calendar.Seconds
	TimeLimit        calendar.Seconds // zero for none
	Unfinished       bool

	NodeList  string    // a host list; empty for a run that never started
	Allocated Resources // zero for a run that never started
	Requested Resources

	// The rest of AllocTRES.
	GPUType     string // comma-separated, if the run held several types
	Billing     int64
	Shards, MPS int64 // gres/shard and gres/mps, over all nodes

	// What a run on several nodes held on each, as far as a source says.
	BatchStep Shares // on the node of its batch script
	Details   Shares // on every node, from scontrol, whose CPUs are threads

	// What the steps measured. Zero means not measured.
	CPUMillis int64 // TotalCPU
	MaxRSSKiB int64 // the largest task of any step
	Tasks     int64 // the most tasks that measured steps had at once, counted in tasks of that size

	Unsure Uncertainty
}

// Started reports whether the run ever held nodes.
func (r *Run) Started() bool { return r.Start != 0 }

// Held is the time for which the run held its nodes, as far as its record shows.
// After a resize Slurm repeats the first Start, so the later of Start and Submit counts.
func (r *Run) Held() calendar.Span {
	if !r.Started() {
		return calendar.Span{}
	}
	from := max(r.Start, r.Submit)
	return calendar.Span{From: from, Until: max(from, r.End)}
}

// Charged is the part of Held that is paid for: an unfinished run pays at most to its time limit, which a resize does not renew.
func (r *Run) Charged() calendar.Span {
	span := r.Held()
	if r.Unfinished && r.TimeLimit > 0 {
		span.Until = max(span.From, min(span.Until, r.Start.Add(r.TimeLimit+r.Suspended)))
	}
	return span
}

// RunSeconds is the charged time, less suspension.
func (r *Run) RunSeconds() calendar.Seconds { return max(0, r.Charged().Length()-r.Suspended) }

// HasGPUs reports whether the run held any GPU, or part of one.
func (r *Run) HasGPUs() bool { return r.Allocated.GPUs > 0 || r.Shards > 0 || r.MPS > 0 }
