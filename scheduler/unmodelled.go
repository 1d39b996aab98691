package scheduler

import (
	"slices"
	"strings"

	"corehours/internal/hostlist"
	"corehours/scheduler/cluster"
)

// Options that change when jobs start, and that the slurm policy does not follow.
var (
	ignoredParameters = strings.Fields("assoc_limit_stop bf_busy_nodes bf_job_part_count_reserve bf_max_job_assoc bf_max_job_start " +
		"bf_max_job_user_part bf_min_age_reserve bf_min_prio_reserve defer partition_job_depth preempt_strict_order sched_max_job_start")
	ignoredFlags = strings.Fields("NO_FAIR_TREE DEPTH_OBLIVIOUS SMALL_RELATIVE_TO_TIME MAX_TRES")
)

// unmodelled says which settings and options bear on this simulation and are not followed.
func (s Simulation) unmodelled(jobs []cluster.Submission) (warnings []string) {
	c := s.Cluster
	names := slices.Clone(c.Unmodelled)
	for _, p := range c.Partitions {
		names = append(names, p.Unmodelled...)
		if p.PreemptMode == cluster.PreemptSuspend && c.Scheduling.PreemptType != cluster.PreemptNone {
			names = append(names, "PreemptMode=SUSPEND")
		}
	}
	for i := range jobs {
		for _, option := range jobs[i].Request.Unmodelled {
			if !slices.Contains(names, option) {
				names = append(names, option)
			}
		}
	}
	if s.Policy == Slurm {
		names = append(names, ignoredScheduling(c.Scheduling)...)
	}
	if slices.Sort(names); len(names) > 0 {
		warnings = append(warnings, "not modelled, and so ignored: "+strings.Join(slices.Compact(names), ", "))
	}
	if c.Scheduling.PreemptType == cluster.PreemptByQOS {
		warnings = append(warnings, "slurm.conf does not say which QOS preempts which, so the partitions' PriorityTier decides instead")
	}
	if loose := offTheTree(c); len(loose) > 0 {
		warnings = append(warnings, "topology.conf puts "+hostlist.Compress(loose)+" on no switch, so jobs that are placed by the tree never get them")
	}
	return warnings
}

// offTheTree lists the nodes that a tree leaves out, as it easily does those added for a what-if.
func offTheTree(c *cluster.Cluster) (names []string) {
	attached := map[string]bool{}
	for _, s := range c.Switches {
		for _, name := range s.Nodes {
			attached[name] = true
		}
	}
	for i := range c.Nodes {
		if name := c.Nodes[i].Name; c.Selection.Tree && !attached[name] {
			names = append(names, name)
		}
	}
	return names
}

func ignoredScheduling(s cluster.Scheduling) (names []string) {
	for _, name := range ignoredParameters {
		if s.Parameters.Has(name) {
			names = append(names, name)
		}
	}
	if !s.Priority.Multifactor {
		return names
	}
	for _, name := range ignoredFlags {
		if s.Priority.Flags.Has(name) {
			names = append(names, "PriorityFlags="+name)
		}
	}
	if s.Priority.WeightQOS > 0 {
		names = append(names, "PriorityWeightQOS")
	}
	if s.Priority.WeightAssoc > 0 {
		names = append(names, "PriorityWeightAssoc")
	}
	return names
}
