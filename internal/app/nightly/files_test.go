package nightly

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"corehours/ledger/store/duck"
)

func (c *centre) wantValue(t *testing.T, query, want string) {
	t.Helper()
	got, err := duck.Value[string](t.Context(), c.snapshot(t).Conn, query)
	if must(t, err); got != want {
		t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

func logLine(id int) string {
	return fmt.Sprintf("JobId=%d UserId=ann(1) GroupId=chem(2) Name=x JobState=COMPLETED Partition=p TimeLimit=600 "+
		"StartTime=2026-02-01T08:00:00 EndTime=2026-02-01T09:00:00 NodeList=n1 NodeCnt=1 ProcCnt=2 WorkDir=/ ReservationName= "+
		"Tres=cpu=2,mem=1G,node=1 Account=chem QOS=normal Cluster=lab SubmitTime=2026-02-01T07:00:00 ExitCode=0:0 \n", id)
}

func TestAJobLogIsFollowedAsItGrowsAndRotates(t *testing.T) {
	t.Parallel()
	c := newCentre(t, "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\njob_log = 'jobs.log'\n")
	log := c.job().Site.Clusters[0].JobLog
	const jobs = "select string_agg(job_id, ' ' order by job_id) || ' for ' || sum(core_hours)::int from charges"

	must(t, os.WriteFile(log, []byte(logLine(1)+logLine(2)[:90]), 0o600))
	c.passAt(t, "2026-02-02")
	c.wantValue(t, jobs, "1 for 2")

	must(t, os.WriteFile(log, []byte(logLine(1)+logLine(2)), 0o600))
	c.passAt(t, "2026-02-03")
	c.wantValue(t, jobs, "1 2 for 4")

	// Job 3 comes between the last pass and the rotation.
	must(t, os.WriteFile(log+".1", []byte(logLine(1)+logLine(2)+logLine(3)), 0o600))
	must(t, os.WriteFile(log, []byte(logLine(4)), 0o600))
	c.passAt(t, "2026-02-04", "2026-02-05")
	c.wantValue(t, jobs, "1 2 3 4 for 8")
	c.wantValue(t, "select count(*)::text from rejects", "0")
}

func TestTheSpoolIsLoadedAndEmptied(t *testing.T) {
	t.Parallel()
	c := newCentre(t, "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\ninbox = 'in'\nspool = 'spool'\n")
	cluster := c.job().Site.Clusters[0]
	put := func(dir, name, text string) {
		must(t, os.MkdirAll(dir, 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	put(cluster.Inbox, "slurm.conf", "NodeName=n[1-2] CPUs=8 RealMemory=8192\nPartitionName=p Nodes=ALL\n")
	put(cluster.Inbox, "jobs.txt", "JobID|Account|State|Submit|Start|End|NodeList|AllocTRES\n"+
		"1|chem|COMPLETED|2026-02-01T00:00:00|2026-02-01T00:00:00|2026-02-01T01:00:00|n[1-2]|cpu=8,mem=8G,node=2\n")
	put(cluster.Spool, ".2-being-written", "JobId=2")
	put(cluster.Spool, "1-1", `JobId=1 JobName=x
   JobState=RUNNING Reason=None
   SubmitTime=2026-02-01T00:00:00 EligibleTime=2026-02-01T00:00:00
   StartTime=2026-02-01T00:00:00 EndTime=Unknown
   NodeList=n[1-2]
   AllocTRES=cpu=8,mem=8G,node=2
     Nodes=n1 CPU_IDs=0-6 Mem=4096 GRES=
     Nodes=n2 CPU_IDs=0 Mem=4096 GRES=
`)
	c.passAt(t, "2026-02-02")
	// 7 cores on n1, and half of n2 for its memory. An even share would be 8.
	c.wantValue(t, "select core_hours::int || ' by ' || evidence from charges", "11 by job details")
	if left, err := os.ReadDir(cluster.Spool); err != nil || len(left) != 1 {
		t.Errorf("the spool still has %v, %v", left, err)
	}
}
