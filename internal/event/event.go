// Package event is the vocabulary that every stage shares: what happened to jobs and nodes, and what it cost.
// Imported and simulated history are the same events.
package event

import (
	"fmt"

	"corehours/internal/calendar"
)

// Event is one fact for the ledger: a *Run, JobDetails, Node, Outage, Sample, Association, Setting, Reject or Doubt.
// An empty Cluster means that the source names none.
type Event interface{ isEvent() }

// Sink receives events. It copies what it keeps, so a source may reuse a *Run.
type Sink func(Event) error

// Node is a node's hardware and place in the cluster, from one inventory.
type Node struct {
	Cluster, Name string
	Since         calendar.Time // zero when the source gives no date
	Hardware
	Weight   int64
	Features string // comma-separated
	GPUType  string
	Presence Presence
}

// Presence says when a node is part of its cluster.
type Presence string

// The kinds of presence. Ledgers keep these words.
const (
	Normal Presence = ""
	Future Presence = "future" // State=FUTURE: named in slurm.conf, but not there yet
	Cloud  Presence = "cloud"  // State=CLOUD: there only while it runs jobs
	Absent Presence = "absent" // not yet bought, or retired: the inventory of that time lacks it
)

// Hardware is what a price depends on.
type Hardware struct {
	Cores  int64 // physical cores, those reserved for the system among them
	CPUs   int64 // what Slurm can allocate, threads or cores, net of those reserved
	MemMiB int64 // RealMemory net of MemSpecLimit; 1 where it is unset
	GPUs   int64
	Shards int64 // gres/shard, over all its GPUs
	MPS    int64 // gres/mps, over all its GPUs

	ThreadsPerCPU int64 // where Slurm counts cores with several threads as CPUs; otherwise zero
}

// TracksMemory is false where RealMemory was left at Slurm's default.
func (h Hardware) TracksMemory() bool { return h.MemMiB > 1 }

// OutageKind says why a node took no jobs.
type OutageKind string

// The kinds of outage.
const (
	Down  OutageKind = "down"
	Drain OutageKind = "drain"
)

// Outage is a time in which a node was out of service. It is known by cluster, node and start.
type Outage struct {
	Cluster, Node string
	Kind          OutageKind
	Start, End    calendar.Time // End is zero while it lasts
	Reason        string
}

// Sample is a node's load and allocation at one moment.
type Sample struct {
	Cluster, Node string
	Time          calendar.Time // zero when the source gives no date
	State         string        // as Slurm prints it, such as MIXED or IDLE+DRAIN
	CPULoad       float64       // negative when not reported
	AllocCPUs     int64
	AllocMemMiB   int64
}

// Association places an account in the account tree or, when it has a User, a user in an account.
type Association struct {
	Cluster, Account string
	User             string
	Parent           string // of an account; empty for the root
	Shares           int64
	Since            calendar.Time // zero when the source gives no date
}

// Reservation is CPUs that were set aside for some accounts. One that was changed is a Reservation for each of its forms.
type Reservation struct {
	Cluster, Name string
	Span          calendar.Span // as far as it has come to pass
	CPUs          int64
	NodeList      string
	Accounts      string // between commas, one for each association that it was for
}

// Reject is a row that could not be read.
type Reject struct {
	Source string
	Line   int64
	Reason string
	Text   string

	// The run that the row was about, as far as that could be read: a good record of it clears the reject.
	Cluster, JobID string
	Submit         calendar.Time
}

// Setting is a fact about a cluster's configuration.
type Setting struct {
	Cluster string
	Name    SettingName
	Value   string
}

// SettingName names one. Ledgers keep these words.
type SettingName string

// The settings.
const (
	SlurmVersion    SettingName = "slurm version"
	AllocatesMemory SettingName = "allocates memory" // true or false
)

// Doubt is a reason to think that the charges of some time are wrong, though their records could be read.
type Doubt struct {
	Cause          DoubtCause
	Cluster, JobID string // one of the jobs in doubt
	Span           calendar.Span
}

// MaxRejects is more bad rows than any export of the right kind has.
const MaxRejects = 100_000

// TooManyRejects refuses a file at the row that takes it past MaxRejects.
func TooManyRejects(source string, line int64, reason string) error {
	return fmt.Errorf("%s:%d: more than the limit of %d rows cannot be read, this one because %s; check the file's columns, or export it again",
		source, line, MaxRejects, reason)
}

// DoubtCause says what is in doubt. Ledgers keep these words.
type DoubtCause string

// The causes.
const (
	HiddenReruns DoubtCause = "no duplicates"
	NoMemory     DoubtCause = "no memory"
	Runaway      DoubtCause = "runaway"
	InboxGap     DoubtCause = "inbox gap"
)

func (*Run) isEvent()        {}
func (Node) isEvent()        {}
func (Outage) isEvent()      {}
func (Sample) isEvent()      {}
func (Association) isEvent() {}
func (Reject) isEvent()      {}

func (JobDetails) isEvent()  {}
func (Setting) isEvent()     {}
func (Doubt) isEvent()       {}
func (Reservation) isEvent() {}
