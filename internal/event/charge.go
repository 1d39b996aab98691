package event

import (
	"math"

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

// Charge is what one run costs in one quarter and pool.
type Charge struct {
	Quarter calendar.Quarter
	Group   string
	Pool    Pool
	Span    calendar.Span
	Amount  Amount

	Driver      Driver
	Rule        string // empty for the default
	UnknownSize bool   // some node was charged by its CPUs, for want of an inventory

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
}

// Bill is the whole price of a run.
type Bill struct {
	Charges      []Charge
	Uses         []NodeUse
	UnknownNodes []string
}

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
)

// Allotment is an amount in a group's favour.
type Allotment struct {
	Kind    Kind
	Quarter calendar.Quarter
	Group   string
	Pool    Pool
	Amount  Amount
}

// Facts are what a ledger knows that prices depend on.
type Facts struct {
	Nodes    []Node // every dated version of every node
	Accounts []Association
}

// Period is what a ledger knows that allotments depend on.
type Period struct {
	First, Last calendar.Quarter // that its records and entries span; zero while it has none
	Outages     []Outage         // without overlaps, and each with an End: one that lasts ends where the data reach
	Closing     []Allotment      // the balances of closed quarters
}

// Terms are the parts of a policy that views and statements show.
type Terms struct {
	Groups   []string
	Holdings []Holding
	Pools    []PoolTerms
	Splits   []Split
	Rules    []RuleTerms
}

// RuleTerms say in words how a rule prices, in a quarter that it touches.
type RuleTerms struct {
	Quarter    calendar.Quarter
	Name, Text string
	BySize     bool // fewer cores or less memory can lower a charge
}

// Holding says who owned a node for a time. For a node that was ever owned, holdings cover all time; Group is empty in the gaps.
type Holding struct {
	Cluster, Node, Group string
	Span                 calendar.Span
}

// PoolTerms are a pool's unit and price in one quarter.
type PoolTerms struct {
	Quarter     calendar.Quarter
	Pool        Pool
	Unit        string
	Currency    string // empty where the pool has no price
	Decimals    int64  // of the currency
	PriceMicros int64  // millionths of the currency for one unit
	CarryOver   Amount // the most that carries over; zero if nothing does
}

// NoCap is the CarryOver of a pool in which all that is left carries over.
const NoCap Amount = math.MaxInt64

// Split is a cost centre's part of a group's costs in one quarter.
type Split struct {
	Quarter    calendar.Quarter
	Group      string
	CostCentre string
	Millionths int64
}
