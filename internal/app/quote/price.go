package quote

import (
	"cmp"
	"slices"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

// Price is what the ledger would charge for the job, were it to start now.
type Price struct {
	Group        string    `json:"group,omitempty"`
	Rates        []Rate    `json:"rates"`
	LimitSeconds int64     `json:"time_limit_seconds,omitempty"`
	Jobs         int       `json:"jobs"`                    // more than one for an array
	ToLimit      []Charge  `json:"to_time_limit,omitempty"` // for all the jobs
	Balances     []Balance `json:"balances,omitempty"`

	limitFrom string // where the time limit came from
}

// Rate is the price of an hour on those of the job's nodes that are alike.
type Rate struct {
	Nodes      string       `json:"nodes"`
	Pool       event.Pool   `json:"pool"`
	Unit       string       `json:"unit"`
	PerHour    float64      `json:"per_hour"`
	Driver     event.Driver `json:"driver"`
	Rule       string       `json:"rule,omitempty"`
	Arithmetic string       `json:"arithmetic"`
}

// Charge is what the job costs in one quarter and pool if it runs to its time limit.
type Charge struct {
	Quarter calendar.Quarter `json:"quarter"`
	Pool    event.Pool       `json:"pool"`
	Unit    string           `json:"unit"`
	Amount  float64          `json:"amount"`
}

// Balance is what the group has left in a pool that the job would draw on.
type Balance struct {
	Quarter calendar.Quarter `json:"quarter"`
	Pool    event.Pool       `json:"pool"`
	Unit    string           `json:"unit"`
	Before  float64          `json:"before"`
	After   *float64         `json:"after,omitempty"` // unknown without a time limit
}

// price prices the record that sacct would show, totals and all, so that the quote is the later bill.
func (d *Desk) price(t trial) *Price {
	r, total, partition := t.request, t.total(), t.job.Partition
	run := event.Run{
		Cluster: d.ClusterName, State: event.Completed, Account: r.Account, Partition: partition.Name, QOS: r.QOS,
		Submit: d.Now, Start: d.Now, End: d.Now.Add(1), NodeList: d.nodeList(t.placement),
		Allocated: event.Resources{Nodes: int64(len(t.placement)), CPUs: int64(total.CPUs), MemMiB: total.MemMiB, GPUs: int64(total.GPUs)},
	}
	p := &Price{Jobs: max(1, r.ArrayTasks), LimitSeconds: cmp.Or(r.Seconds, partition.DefaultSeconds, partition.MaxSeconds) % cluster.Unlimited}
	if r.Account != "" {
		p.Group = d.Pricer.Group(d.ClusterName, r.Account, run.User, d.Now)
	}
	for _, s := range d.Pricer.Explain(&run).Shares {
		p.Rates = append(p.Rates, Rate{s.NodeList, s.Pool, d.Policy.Unit(s.Pool), s.Rate, s.Driver, s.Rule, s.Arithmetic})
	}
	switch {
	case p.LimitSeconds == 0:
		return p
	case r.Seconds > 0:
		p.limitFrom = "its time limit"
	default:
		p.limitFrom = "the partition's time limit"
	}
	var bill event.Bill
	run.End = d.Now.Add(calendar.Seconds(min(p.LimitSeconds, longestPriced)))
	d.Pricer.Price(&run, &bill)
	for _, c := range bill.Charges {
		p.ToLimit = append(p.ToLimit, Charge{Quarter: c.Quarter, Pool: c.Pool, Unit: d.Policy.Unit(c.Pool), Amount: c.Amount.Hours() * float64(p.Jobs)})
	}
	return p
}

// longestPriced keeps an absurd time limit from overflowing the amounts: ten years, in seconds.
const longestPriced = 3653 * 86400

func (d *Desk) addBalances(p *Price) {
	if d.Balance == nil || p.Group == "" {
		return
	}
	for _, c := range p.ToLimit {
		before := d.Balance(c.Quarter, p.Group, c.Pool).Hours()
		p.Balances = append(p.Balances, Balance{c.Quarter, c.Pool, c.Unit, before, new(before - c.Amount)})
	}
	quarter := d.Policy.Calendar.Quarter(d.Now)
	for _, rate := range p.Rates {
		if !slices.ContainsFunc(p.Balances, func(b Balance) bool { return b.Pool == rate.Pool }) {
			p.Balances = append(p.Balances, Balance{quarter, rate.Pool, rate.Unit, d.Balance(quarter, p.Group, rate.Pool).Hours(), nil})
		}
	}
}

// perHour adds up the rates. The unit is empty if they are in several.
func (p *Price) perHour() (total float64, unit string) {
	for i, rate := range p.Rates {
		if total += rate.PerHour; i == 0 {
			unit = rate.Unit
		} else if rate.Unit != unit {
			unit = ""
		}
	}
	return total, unit
}

func (d *Desk) names(nodes []int) string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = d.State.Cluster().Nodes[node].Name
	}
	return hostlist.Compress(names)
}
