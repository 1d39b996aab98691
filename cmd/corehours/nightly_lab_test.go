package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const labConf = `SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AuthInfo=cred_expire=5
DefMemPerCPU=1024
NodeName=kp[001-002] Sockets=2 CoresPerSocket=12 ThreadsPerCore=1 RealMemory=131072
PartitionName=shared Nodes=kp[001-002] Default=YES
`

// labRates gives the cores that each job is charged. One core with three quarters of a node's memory pays for 18 of its 24.
var labRates = map[string]int{"memory": 18, "cores": 20, "requeued": 6, "running": 4, "unseen": 2}

// lab is a real Slurm, in namespaces of its own.
type lab struct {
	*testing.T
	script, dir string
}

// skipAloud also tells the go command's terminal or pipe, since `go test ./...` drops all that a passing package prints.
func skipAloud(t *testing.T, why string) {
	why = "the test against a real Slurm is skipped: " + why
	stderr := fmt.Sprintf("/proc/%d/fd/2", os.Getppid())
	if info, err := os.Stat(stderr); err == nil && !info.Mode().IsRegular() && !testing.Verbose() {
		_ = os.WriteFile(stderr, []byte(why+"\n"), 0)
	}
	t.Skip(why)
}

func startLab(t *testing.T, conf string) lab {
	_, missing := exec.LookPath("slurmctld")
	_, noDatabase := exec.LookPath("mariadbd")
	mode := os.Getenv("COREHOURS_LAB")
	if mode != "required" && (mode == "skip" || testing.Short() || os.Getuid() != 0 || cmp.Or(missing, noDatabase) != nil) {
		skipAloud(t, "it needs root and `.ci/slurm-lab install`, and neither -short nor COREHOURS_LAB=skip")
	}
	t.Parallel() // it mostly waits for Slurm
	l := lab{t, filepath.Join(testdataDir, "..", ".ci", "slurm-lab"), t.TempDir()}
	l.write("slurm.conf", conf)
	l.write("corehours.toml", "timezone = \"America/Denver\"\n[[cluster]]\nname = \"lab\"\n[nightly]\nwindow_days = 100\n")
	t.Cleanup(func() { l.must("down") })
	if out, err := l.command("up", l.dir).CombinedOutput(); err != nil && mode != "required" && strings.Contains(string(out), "test -e") {
		skipAloud(t, "this machine allows no new namespaces")
	} else if err != nil {
		t.Fatalf("slurm-lab up: %v\n%s", err, out)
	}
	return l
}

func (l lab) write(name, text string) {
	if err := os.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o600); err != nil {
		l.Fatal(err)
	}
}

func (l lab) command(args ...string) *exec.Cmd {
	cmd := exec.Command(l.script, args...)
	cmd.Dir, cmd.Env = l.dir, append(os.Environ(), "SLURM_LAB="+filepath.Join(l.dir, "lab"))
	return cmd
}

