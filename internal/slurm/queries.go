package slurm

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Query is one call of a Slurm command.
type Query struct {
	Name  string // what it asks for, fit for a file's name
	words func(cluster string) []string
	zone  *time.Location // in which the command reads the times given to it; nil for UTC
}

// query makes a Query from a command line in which CLUSTER stands for the cluster's name.
func query(name, line string, more ...string) Query {
	return Query{Name: name, words: func(cluster string) []string {
		return slices.Concat(strings.Fields(strings.ReplaceAll(line, "CLUSTER", cluster)), more)
	}}
}

// The queries that take no time.
var (
	Accounts = query("accounts", "sacctmgr --parsable2 show assoc WithDeleted cluster=CLUSTER format=Cluster,ID,Account,User,ParentName,Share")
	Nodes    = query("nodes", "scontrol --all --oneliner --clusters=CLUSTER show nodes")

	clusters      = query("clusters", "sacctmgr --parsable2 show cluster format=Cluster")
	configuration = query("configuration", "sacctmgr show config")
	whoAmI        = query("user", "id -un")
)

func adminLevel(user string) Query {
	return query("level", "sacctmgr --parsable2 show user format=AdminLevel", "name="+user)
}

// Without --duplicates, a requeued job's earlier runs are hidden; without --noconvert, memory is rounded; steps carry what was used.
// The delimiter is one that no job's name has by chance.
const sacct = "sacct --clusters=CLUSTER --allusers --duplicates --parsable2 --noconvert --format=" +
	"JobID,JobIDRaw,Cluster,User,Account,Partition,QOS,State,Submit,Eligible,Start,End,ElapsedRaw,Suspended,Timelimit," +
	"NodeList,ReqTRES,AllocTRES,TotalCPU,MaxRSS,NTasks,Reservation,Constraints,JobName --delimiter=\x1f"

const timeLayout = "2006-01-02T15:04:05"

// stamp writes a time in UTC, where no hour is repeated.
func stamp(t calendar.Time) string { return t.In(time.UTC).Format(timeLayout) }

func day(t calendar.Time) string { return t.In(time.UTC).Format("20060102") }

// Jobs asks for the whole records of the jobs that were eligible or running at some time in a span.
func Jobs(span calendar.Span) Query {
	return query("jobs-"+day(span.From)+"-"+day(span.Until), sacct, "--starttime="+stamp(span.From), "--endtime="+stamp(span.Until))
}

// IDsPerCall keeps a list of jobs within the system's limit on one argument.
const IDsPerCall = 2000

// jobNumber finds what sacct takes in an id such as 20_[1-9], which is all that some exports give.
var jobNumber = regexp.MustCompile(`^\d+`)

func jobsFlag(runs []event.Run) string {
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = jobNumber.FindString(run.JobIDRaw)
	}
	slices.Sort(ids)
	return "--jobs=" + strings.Join(slices.Compact(ids), ",")
}

// JobsByID asks for the jobs of some runs, eligible or not. The time of the first keeps out older jobs that had the same ids.
func JobsByID(runs []event.Run) Query {
	return query("unfinished", sacct, "--starttime="+stamp(runs[0].Submit), jobsFlag(runs))
}

// JobsCut asks for the parts of some runs that lie in a span.
func JobsCut(runs []event.Run, span calendar.Span) Query {
	return query("jobs", sacct, "--truncate", "--starttime="+stamp(span.From), "--endtime="+stamp(span.Until), jobsFlag(runs))
}

// Events asks for the times in which nodes were out of service, as far as they touch a span.
func Events(span calendar.Span) Query {
	return query("events-"+day(span.From)+"-"+day(span.Until), "sacctmgr --parsable2 show event cluster=CLUSTER event=node format=Cluster,NodeName,Start,End,State,Reason",
		"start="+stamp(span.From), "end="+stamp(span.Until))
}

// Reservations asks for those that touch a span.
func Reservations(span calendar.Span) Query {
	return query("reservations", "sacctmgr --parsable2 show reservation cluster=CLUSTER format=Cluster,Name,TRES,Start,End,Associations,Flags,NodeName",
		"start="+stamp(span.From), "end="+stamp(span.Until))
}

// Utilisation asks sreport for CPU time by account. It rounds the span to whole hours of its zone, so it is given the site's.
func Utilisation(span calendar.Span, zone *time.Location) Query {
	q := query("sreport", "sreport --cluster=CLUSTER --parsable2 -t seconds --tres=cpu cluster AccountUtilizationByUser",
		"start="+span.From.In(zone).Format(timeLayout), "end="+span.Until.In(zone).Format(timeLayout))
	q.zone = zone
	return q
}
