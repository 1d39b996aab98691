package sbatch

import (
	"reflect"
	"strings"
	"testing"

	"corehours/scheduler/cluster"
)

type request = cluster.Request

func parseLine(line string) (request, error) {
	words, err := Split(line)
	if err != nil {
		return request{}, err
	}
	return Parse(words)
}

func TestOptions(t *testing.T) {
	for line, want := range map[string]request{
		"-N2 -n 8 -c4 -pgpu -A chem -t 90":               {MinNodes: 2, MaxNodes: 2, Tasks: 8, CPUsPerTask: 4, Partition: "gpu", Account: "chem", Seconds: 5400},
		"--nodes 2-4 --tasks-per-node=3 --time=0:01":     {MinNodes: 2, MaxNodes: 4, TasksPerNode: 3, Seconds: 60},
		"-vHN1 --part=a,b --exclusive -J 'my job' # -n9": {MinNodes: 1, MaxNodes: 1, Partition: "a,b", Exclusive: true, Name: "my job", Unmodelled: []string{"--hold"}},
		"--mem=4000":                          {MemPerNodeMiB: 4000},
		"--mem=1G --mem=2gb":                  {MemPerNodeMiB: 2048},
		"--mem=0":                             {AllMemory: true},
		"--mem-per-cpu=1025K":                 {MemPerCPUMiB: 2},
		"--gres=gpu":                          {GPUsPerNode: 1},
		"--gres=gpu:a100":                     {GPUsPerNode: 1, GPUType: "a100"},
		"--gres=gpu:2080ti:3":                 {GPUsPerNode: 3, GPUType: "2080ti"},
		"--gres=gpu:2 --gres=none":            {},
		"-G v100:6 --cpus-per-gpu=2":          {GPUs: 6, GPUType: "v100", CPUsPerGPU: 2},
		"-w n[1-2] -x m1 --switches=1@10":     {NodeList: []string{"n1", "n2"}, Exclude: []string{"m1"}, Switches: 1, SwitchWaitSeconds: 600},
		"-m cyclic:block,Pack -a 0-20:4,30%2": {SocketDistribution: cluster.Block, ArrayTasks: 7, Unmodelled: []string{"the %2 of --array"}},
		"--hint=nomultithread --nice":         {NoMultithread: true, Nice: 100},
		`-o "a b.out" --mail-type END --wrap='srun -n4 x' --export=ALL -k`: {},
		"--gres=gpu:1,scratch:9 -O --ntasks-per-socket 2 --exclusive=user -C [a*2&b*1]": {
			GPUsPerNode: 1,
			Unmodelled:  []string{"--gres=scratch:9", "--overcommit", "--ntasks-per-socket=2", "--exclusive=user", "--constraint=[a*2&b*1]"},
		},
	} {
		if got, err := parseLine(line); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot  %+v, %v\nwant %+v", line, got, err, want)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for line, want := range map[string]string{
		"--ntasks":                  "--ntasks needs a value",
		"-n0":                       `--ntasks: "0" is not a whole number from 1`,
		"-N 4-2":                    `--nodes: "2" is not a whole number from 4`,
		"--memory=4G":               `sbatch has no option "--memory"`,
		"--gpus-per=1":              "--gpus-per could be any of",
		"-Z":                        `sbatch has no option "-Z"`,
		"job.sh":                    `"job.sh" is not an option`,
		"--contiguous=yes":          "--contiguous takes no value",
		"--mem=1.5G":                "--mem: sbatch takes no fractions; write 1536M",
		"--mem=1G --mem-per-cpu=1G": "--mem-per-cpu: it cannot stand beside --mem",
		"-c2 --cpus-per-gpu=2":      "--cpus-per-gpu and --cpus-per-task exclude each other",
		"-C 'a&'":                   `--constraint: "a&" is not a constraint`,
		"-w n[1-999999999]":         "--nodelist: ",
		"-J 'open":                  "a quotation mark is not closed",
	} {
		if _, err := parseLine(line); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

const script = "#!/bin/bash\r\n#SBATCH -n 4 --mem=8G  # for the solver\r\n\r\n##SBATCH -N9\n  #SBATCH -N8\n#SBATCH --time=10\nmodule load gcc\n#SBATCH -N7\n"

func TestScriptEndsAtItsFirstCommandAndYieldsToTheCommandLine(t *testing.T) {
	got, err := ReadScript("job.sh", strings.NewReader(script), []string{"--mem-per-cpu=500", "-t20"})
	want := request{Tasks: 4, MemPerCPUMiB: 500, Seconds: 1200, Warnings: []string{
		"job.sh:5: sbatch ignores this #SBATCH line, since it is indented",
		"job.sh:8: sbatch ignores this #SBATCH line, since it comes after the first command (line 7)",
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := ReadScript("job.sh", strings.NewReader("#!/bin/sh\n#SBATCH -n x"), nil); err == nil || !strings.HasPrefix(err.Error(), "job.sh:2: --ntasks") {
		t.Errorf("got %v", err)
	}
	if _, err := ReadScript("job.sh", strings.NewReader(strings.Repeat("#", 2*maxScript)), nil); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzScript(f *testing.F) {
	f.Add(script)
	f.Add("#SBATCH -N1-2 -C '[a|(b&c)],d' --gres=gpu:a:1 -a 1-9:2 -m block:cyclic --switches=1@5 -w a[1-3] --hint=nomultithread")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ReadScript("job.sh", strings.NewReader(text), nil)
		if err == nil && (r.MinNodes > r.MaxNodes || min(r.Tasks, r.GPUs, r.GPUsPerNode, r.ArrayTasks) < 0 || min(r.Seconds, r.MemPerNodeMiB) < 0) {
			t.Errorf("an impossible request: %+v", r)
		}
		r.Constraint.Accepts([]string{"a"}, r.Constraint.Choices()-1)
	})
}
