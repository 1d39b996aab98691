package books

import (
	"context"
	"crypto/sha256"
	"fmt"

	"corehours/ingest/inventory"
	"corehours/ingest/slurmconf"
	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
)

// LoadInventories reads the slurm.conf of each cluster that names one. An unchanged one is passed over,
// so that it does not undo a newer inventory from elsewhere.
func (s *Session) LoadInventories(ctx context.Context, asOf calendar.Time) error {
	for _, c := range s.site.Clusters {
		if err := s.LoadInventory(ctx, c, asOf); err != nil {
			return err
		}
	}
	return nil
}

// LoadInventory is LoadInventories for one cluster.
func (s *Session) LoadInventory(ctx context.Context, c site.Cluster, asOf calendar.Time) error {
	if c.SlurmConf == "" {
		return nil
	}
	conf, err := slurmconf.Load(c.SlurmConf)
	if err != nil {
		return fmt.Errorf("the slurm_conf of cluster %s in %s: %w\nMend that file or the path, or leave slurm_conf out to go on with the inventory that the books have", c.Name, s.site.Path, err)
	}
	nodes := inventory.Nodes(conf)
	digest := inventoryDigest(nodes)
	if !conf.Selection.TrackMemory {
		digest += " without memory"
	}
	if changed, err := s.Mark(ctx, "slurm.conf of "+c.Name, digest); err != nil || !changed {
		return err
	}
	_, err = s.Emit(ctx, Input{Name: c.SlurmConf, Cluster: c.Name, AsOf: asOf}, "slurm.conf", func(to event.Sink) error {
		for _, n := range nodes {
			n.Cluster = ""
			if err := to(n); err != nil {
				return err
			}
		}
		memory := inventory.Memory(conf)
		memory.Cluster = ""
		return to(memory)
	})
	return err
}

// inventoryDigest is kept in the books, to tell whether a slurm.conf has changed.
// What format 1 did not keep counts only where it is set, so that an upgrade alone loads no inventory again.
func inventoryDigest(nodes []event.Node) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = fmt.Sprintf("{%s %s %v {%d %d %d %d} %d %s %s}",
			n.Cluster, n.Name, n.Since, n.Cores, n.CPUs, n.MemMiB, n.GPUs, n.Weight, n.Features, n.GPUType)
		if n.Shards != 0 || n.MPS != 0 || n.Presence != event.Normal {
			texts[i] += fmt.Sprintf("{%d %d %s}", n.Shards, n.MPS, n.Presence)
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, texts)))
}

// CheckInventories warns where a dated inventory has displaced a cluster's own slurm_conf.
func (s *Session) CheckInventories(ctx context.Context) error {
	facts, err := s.Facts(ctx)
	latest := map[[2]string]event.Hardware{}
	for _, n := range facts.Nodes {
		latest[[2]string{n.Cluster, n.Name}] = n.Hardware
	}
	for _, c := range s.site.Clusters {
		conf, errConf := slurmconf.Load(c.SlurmConf)
		if errConf != nil { // it names none; LoadInventory tells of any other fault
			continue
		}
		var differ []string
		for _, n := range inventory.Nodes(conf) {
			if latest[[2]string{c.Name, n.Name}] != n.Hardware {
				differ = append(differ, n.Name)
			}
		}
		if len(differ) > 0 {
			s.warn(fmt.Sprintf("the latest inventory of %s is now another than %s; if that file is the newer, date it with `corehours ingest --as-of DATE %[2]s`",
				someNodes(differ), c.SlurmConf))
		}
	}
	return err
}
