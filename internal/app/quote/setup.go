package quote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"corehours/ingest/inventory"
	"corehours/ingest/showjob"
	"corehours/ingest/slurmconf"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/site"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/pricing"
	"corehours/scheduler/alloc"
	"corehours/scheduler/cluster"
)

// Setup says where a desk gets its cluster, policy and balances.
type Setup struct {
	Site         *site.Site // without a site file, one with no Path and the default policy
	Cluster      string
	SlurmConf    string // outranks the site's
	WantsBalance bool
	Now          calendar.Time
	Warn         func(string)
}

// NewDesk loads an empty cluster and its prices. It reads the snapshot only for a balance.
func NewDesk(ctx context.Context, setup Setup) (*Desk, error) {
	c, err := setup.loadCluster()
	if err != nil {
		return nil, err
	}
	for _, warning := range c.Warnings {
		setup.Warn(warning)
	}
	d := &Desk{ClusterName: c.Name, Policy: &setup.Site.Policy, Now: setup.Now}
	if d.State, err = alloc.New(c); err != nil {
		return nil, err
	}
	facts := event.Facts{Nodes: inventory.Nodes(c)}
	if setup.WantsBalance && setup.Site.Path != "" {
		if facts.Accounts, err = d.readBooks(ctx, setup.Site.Dir); err != nil {
			setup.Warn("there is no balance to show: " + err.Error())
		}
	}
	d.Pricer, err = pricing.New(d.Policy, facts)
	return d, err
}

// loadCluster reads slurm.conf, and gives the cluster the name by which the site's rules know it.
func (s Setup) loadCluster() (c *cluster.Cluster, err error) {
	name := s.Cluster
	if s.SlurmConf != "" {
		if c, err = slurmconf.Load(s.SlurmConf); err != nil {
			return nil, err
		}
		if len(s.Site.Clusters) == 0 {
			c.Name = cmp.Or(name, c.Name, "cluster")
			return c, nil
		} else if len(s.Site.Clusters) > 1 {
			name = cmp.Or(name, c.Name)
		}
	}
	known, err := s.Site.Cluster(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; choose with --cluster", err)
	case c == nil && known.SlurmConf == "":
		return nil, fmt.Errorf("cluster %s has no slurm_conf in %s; add one, or give --slurm-conf FILE", known.Name, s.Site.Path)
	case c == nil:
		if c, err = slurmconf.Load(known.SlurmConf); err != nil {
			return nil, err
		}
	}
	c.Name = known.Name
	return c, nil
}

// readBooks takes the balances from the snapshot, and returns the account tree, which tells whose they are.
func (d *Desk) readBooks(ctx context.Context, dir string) (_ []event.Association, err error) {
	snapshot, err := store.OpenSnapshot(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, snapshot.Close()) }()
	facts, err := snapshot.Facts(ctx)
	if err != nil {
		return nil, err
	}
	balances, err := figures.Balances(ctx, snapshot.DB)
	if err != nil {
		return nil, err
	}
	d.Balance = func(q calendar.Quarter, group string, pool event.Pool) (left event.Amount) {
		for _, b := range balances {
			if b.Quarter == q && b.Group == group && b.Pool == pool {
				return b.Left()
			}
		}
		if slices.ContainsFunc(balances, func(b figures.Balance) bool { return b.Quarter == q }) {
			return 0
		}
		// The books have not reached this quarter, so the group has all that it will be allotted.
		for _, a := range d.Pricer.Allot(event.Period{First: q, Last: q}).Allotments {
			if a.Quarter == q && a.Group == group && a.Pool == pool {
				left += a.Amount
			}
		}
		return left
	}
	return facts.Accounts, nil
}

// HoldRunning fills the cluster with the jobs of `scontrol -d show job`. It warns of shares that cannot be so, and leaves them out.
func (d *Desk) HoldRunning(name string, r io.Reader, warn func(string)) error {
	holdings, err := showjob.Read(name, r)
	if err != nil {
		return err
	}
	const mostWarnings = 5
	misfits := 0
	for _, h := range holdings {
		share, err := d.State.Hold(h)
		if err != nil {
			if misfits++; misfits <= mostWarnings {
				warn(fmt.Sprintf("%s: a share of job %s is left out: %v; is this the slurm.conf of that cluster?", name, h.Job, err))
			}
			continue
		}
		if len(d.running) == 0 || d.running[len(d.running)-1].id != h.Job {
			d.running = append(d.running, runningJob{id: h.Job, partition: h.Partition})
		}
		job := &d.running[len(d.running)-1]
		job.shares = append(job.shares, share)
	}
	if misfits > mostWarnings {
		warn(fmt.Sprintf("%s: %d more shares are left out", name, misfits-mostWarnings))
	}
	d.StateIsReal = true
	return nil
}

// TakeDown takes the nodes of a host list out of service.
func (d *Desk) TakeDown(list string) error {
	names, err := hostlist.Expand(list)
	for _, name := range names {
		node, found := d.State.Node(name)
		if !found {
			return fmt.Errorf("the cluster has no node %.60q", name)
		}
		d.State.SetState(node, cluster.Down)
	}
	return err
}
