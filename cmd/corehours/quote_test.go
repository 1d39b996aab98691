package main

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"corehours/internal/app/quote"
)

const quoteSiteFile = `timezone = "UTC"
[[cluster]]
name = "kp"
slurm_conf = "slurm.conf"
[[group]]
name = "smith"
accounts = ["smith-kp"]
[[group.owns]]
nodes = "kp1"
`

const quoteSlurmConf = `SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
NodeName=kp[1-4] Sockets=2 CoresPerSocket=12 RealMemory=131072
NodeName=ht1 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=32000
PartitionName=batch Nodes=kp[1-4] Default=YES
PartitionName=smt Nodes=ht1
`

// quoteSite is a site in the working folder, with a clock that stands an hour before the end of 2026Q1.
type quoteSite struct {
	*testing.T
	now time.Time
}

func newQuoteSite(t *testing.T) quoteSite {
	t.Chdir(t.TempDir())
	s := quoteSite{t, time.Date(2026, 3, 31, 23, 0, 0, 0, time.UTC)}
	s.write("corehours.toml", quoteSiteFile)
	s.write("slurm.conf", quoteSlurmConf)
	return s
}

func (s quoteSite) write(name, text string) {
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s quoteSite) run(args ...string) string {
	var stdout, stderr bytes.Buffer
	a := &app{stdout: &stdout, stderr: &stderr, now: func() time.Time { return s.now }}
	if status := a.run(s.Context(), args); status != 0 {
		s.Fatalf("%q exits with %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

func (s quoteSite) quote(flags string, options []string) (q quote.Quote) {
	if err := json.Unmarshal([]byte(s.run(slices.Concat(strings.Fields("quote --format json "+flags+" --"), options)...)), &q); err != nil {
		s.Fatal(err)
	}
	return q
}

func TestQuotedBalanceIsTheLaterBalance(t *testing.T) {
	s := newQuoteSite(t)
	const heading = "JobID|JobIDRaw|Account|User|Partition|State|Submit|Start|End|NodeList|AllocTRES\n"
	s.write("before.txt", heading+"1|1|smith-kp|u|batch|COMPLETED|2026-03-01T00:00:00|2026-03-01T00:00:00|2026-03-01T10:00:00|kp1|cpu=24,mem=1G,node=1\n")
	s.run("ingest", "before.txt")
	q := s.quote("", strings.Fields("-A Smith-KP -n1 --mem=96G -t 3:00:00"))

	// 18 cores' worth of memory, for one hour of the first quarter and two of the second. The group owns 24 cores.
	var got []float64
	for i, c := range q.Price.ToLimit {
		got = append(got, c.Amount, q.Price.Balances[i].Before, *q.Price.Balances[i].After)
	}
	if want := []float64{18, 24*90*24 - 240, 24*90*24 - 258, 36, 24 * 91 * 24, 24*91*24 - 36}; !slices.Equal(got, want) || q.Price.Group != "smith" {
		t.Errorf("%s pays and has %v, want %v", q.Price.Group, got, want)
	}
	s.write("after.txt", heading+"2|2|smith-kp|u|batch|TIMEOUT|2026-03-31T23:00:00|2026-03-31T23:00:00|2026-04-01T02:00:00|kp1|cpu=1,mem=96G,node=1\n")
	s.now = s.now.Add(3 * time.Hour)
	s.run("ingest", "after.txt")
	if got := s.run("sql", "--format", "csv", "select balance::int as b from balances where pool = 'owner' order by quarter"); got != "b\n51582\n52380\n" {
		t.Errorf("the balances after the job are %q", got)
	}
}

// TestAdviceHoldsAsTyped follows each piece of advice as a user would, and expects what it promised.
func TestAdviceHoldsAsTyped(t *testing.T) {
	s := newQuoteSite(t)
	s.write("running.txt", "JobId=1 JobState=RUNNING Nodes=kp[1-2] CPU_IDs=0-15 Mem=1000 GRES=\n")
	for options, want := range map[string]string{
		"--ntasks=2 --mem=96G":                            "--mem=10922M",
		"--partition=smt --ntasks=1 --mem-per-cpu=1000":   "--hint=nomultithread",
		"--partition=smt --ntasks=8 --hint=nomultithread": "--hint",
		"--ntasks=48":                                                  "--nodes=2 --ntasks-per-node=24",
		"--ntasks=2 --exclusive --mem=1G":                              "--exclusive",
		"--ntasks=20 --nodelist=kp1 --nodes=1":                         "--nodelist",
		"--ntasks=1 --cpus-per-task=30":                                "--partition=smt",
		"--partition=batch,smt --ntasks=4 --mem=1G --time=1:00:00 -Aa": "",
	} {
		q := s.quote("--running running.txt", strings.Fields(options))
		if len(q.Advice) != min(1, len(want)) {
			t.Errorf("%s gets the advice %+v", options, q.Advice)
		}
		for _, a := range q.Advice {
			if !strings.HasSuffix(strings.Join(slices.Concat(a.Remove, a.Add), " "), want) {
				t.Errorf("%s gets the advice %+v, want %s", options, a, want)
			}
			kept := slices.DeleteFunc(strings.Fields(options), func(option string) bool {
				name, _, _ := strings.Cut(option, "=")
				return slices.Contains(a.Remove, name)
			})
			then := s.quote("--running running.txt", append(kept, a.Add...))
			if then.Outcome != quote.Started || then.NumCPUs != a.CPUs || then.Price.Rates[0].Nodes != a.Nodes || then.Price.Rates[0].PerHour != a.PerHour {
				t.Errorf("%s: following %+v gives %+v at %+v", options, a, then, then.Price)
			}
		}
	}
}
