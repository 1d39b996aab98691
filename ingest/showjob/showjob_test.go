package showjob

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func holdings(text string) string {
	list, err := Read("jobs.txt", strings.NewReader(text))
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, h := range list {
		lines = append(lines, fmt.Sprintf("%s %s %s [%v] %dM %d[%v]", h.Job, h.Partition, h.Node, h.CPUIDs, h.MemMiB, h.GPUs, h.GPUIDs))
	}
	return strings.Join(lines, "\n")
}

const oneLine = "JobId=5 JobName=a JobState=PENDING b UserId=u(1) JobState=RUNNING Reason=None Partition=p NodeList=g[1-3] JOB_GRES=gpu:5 " +
	"  Nodes=g[1-2] CPU_IDs=0-1,4 Mem=100 GRES=gpu:a100:1(IDX:0),gpu:t4:1(IDX:3),gpu:k80:0(IDX:),mps:10(IDX:1)   Nodes=g3 CPU_IDs=2 Mem=0 GRES=gpu(CNT:1) " +
	"MinCPUsNode=1 Comment=Nodes=x Nodes=x CPU_IDs=0 Mem=1\nJobId=6 JobName=b JobState=PENDING Reason=Resources\n"

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		oneLine:                   "5 p g1 [0-1,4] 100M 2[0,3]\n5 p g2 [0-1,4] 100M 2[0,3]\n5 p g3 [2] 0M 1[]",
		"No jobs in the system\n": "",
		"":                        "jobs.txt: there is no job in it, nor scontrol's word that there are none; " + howToSave,
		"JobId=1 JobName=a":       `jobs.txt:1: job "1": its record is cut short; ` + howToSave,
		"JobId=1\n JobState=RUNNING Reason=None\n NodeList=a":                 `jobs.txt:1: job "1": it has no CPU_IDs, which scontrol prints only with -d; ` + howToSave,
		"JobId=1\n JobState=RUNNING\n Nodes=a CPU_IDs=0-99999999 Mem=1 GRES=": `jobs.txt:3: job "1": "0-99999999" goes beyond 0-65535`,
	} {
		if got := holdings(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSuspendedJobKeepsOnlyItsMemory(t *testing.T) {
	text, err := os.ReadFile("../../testdata/accounting/scontrol-show-job-details.txt")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := holdings(string(text)), "77 shared kp001 [0-1,12-13] 65536M 0[]\n78 shared kp001 [] 4096M 0[]\n"; !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(oneLine)
	f.Fuzz(func(t *testing.T, text string) {
		list, err := Read("jobs.txt", strings.NewReader(text))
		if err != nil && !strings.HasPrefix(err.Error(), "jobs.txt:") {
			t.Errorf("the error does not say where: %v", err)
		}
		for _, h := range list {
			if h.Node == "" || h.MemMiB < 0 || h.GPUs < len(h.GPUIDs) {
				t.Errorf("an impossible holding: %+v", h)
			}
		}
	})
}
