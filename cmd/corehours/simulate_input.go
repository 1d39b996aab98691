package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"corehours/ingest"
	"corehours/ingest/workload"
	"corehours/internal/app/simulation"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/internal/words"
	"corehours/scheduler"
)

// prepare reads the site file if there is one, the workload, and the machine.
func (r *simulateRun) prepare(workload string, siteNamed bool) (err error) {
	r.charging, err = r.site()
	if _, missing := errors.AsType[*site.MissingError](err); err == nil {
		r.zone = r.charging.Policy.Calendar.Zone
	} else if !missing || siteNamed || r.clusterName != "" {
		return err
	}
	if err := r.readWorkload(workload); err != nil {
		return err
	}
	if err := r.chooseMachine(workload); err != nil {
		return err
	}
	for _, name := range r.with {
		if err := r.readFacts(name); err != nil {
			return err
		}
	}
	return nil
}

func (r *simulateRun) readWorkload(name string) (err error) {
	in := r.stdin
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	}
	if r.workload, err = workload.Read(name, in, r.zone); err != nil {
		return err
	}
	r.warnOfSome(r.workload.Warnings)
	r.warnOfSome(r.workload.Unreadable)
	for _, cause := range slices.Sorted(maps.Keys(r.workload.Unusable)) {
		r.warn(fmt.Sprintf("%s: left out %s with %s", name, words.Count(r.workload.Unusable[cause], "job"), cause))
	}
	if len(r.workload.Jobs) == 0 {
		return fmt.Errorf("%s has no job that can be scheduled", name)
	}
	return nil
}

func (r *simulateRun) chooseMachine(workload string) (err error) {
	if r.slurmConf == "" && r.clusterName == "" && cmp.Or(r.processors, r.workload.Processors) > 0 {
		r.Cluster, r.Flat = scheduler.Pool(cmp.Or(r.processors, r.workload.Processors)), true
		r.Policy, r.charging = cmp.Or(scheduler.Policy(r.policy), scheduler.EASY), nil
		return nil
	}
	var known site.Cluster
	if r.charging != nil {
		// With a slurm.conf of its own, a simulation needs the site's name for the cluster only for its books.
		if known, err = r.charging.Cluster(r.clusterName); err != nil && (r.slurmConf == "" || r.clusterName != "" || r.db != "") {
			return usageError(fmt.Errorf("%w; say which with --cluster NAME", err))
		}
	}
	if r.slurmConf = cmp.Or(r.slurmConf, known.SlurmConf); r.slurmConf == "" {
		return usageError(fmt.Errorf("%s does not say what machine it is for; give --slurm-conf FILE, or --processors N for a flat pool", workload))
	}
	r.Policy = cmp.Or(scheduler.Policy(r.policy), scheduler.Slurm)
	r.Cluster, err = simulation.LoadCluster(r.slurmConf, known.Name, r.warn)
	return err
}

// readFacts takes the outages and associations of a file.
func (r *simulateRun) readFacts(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	found, others := len(r.Outages)+len(r.Associations), map[string]bool{}
	ours := func(cluster string) bool {
		ok := cluster == "" || strings.EqualFold(cluster, r.Cluster.Name)
		if !ok {
			others[cluster] = true
		}
		return ok
	}
	summary, err := ingest.Read(name, file, ingest.Options{Zone: r.zone}, func(e event.Event) error {
		switch e := e.(type) {
		case event.Outage:
			if ours(e.Cluster) {
				r.Outages = append(r.Outages, e)
			}
		case event.Association:
			if ours(e.Cluster) {
				e.Cluster = r.Cluster.Name
				r.Associations = append(r.Associations, e)
			}
		case event.Reject:
			return fmt.Errorf("%s:%d: %s", name, e.Line, e.Reason)
		}
		return nil
	})
	if err == nil && len(others) > 0 {
		r.warn(fmt.Sprintf("%s: this is cluster %s, so the rows of %.200s are left out", name, r.Cluster.Name, strings.Join(slices.Sorted(maps.Keys(others)), ", ")))
	} else if err == nil && len(r.Outages)+len(r.Associations) == found {
		r.warn(fmt.Sprintf("%s (%s) has no outages or associations", name, summary.Format))
	}
	return err
}
