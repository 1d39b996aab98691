package event

import (
	"math"

	"corehours/internal/calendar"
)

// Facts are what a ledger knows that prices depend on.
type Facts struct {
	Nodes       []Node        // every dated version of every node
	Accounts    []Association // likewise
	Settings    []Setting
	FormerNames []string           // of groups
	FirstRules  []calendar.Quarter // were closed under the first revision of the arithmetic, which they keep
}

// Period is what a ledger knows that allotments depend on.
type Period struct {
	First, Last calendar.Quarter // that its records and entries span; zero while it has none
	Reached     calendar.Time    // by the latest job record, or the end of the last closed quarter
	Closing     calendar.Quarter // is about to be closed; zero for none
	Closed      []calendar.Quarter
	Outages     []Outage    // without overlaps, and each with an End: one that lasts ends where the data reach
	Balances    []Allotment // of closed quarters
	ByHand      []Allotment // grants and transfers
	Opened      []Allotment // what dated awards have brought into quarters; it is fixed once the quarter before is closed
	Use         []Use       // in order of time
}

// Use is a group's use of a pool, less refunds, over a time in which no award, price or payer changes.
type Use struct {
	Quarter calendar.Quarter
	Group   string
	Pool    Pool
	Span    calendar.Span
	Amount  Amount
}

// Due is what follows from a period.
type Due struct {
	Allotments []Allotment
	Awards     []AwardState
	Uncovered  []Amount // for each of the period's uses, the part that no allocation covered
}

// AwardState is a dated award, and what has become of it.
type AwardState struct {
	Group, Name           string
	Pool                  Pool
	Span                  calendar.Span
	Amount, Used, Expired Amount
}

// Remaining is what can still be used.
func (a AwardState) Remaining() Amount { return a.Amount - a.Used - a.Expired }

// Membership says which group pays for a user's jobs under an account, from a time until the next membership.
type Membership struct {
	Cluster, Account, User string
	From                   calendar.Time
	Group                  string
}

// Terms are the parts of a policy that views and statements show.
type Terms struct {
	Groups   []GroupTerms
	Labels   []Label
	Leaders  []Leader
	Holdings []Holding
	Pools    []PoolTerms
	Rules    []RuleTerms
	Tariff
}

// GroupTerms are a group of the site file.
type GroupTerms struct {
	Name      string
	HasPayers bool // it has cost centres, at some time
}

// Label is a group's college, department or the like.
type Label struct{ Group, Name, Value string }

// Leader is a Slurm user who may see all of a group.
type Leader struct{ Group, User string }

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

// PoolTerms are a pool's unit and carry-over in one quarter.
type PoolTerms struct {
	Quarter   calendar.Quarter
	Pool      Pool
	Unit      string
	CarryOver Amount // the most that carries over; zero if nothing does
}

// NoCap is the CarryOver of a pool in which all that is left carries over.
const NoCap Amount = math.MaxInt64
