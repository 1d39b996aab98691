package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const prologConf = `SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerType=sched/backfill
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
AuthInfo=cred_expire=5
DefMemPerCPU=128
GresTypes=gpu
AccountingStorageTRES=gres/gpu
PrologSlurmctld=%s
NodeName=n[1-3] Sockets=1 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=8192 Gres=gpu:2
PartitionName=shared Nodes=n[1-3] Default=YES
`

// installProlog writes the script of the manual, with its spool in dir.
func installProlog(t *testing.T, dir string) (path string) {
	script, err := os.ReadFile(filepath.Join(testdataDir, "..", "docs", "slurm", "corehours-prolog"))
	noError(t, err)
	path = filepath.Join(dir, "prolog")
	noError(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(script), "/var/spool/corehours", dir+"/spool")), 0o700))
	return path
}

func TestLabPrologGivesEachNodesShare(t *testing.T) {
	dir := t.TempDir()
	l := startLab(t, fmt.Sprintf(prologConf, installProlog(t, dir)))
	l.write("corehours.toml", fmt.Sprintf("timezone = 'UTC'\n[[cluster]]\nname = 'lab'\nspool = '%s/spool'\n[nightly]\nwindow_days = 100\n", dir))
	l.sh("sacctmgr -i add account chem; sacctmgr -i add user root account=chem")
	const running = "squeue -h -t running -o %j | sort"

	// A job starts though the spool is missing.
	l.submit("first", "-A chem -w n3 -n2 -c2")
	l.await(running, "first")
	l.sh("sleep 1; mkdir " + dir + "/spool")

	// Beside it, this one holds 4, 4 and 2 cores, and memory worth 3 on each: 11. An even share of the last two would give 10.
	l.submit("uneven", "-A chem -N3 -n10 -c2 --mem=6G --gres=gpu:1")
	l.await(running, "first uneven")
	l.sh("sleep 2; scontrol requeue 2")
	l.await(labStates, "first|RUNNING uneven|REQUEUED uneven|RUNNING")
	l.sh("sleep 2; scontrol update JobId=2 NodeList=n[1-2]; sleep 2; touch uneven")
	l.await(running, "first")
	l.sh("sbatch -J parts -A chem -o /dev/null -w n1 -n1 -c2 : -J parts -A chem -w n[2-3] -N2 -n3 -c2 --wrap 'sleep 2'")
	l.await(labStates+" | grep -c 'parts.COMPLETED'", "2")
	l.sh("touch first")
	l.await(labStates+" | grep -c COMPLETED", "4")
	l.goodNight()

	got := fmt.Sprint(queryRows(l, `select job_id, state, round(core_hours / hours, 3), round(gpu_hours / hours, 3), evidence
		from charges order by job_id, from_time`, "--site", filepath.Join(l.dir, "corehours.toml")))
	const want = "[[1 COMPLETED 2.0 0.0 ] " +
		"[2 REQUEUED 11.0 3.0 job details] [2 RESIZING 11.0 3.0 job details] [2 COMPLETED 8.0 2.0 even share] " +
		"[3+0 COMPLETED 1.0 0.0 ] [3+1 COMPLETED 3.0 0.0 job details]]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if left, _ := os.ReadDir(dir + "/spool"); len(left) > 0 {
		t.Errorf("the spool still has %v", left)
	}
}
