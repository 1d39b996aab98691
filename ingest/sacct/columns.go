package sacct

import (
	"strings"

	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
)

// columns holds the place of each column that is read, or -1.
type columns struct {
	id, rawID, cluster, state                int
	user, account, partition, qos            int
	name, reservation, constraints, restarts int
	unixGroup, wckey                         int

	submit, eligible, start, end   int
	elapsed, elapsedRaw, suspended int
	limit, limitRaw, cpuTimeRaw    int

	nodeList, allocTRES, allocCPUs, allocGRES int
	reqTRES, reqCPUs, reqNodes, reqMem        int

	totalCPU, userCPU, systemCPU, maxRSS, tasks int
}

func locate(l *table.Layout) columns {
	at := l.Index
	return columns{
		id: at("jobid", "jobidraw"), rawID: at("jobidraw"), cluster: at("cluster"), state: at("state"),
		user: at("user", "uid"), account: at("account", "group"), partition: at("partition"), qos: at("qos"),
		name: at("jobname"), reservation: at("reservation"), constraints: at("constraints"), restarts: at("restarts"),
		unixGroup: at("group"), wckey: at("wckey"),
		submit: at("submit"), eligible: at("eligible"), start: at("start"), end: at("end"),
		elapsed: at("elapsed"), elapsedRaw: at("elapsedraw"), suspended: at("suspended"),
		limit: at("timelimit"), limitRaw: at("timelimitraw"), cpuTimeRaw: at("cputimeraw"),
		nodeList: at("nodelist"), allocTRES: at("alloctres"), allocCPUs: at("alloccpus", "ncpus"), allocGRES: at("allocgres"),
		reqTRES: at("reqtres"), reqCPUs: at("reqcpus"), reqNodes: at("reqnodes", "nnodes"), reqMem: at("reqmem"),
		totalCPU: at("totalcpu"), userCPU: at("usercpu"), systemCPU: at("systemcpu"), maxRSS: at("maxrss"), tasks: at("ntasks"),
	}
}

// check refuses a table that lacks what a charge needs.
func (c *columns) check() error {
	var missing []string
	for _, need := range []struct {
		name  string
		place int
	}{
		{"JobID", c.id}, {"Account", c.account}, {"Submit", c.submit}, {"Start", c.start},
		{"End (or ElapsedRaw)", max(c.end, c.elapsed, c.elapsedRaw)}, {"NodeList", c.nodeList},
		{"AllocTRES (or AllocCPUS)", max(c.allocTRES, c.allocCPUs)},
	} {
		if need.place < 0 {
			missing = append(missing, need.name)
		}
	}
	if missing == nil {
		return nil
	}
	return runs.Refusal("it lacks columns that a charge needs: %s", strings.Join(missing, ", "))
}

// warn says what the books lose by the columns that a table lacks.
func (c *columns) warn(src *source.Source) {
	shownID := c.id
	if c.id == c.rawID {
		shownID = -1
	}
	for _, lack := range []struct {
		place int
		text  string
	}{
		{max(c.allocTRES, c.reqMem, c.reqTRES), "without an AllocTRES column, memory is not charged and GPUs are not recorded"},
		{max(c.suspended, min(c.end, max(c.elapsed, c.elapsedRaw)), -c.end-1), "without an ElapsedRaw or Suspended column, time suspended is charged"},
		{shownID, "without a JobID column, an array task is counted twice beside an export without JobIDRaw, until one with both is loaded"},
		{c.partition, "without a Partition column, no rule for a partition can apply"},
		{c.user, "without a User column, usage cannot be shown by user"},
		{c.state, "without a State column, runs that have ended get the state UNKNOWN"},
	} {
		if lack.place < 0 {
			src.Warnings.Add(lack.text)
		}
	}
}