func (l lab) must(args ...string) string {
	l.Helper()
	out, err := l.command(args...).CombinedOutput()
	if err != nil {
		l.Fatalf("slurm-lab %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

func (l lab) sh(line string) string {
	l.Helper()
	return l.must("env", "SLURM_TIME_FORMAT=%s", "sh", "-ec", line)
}

// submit starts a job that runs until a file of its name appears.
func (l lab) submit(name, options string) {
	l.sh(fmt.Sprintf(`sbatch -J %s %s -o /dev/null --wrap 'until [ -e %[1]s ]; do sleep 0.3; done'`, name, options))
}

// await waits until a command prints these words.
func (l lab) await(line, want string) {
	l.Helper()
	var got string
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(300 * time.Millisecond) {
		if got = strings.Join(strings.Fields(l.sh(line+" 2>&1 || true")), " "); got == want {
			return
		}
	}
	l.Fatalf("%s printed %q, never %q", line, got, want)
}

const labStates = "sacct -aDXnP -S now-1hour -o JobName,State | sort"

func (l lab) goodNight() {
	l.Helper()
	if out := l.must("env", "corehours", "nightly"); out != "" {
		l.Errorf("a good night printed:\n%s", out)
	}
}

// charged returns the core-seconds of each run in the books, and how many are unfinished.
func (l lab) charged() (byRun map[string]int, unfinished int) {
	byRun = map[string]int{}
	for _, row := range queryRows(l, `select job_id || ' ' || epoch(submit_time)::bigint, job_name, finished, run_seconds, round(sum(core_hours) * 3600)::bigint
		from jobs join (select run_id, core_hours from charges) using (run_id) group by run_id, 1, 2, 3, 4`, "--site", filepath.Join(l.dir, "corehours.toml")) {
		seconds, _ := strconv.Atoi(row[3])
		charge, _ := strconv.Atoi(row[4])
		if _, twice := byRun[row[0]]; twice || charge != seconds*labRates[row[1]] {
			l.Errorf("charged twice, or at the wrong rate: %v", row)
		}
		if byRun[row[0]] = charge; row[2] == "false" {
			unfinished++
		}
	}
	return byRun, unfinished
}

// due works out the same from Slurm's own record.
func (l lab) due() map[string]int {
	byRun := map[string]int{}
	for line := range strings.Lines(l.sh("sacct -aDXnP --delimiter=' ' -S now-1hour -o JobID,Submit,JobName,ElapsedRaw")) {
		f := strings.Fields(line)
		seconds, _ := strconv.Atoi(f[3])
		byRun[f[0]+" "+f[1]] = seconds * labRates[f[2]]
	}
	return byRun
}

func TestLabNightlyChargesEveryRunOnce(t *testing.T) {
	l := startLab(t, labConf)
	l.sh("sacctmgr -i add account chem,bio; sacctmgr -i add user root account=chem,bio")
	l.submit("memory", "-A chem -w kp001 -n1 --mem=96G")
	l.submit("cores", "-A bio -w kp001 -n20 --mem=32G")
	l.submit("requeued", "-A chem -w kp002 -n6")
	l.submit("running", "-A bio -w kp002 -n4")
	l.await(labStates, "cores|RUNNING memory|RUNNING requeued|RUNNING running|RUNNING")
	l.goodNight()
	first, unfinished := l.charged()
	if len(first) != 4 || unfinished != 4 {
		t.Errorf("while they run: %v, %d unfinished", first, unfinished)
	}

	// While slurmdbd is stopped, the pair ends and another job comes and goes.
	l.sh("scontrol requeue 3")
	l.await(labStates+" | grep -c REQUEUED", "1")
	l.sh(`pid=$(cat /run/lab/pid/slurmdbd); kill $pid; timeout 60 tail -s 0.1 --pid=$pid -f /dev/null; touch memory cores`)
	l.submit("unseen", "-A chem -w kp002 -n2")
	out, err := l.command("env", "corehours", "nightly").CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || !strings.Contains(string(out), "is slurmdbd running?") {
		t.Errorf("without slurmdbd: %v\n%s", err, out)
	}
	if got, _ := l.charged(); !maps.Equal(got, first) || l.command("env", "corehours", "status").Run() == nil {
		t.Errorf("the failed pass changed the charges to %v, or status does not tell of it", got)
	}
	l.await("squeue -h -t running -o %j | sort", "requeued running unseen")
	l.sh("sleep 1; touch unseen requeued; slurmdbd")
	l.await(labStates, "cores|COMPLETED memory|COMPLETED requeued|COMPLETED requeued|REQUEUED running|RUNNING unseen|COMPLETED")
	l.goodNight()
	if got, unfinished := l.charged(); len(got) != 6 || unfinished != 1 {
		t.Errorf("with one still running: %v, %d unfinished", got, unfinished)
	}

	l.sh("touch running")
	l.await(labStates+" | grep -c COMPLETED", "5")
	l.daemonPass()
	if got, unfinished := l.charged(); !maps.Equal(got, l.due()) || unfinished != 0 {
		t.Errorf("charged %v with %d unfinished, but %v is due", got, unfinished, l.due())
	}
	l.must("env", "corehours", "status")
	l.must("env", "corehours", "verify")
}

// daemonPass lets the daemon catch up, and stops it. It runs outside the lab, and reaches Slurm through a command prefix.
func (l lab) daemonPass() {
	l.write("corehours.toml", fmt.Sprintf("timezone = \"America/Denver\"\n[[cluster]]\nname = \"lab\"\ncommand_prefix = [%q, \"env\"]\n", l.script))
	daemon := exec.CommandContext(l.Context(), "corehours", "nightly", "--daemon")
	daemon.Dir, daemon.Env = l.dir, l.command().Env
	log, err := daemon.StderrPipe()
	if err = cmp.Or(err, daemon.Start()); err != nil {
		l.Fatal(err)
	}
	lines := bufio.NewScanner(log)
	if lines.Scan(); !strings.HasPrefix(lines.Text(), "The pass is done. The next is at") {
		l.Errorf("the daemon said %q", lines.Text())
	}
	err = daemon.Process.Signal(syscall.SIGTERM)
	if lines.Scan(); cmp.Or(err, daemon.Wait()) != nil || lines.Text() != "Stopped." {
		l.Errorf("on SIGTERM the daemon said %q, and ended with %v", lines.Text(), daemon.ProcessState)
	}
}

func TestLabIdleReservationIsCharged(t *testing.T) {
	l := startLab(t, labConf)
	l.write("corehours.toml", "timezone = 'UTC'\n[[cluster]]\nname = 'lab'\ncharge_idle_reservations = true\n[nightly]\nwindow_days = 100\n")
	l.sh(`sacctmgr -i add account chem,bio; sacctmgr -i add user root account=chem,bio
		scontrol create reservation ReservationName=class StartTime=now Duration=60 Accounts=chem Nodes=kp001
		scontrol create reservation ReservationName=repair StartTime=now Duration=60 Accounts=bio Nodes=kp002 Flags=MAINT`)
	l.submit("running", "-A chem --reservation=class -n4")
	l.await(labStates, "running|RUNNING")
	l.sh("sleep 2; touch running")
	l.await(labStates, "running|COMPLETED")
	l.sh("scontrol delete ReservationName=class; sleep 2")
	l.goodNight()

	var start, end int
	_, err := fmt.Sscanf(l.sh("sacctmgr -nP show reservation name=class format=Start,End"), "%d|%d", &start, &end)
	noError(t, err)
	got := queryRows(l, "select group_name, round(used * 3600)::integer from balances", "--site", filepath.Join(l.dir, "corehours.toml"))
	if want := fmt.Sprintf("[[chem %d]]", 24*(end-start)); fmt.Sprint(got) != want {
		t.Errorf("the job and the idle time come to %v core-seconds, want the whole reservation: %s", got, want)
	}
}
