package slurmconf

import (
	"strings"

	"corehours/scheduler/cluster"
)

func (r *reader) applySettings() error {
	v, c := &r.settings, &r.cluster
	c.Name = v.word("clustername")
	c.Memory = memoryPolicy(v)
	c.Scheduling = scheduling(v)
	c.Selection = selection(v)
	c.Selection.PackSerialAtEnd = c.Scheduling.Parameters.Has("pack_serial_at_end")
	plugin := strings.TrimPrefix(v.word("topologyplugin"), "topology/")
	switch plugin {
	case "tree":
		c.Selection.Tree = true
	case "", "none", "default", "flat":
	default:
		c.Unmodelled = append(c.Unmodelled, v.written("topologyplugin"))
	}
	if cluster.Parameters(v.list("topologyparam")).Has("dragonfly") {
		c.Unmodelled = append(c.Unmodelled, v.written("topologyparam"))
	}
	if c.Selection.Unit == cluster.ByNode {
		c.Unmodelled = append(c.Unmodelled, v.written("selecttype")+", beyond its handing out whole nodes")
	}
	if v.has("jobsubmitplugins") {
		c.Unmodelled = append(c.Unmodelled, v.written("jobsubmitplugins"))
	}
	return v.err
}

func selection(v *values) cluster.Selection {
	parameters := cluster.Parameters(v.list("selecttypeparameters"))
	s := cluster.Selection{
		OneTaskPerCore: parameters.Has("CR_ONE_TASK_PER_CORE"),
		BlockCores:     parameters.Has("CR_CORE_DEFAULT_DIST_BLOCK"),
		LeastLoaded:    parameters.Has("CR_LLN"),
		TopoOptional:   cluster.Parameters(v.list("topologyparam")).Has("TopoOptional"),
		EnforceLimits:  v.has("enforcepartlimits") && v.word("enforcepartlimits") != "no",
		TrackMemory:    true,
	}
	for unit, name := range []string{cluster.ByCore: "CR_Core", cluster.ByCPU: "CR_CPU", cluster.BySocket: "CR_Socket"} {
		if parameters.Has(name) || parameters.Has(name+"_Memory") {
			s.Unit, s.TrackMemory = cluster.Unit(unit), parameters.Has(name+"_Memory")
		}
	}
	if v.word("selecttype") == "select/linear" {
		s.Unit, s.TrackMemory = cluster.ByNode, parameters.Has("CR_Memory")
	}
	return s
}

func memoryPolicy(v *values) cluster.MemoryPolicy {
	return cluster.MemoryPolicy{
		DefaultPerCPU:  v.mebibytes("defmempercpu", 0),
		DefaultPerNode: v.mebibytes("defmempernode", 0),
		DefaultPerGPU:  v.mebibytes("defmempergpu", 0),
		MaxPerCPU:      v.mebibytes("maxmempercpu", 0),
		MaxPerNode:     v.mebibytes("maxmempernode", 0),
	}
}

func scheduling(v *values) cluster.Scheduling {
	s := cluster.DefaultScheduling()
	s.Backfill = v.word("schedulertype") != "sched/builtin"
	s.Parameters = v.list("schedulerparameters")
	s.PreemptMode = preemptMode(v, cluster.PreemptOff)
	s.PreemptExemptSeconds = v.seconds("preemptexempttime", 0)
	s.JobRequeue = v.flag("jobrequeue", s.JobRequeue)
	s.OverTimeSeconds = v.seconds("overtimelimit", 0)
	if v.unlimited("overtimelimit") && v.word("overtimelimit") != "none" {
		s.OverTimeSeconds = 365 * 86400 // what Slurm itself plans with
	}
	switch v.word("preempttype") {
	case "preempt/partition_prio":
		s.PreemptType = cluster.PreemptByPartition
	case "preempt/qos":
		s.PreemptType = cluster.PreemptByQOS
	}
	weight := func(factor string) int64 { return int64(v.count("priorityweight"+factor, 0)) }
	s.Priority = cluster.Priority{
		Multifactor:       v.word("prioritytype") == "priority/multifactor",
		Flags:             v.list("priorityflags"),
		FavorSmall:        v.flag("priorityfavorsmall", false),
		WeightAge:         weight("age"),
		WeightAssoc:       weight("assoc"),
		WeightFairshare:   weight("fairshare"),
		WeightJobSize:     weight("jobsize"),
		WeightPartition:   weight("partition"),
		WeightQOS:         weight("qos"),
		WeightTRES:        v.list("priorityweighttres"),
		MaxAgeSeconds:     v.seconds("prioritymaxage", s.Priority.MaxAgeSeconds),
		HalfLifeSeconds:   v.seconds("prioritydecayhalflife", s.Priority.HalfLifeSeconds),
		CalcPeriodSeconds: v.seconds("prioritycalcperiod", s.Priority.CalcPeriodSeconds),
	}
	return s
}

func preemptMode(v *values, mode cluster.PreemptMode) cluster.PreemptMode {
	for _, word := range v.list("preemptmode") {
		switch strings.ToLower(word) {
		case "off", "cluster":
			mode = cluster.PreemptOff
		case "cancel":
			mode = cluster.PreemptCancel
		case "requeue", "checkpoint":
			mode = cluster.PreemptRequeue
		case "suspend", "on":
			mode = cluster.PreemptSuspend
		case "gang", "within", "priority":
		default:
			v.fail("preemptmode", "expected OFF, CANCEL, REQUEUE or SUSPEND")
		}
	}
	return mode
}
