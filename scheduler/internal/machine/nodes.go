package machine

import (
	"cmp"
	"fmt"
	"strings"

	"corehours/internal/calendar"
	"corehours/internal/slurmvalue"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
	"corehours/scheduler/internal/engine"
	"corehours/scheduler/internal/plan"
)

// Nodes is a cluster, handed out core by core by the allocator.
type Nodes struct {
	state      *alloc.State
	cluster    *cluster.Cluster
	partitions map[*cluster.Partition]*partition
	cpus       int

	// Requests are resolved once: found by their address if possible, and otherwise by what they say.
	byAddress map[*cluster.Request][]resolved
	byContent map[string][]resolved
}

// resolved is a request in one of its partitions.
type resolved struct {
	shape *engine.Shape
	err   error
}

// NewNodes returns the cluster with nothing running.
func NewNodes(c *cluster.Cluster) (*Nodes, error) {
	state, err := alloc.New(c)
	if err != nil {
		return nil, err
	}
	m := &Nodes{
		state: state, cluster: c, partitions: map[*cluster.Partition]*partition{},
		byAddress: map[*cluster.Request][]resolved{}, byContent: map[string][]resolved{},
	}
	for i := range c.Nodes {
		m.cpus += c.Nodes[i].CPUs
	}
	return m, nil
}

// Capacity is what jobs can have of each node.
func (m *Nodes) Capacity() []plan.Amount {
	capacity := make([]plan.Amount, len(m.cluster.Nodes))
	for node := range capacity {
		capacity[node] = engine.AmountOf(m.state.Capacity(node))
	}
	return capacity
}

// Admit keeps those of a job's partitions that could run it. If none could, it gives the reason of the first.
func (m *Nodes) Admit(job *cluster.Submission) (choices []engine.Choice, err error) {
	for _, r := range m.resolve(job.Request) {
		var limit int64
		if r.err == nil {
			limit, r.err = admit(job, r.shape.Partition.Partition)
		}
		if err = cmp.Or(err, r.err); r.err == nil {
			choices = append(choices, engine.Choice{Shape: r.shape, Limit: calendar.Seconds(limit)})
		}
	}
	if len(choices) > 0 {
		return choices, nil
	}
	return nil, err
}

// admit checks what differs among jobs of one shape, and settles the time limit.
func admit(job *cluster.Submission, p *cluster.Partition) (limit int64, err error) {
	if account := cmp.Or(job.Account, job.Request.Account); account != "" && !job.AccountAdmitted && !p.Admits(account) {
		return 0, fmt.Errorf("account %.60q may not use partition %s", account, p.Name)
	}
	limit = cmp.Or(job.LimitSeconds, job.Request.Seconds, p.DefaultSeconds, p.MaxSeconds)
	if p.MaxSeconds > 0 && limit > p.MaxSeconds && !job.LimitAdmitted {
		return 0, fmt.Errorf("the time limit is longer than the %s that partition %s allows (MaxTime)", slurmvalue.Clock(p.MaxSeconds), p.Name)
	}
	return limit % cluster.Unlimited, nil // to the engine, zero is no limit
}

func (m *Nodes) resolve(address *cluster.Request) []resolved {
	if known, ok := m.byAddress[address]; ok {
		return known
	}
	r := *address
	r.Name, r.Account, r.User, r.QOS, r.Seconds, r.Nice, r.NoRequeue, r.ArrayTasks = "", "", "", "", 0, 0, false, 0
	content := fmt.Sprint(r)
	if m.byContent[content] == nil {
		for r.Partition = range strings.SplitSeq(address.Partition, ",") {
			var shape *engine.Shape
			job, err := m.state.Prepare(r)
			if err == nil {
				shape = m.shape(job, &r)
			} else if m.cluster.Partition(r.Partition) == nil { // sbatch refuses the whole list
				m.byContent[content] = []resolved{{err: err}}
				break
			}
			m.byContent[content] = append(m.byContent[content], resolved{shape, err})
		}
	}
	m.byAddress[address] = m.byContent[content]
	return m.byContent[content]
}

// Take commits shares.
func (m *Nodes) Take(shares []alloc.Share) { m.state.Take(shares) }

// Release frees shares.
func (m *Nodes) Release(shares []alloc.Share) { m.state.Release(shares) }

// SetUp says whether a node takes new jobs.
func (m *Nodes) SetUp(node int, up bool) {
	if up {
		m.state.SetState(node, cluster.Idle)
	} else {
		m.state.SetState(node, cluster.Drain)
	}
}
