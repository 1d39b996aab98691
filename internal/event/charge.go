package event

import (
	"corehours/internal/calendar"
)

// Amount counts milli-core-seconds or, in a pool with another unit, the same part of that unit.
type Amount int64

// Hour is one core-hour.
const Hour Amount = 3_600_000

// Hours is for display only.
func (a Amount) Hours() float64 { return float64(a) / float64(Hour) }

// Pool names an allocation that charges are set against. A rule may name others than these.
type Pool string

// The pools that ownership gives.
const (
	Owner   Pool = "owner"
	Guest   Pool = "guest"
	General Pool = "general"
)

// Driver names the resource that decided a charge.
type Driver string

// The drivers. Cores win a tie.
const (
	ByCores  Driver = "cores"
	ByMemory Driver = "memory"
	ByGPUs   Driver = "gpus"
)

// Charge is what one run costs in one quarter and pool, for one group.
type Charge struct {
	Quarter calendar.Quarter
	Group   string
	Pool    Pool
	Span    calendar.Span
	Amount  Amount

	Driver      Driver
	Rule        string // empty for the default
	UnknownSize bool   // some node was charged by its CPUs, for want of an inventory that fits the run
	Evidence    Evidence
	OnNodes     string // such as "a,b=600;c=100": the amount by nodes, unless it is even over all of the run's

	// What the amount was made from, each summed over nodes and time.
	Millis    int64  // the time charged, less suspension
	CPUs      Amount // allocated CPUs, unpriced
	GPUs      Amount
	NodeCores Amount // all physical cores of the nodes
	Cores     Amount // node cores x CPU fraction
	Memory    Amount // node cores x memory fraction
	Premium   Amount // how much less the run would have cost with no memory
}

// NodeUse is the physical cores that a run held on one node, for utilisation.
type NodeUse struct {
	Node    *Node
	Quarter calendar.Quarter
	Owner   string // the node's, at that time
	Guest   bool   // the run's group was not its owner
	Cores   Amount
	GPUs    Amount
}

// Bill is the whole price of a run.
type Bill struct {
	Charges      []Charge
	Uses         []NodeUse
	UnknownNodes []string
	SmallNodes   []string // the run held more than the inventory gives them
	Unseen       Quantity // a rule charged by this, and the record shows none
}

// Quantity names something that a record may be unable to show.
type Quantity string

// The quantities.
const (
	GPUCount     Quantity = "GPUs"
	BillingCount Quantity = "billing"
)

// Kind says why an entry was posted.
type Kind string

// The kinds of entry.
const (
	KindCharge    Kind = "charge"
	KindOwnership Kind = "ownership"
	KindAward     Kind = "award"
	KindCarryOver Kind = "carry-over"
	KindCredit    Kind = "credit"
	KindGrant     Kind = "grant"
	KindTransfer  Kind = "transfer"
	KindRefund    Kind = "refund"
	KindOtherUse  Kind = "other-use"  // use that is no job
	KindAwardLeft Kind = "award-left" // of a dated award, from the quarter before
	KindExpiry    Kind = "expiry"     // of a dated award
)

// Allotment is an amount in a group's favour.
type Allotment struct {
	Kind    Kind
	Quarter calendar.Quarter
	Group   string
	Pool    Pool
	Amount  Amount
}
