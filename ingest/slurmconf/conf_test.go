package slurmconf

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"corehours/scheduler/cluster"
)

// load writes files, given as name, text, name, text, and reads the first.
func load(t *testing.T, files ...string) (*cluster.Cluster, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if err := os.MkdirAll(filepath.Dir(file[0]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file[0], []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read(files[0], strings.NewReader(files[1]))
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

const asSitesWriteIt = "\ufeff# a comment\r\n" + `clustername = Big
AuthInfo="socket=/run/munge","ttl=1500"
SelectTypeParameters=cr_cpu_memory,CR_LLN   # trailing comment
PriorityType=priority/multifactor
PriorityDecayHalfLife= 14-0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE,GANG
SchedulerParameters=bf_window=2880,pack_serial_at_end
TopologyPlugin=topology/tree
PartitionName=DEFAULT MaxTime=1-0 DefMemPerCPU=2000 PriorityTier=5
partitionname=gpu nodes=withgpu,r2n1 Default=YES DefMemPerNode=9000 Shared=EXCLUSIVE AllowAccounts=a,b
PartitionName=all Nodes=ALL Priority=7 PreemptMode=off MaxTime=INFINITE
PartitionName=none Nodes= State=DOWN
NodeSet=withgpu Feature=g
NodeName=DEFAULT RealMemory=64000 Sockets=2 CoresPerSocket=4
NodeName=r[2,10]n[1-2] \
   ThreadsPerCore=2 \ # a comment after the backslash
   CoreSpecCount=1 MemSpecLimit=1000
include /no/such/folder/conf.d/%c.conf
Include more/*.conf
DownNodes=r10n2 State=DRAIN Reason="fan \#2"
`

func TestConfAsSitesWriteIt(t *testing.T) {
	c, err := load(t, "slurm.conf", asSitesWriteIt,
		"conf.d/big.conf", "NodeName=g1 Boards=2 SocketsPerBoard=2 Gres=gpu:a100:2(S:0),gpu:t4,mps:100 Feature=g,ib Weight=9",
		"more/a.conf", "NodeName=ht ThreadsPerCore=2 Procs=8 CpuSpecList=0-2",
		"topology.conf", "SwitchName=s0 Nodes=r2n[1-2],gone\nSwitchName=top Switches=s0")
	if err != nil {
		t.Fatal(err)
	}
	same(t, c.Name, "big")
	same(t, c.Partition("all").Nodes, []string{"g1", "ht", "r2n1", "r2n2", "r10n1", "r10n2"})
	same(t, c.Nodes[0], cluster.Node{
		Name: "g1", Sockets: 4, CoresPerSocket: 4, ThreadsPerCore: 1, CPUs: 16, MemoryMiB: 64000, Weight: 9, MPS: 100,
		GPUs: []cluster.GPUs{{Type: "a100", Count: 2}, {Type: "t4", Count: 1}}, Features: []string{"g", "ib"},
	})
	same(t, []int{c.Nodes[1].CPUs, c.Nodes[1].ReservedCores, c.Nodes[1].UsableCPUs()}, []int{8, 3, 5})
	same(t, []int{c.Nodes[2].UsableCPUs(), int(c.Nodes[2].UsableMiB())}, []int{14, 63000})
	same(t, c.Nodes[5].State, cluster.Drain)
	same(t, *c.Partition(""), cluster.Partition{
		Name: "gpu", Nodes: []string{"g1", "r2n1"}, Default: true, AllowAccounts: []string{"a", "b"}, DenyAccounts: []string{},
		PriorityTier: 5, PriorityJobFactor: 1, PreemptMode: cluster.PreemptRequeue, WholeNodes: true, MaxSeconds: 86400,
		Memory: cluster.MemoryPolicy{DefaultPerNode: 9000},
	})
	all, none := c.Partition("all"), c.Partition("none")
	same(t, fmt.Sprint(all.PriorityTier, all.PriorityJobFactor, all.PreemptMode, all.MaxSeconds, none.Nodes, none.State), "7 7 0 0 [] DOWN")
	same(t, c.Selection, cluster.Selection{Unit: cluster.ByCPU, TrackMemory: true, LeastLoaded: true, PackSerialAtEnd: true, Tree: true})
	same(t, []int64{c.Scheduling.Parameters.Int("BF_window", 0), c.Scheduling.Priority.HalfLifeSeconds}, []int64{2880, 14 * 86400})
	same(t, c.Switches[0].Nodes, []string{"r2n1", "r2n2"})
	same(t, c.Warnings, []string{"topology.conf:1: no NodeName line declares gone; left out of this list"})
}

func TestGeometryIsCompletedAsSlurmDoes(t *testing.T) {
	for line, want := range map[string]string{
		"":               "1x1x1=1",
		"MemSpecLimit=5": "1x1x1=1 with a warning",
		"CPUs=16":        "16x1x1=16",
		"CPUs=32 CoresPerSocket=8 ThreadsPerCore=2":           "2x8x2=32",
		"CPUs=16 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2": "2x8x2=16",
		"CPUs=10 Sockets=2 CoresPerSocket=8":                  "2x8x1=16 with a warning",
		"Sockets=2 CoresPerSockets=8":                         "2x1x1=2 with a warning",
	} {
		c, err := Read("slurm.conf", strings.NewReader("NodeName=n "+line))
		if err != nil {
			t.Fatal(err)
		}
		n := c.Nodes[0]
		same(t, fmt.Sprintf("%dx%dx%d=%d", n.Sockets, n.CoresPerSocket, n.ThreadsPerCore, n.CPUs)+strings.Repeat(" with a warning", len(c.Warnings)), want)
	}
}

func TestBadConfNamesFileLineAndCause(t *testing.T) {
	const tree = "NodeName=n\nTopologyPlugin=topology/tree"
	deep := []string{"slurm.conf", "Include 0"}
	for i := range maxIncludeDepth + 1 {
		deep = append(deep, fmt.Sprint(i), fmt.Sprint("Include ", i+1))
	}
	for want, files := range map[string][]string{
		"slurm.conf: no NodeName line":                           {"slurm.conf", "ClusterName=a"},
		"slurm.conf:2: RealMemory=128G: write memory as":         {"slurm.conf", "\nNodeName=n RealMemory=128G"},
		"slurm.conf:1: CPUs=many: expected a whole number":       {"slurm.conf", "NodeName=DEFAULT CPUs=many\nNodeName=n"},
		"slurm.conf:2: RealMemory belongs on a NodeName line":    {"slurm.conf", "NodeName=n\n  RealMemory=5"},
		"slurm.conf:2: node n2 is already declared at slurm.con": {"slurm.conf", "NodeName=n[1-2]\nNodeName=n2"},
		"slurm.conf:1: NodeName=n[1-999999999]: ":                {"slurm.conf", "NodeName=n[1-999999999]"},
		"slurm.conf:1: NodeName=n: a node may have at most":      {"slurm.conf", "NodeName=n Sockets=60000 CoresPerSocket=60000"},
		`slurm.conf:1: expected Key=Value, found "CR_LLN"`:       {"slurm.conf", "SelectTypeParameters=CR_Core, CR_LLN"},
		"slurm.conf:2: MaxTime=long: expected a length of time":  {"slurm.conf", "NodeName=n\nPartitionName=p MaxTime=long"},
		"slurm.conf:1: the line is longer than the limit":        {"slurm.conf", strings.Repeat("NodeName=n\\\n", maxLineBytes/9)},
		`slurm.conf:1: the included file "/no/such.conf" is not`: {"slurm.conf", "Include /no/such.conf"},
		"slurm.conf:1: the included d is not a plain file":       {"slurm.conf", "Include d", "d/a", ""},
		"b:2: a includes itself":                                 {"slurm.conf", "Include a", "a", "Include b", "b", "\nInclude a"},
		"15:1: Include goes deeper than the limit":               deep,
		`topology.conf:1: no SwitchName line declares "b"`:       {"slurm.conf", tree, "topology.conf", "SwitchName=a Switches=b"},
		`topology.conf:1: switch "a" is below itself`:            {"slurm.conf", tree, "topology.conf", "SwitchName=a Switches=b\nSwitchName=b Switches=a"},
		"slurm.conf:2998: Nodes=ALL: the host lists together":    {"slurm.conf", "NodeName=n[1-1000]" + strings.Repeat("\nNodeSet=s Nodes=ALL", 4000)},
	} {
		if _, err := load(t, files...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func recorded(t testing.TB, name string) string {
	text, err := os.ReadFile("../../testdata/accounting/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestScontrolPartitionsEqualThoseOfTheConf(t *testing.T) {
	c, err := Read("slurm.conf", strings.NewReader(recorded(t, "conf/slurm.conf")))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"scontrol-show-partition.txt", "scontrol-show-partition-oneline.txt"} {
		partitions, err := ReadPartitions(name, strings.NewReader(recorded(t, name)))
		if err != nil {
			t.Fatal(err)
		}
		same(t, fmt.Sprintf("%+v", partitions), fmt.Sprintf("%+v", c.Partitions))
	}
	if _, err := ReadPartitions("cut", strings.NewReader("PartitionName=a\n  Nodes=n1")); err == nil || !strings.HasPrefix(err.Error(), "cut:1: ") {
		t.Errorf("a record that is cut short gives %v", err)
	}
}

func TestRecognise(t *testing.T) {
	for name, want := range map[string]Kind{
		"conf/slurm.conf": Conf, "scontrol-show-partition.txt": Partitions, "scontrol-show-partition-oneline.txt": Partitions,
		"scontrol-show-nodes.txt": Unknown, "scontrol-show-job-details.txt": Unknown, "sacct-short-P.txt": Unknown, "sacctmgr-dump.cfg": Unknown,
	} {
		if got := Recognise([]byte(recorded(t, name))); got != want {
			t.Errorf("%s is of kind %d, want %d", name, got, want)
		}
	}
	same(t, Recognise([]byte(asSitesWriteIt)), Conf)
	same(t, Recognise([]byte("# racks\nswitchname=s0 Nodes=a")), Topology)
}

func FuzzConf(f *testing.F) {
	f.Add(strings.NewReplacer("include", "#", "Include", "#").Replace(asSitesWriteIt) + "SwitchName=s Nodes=r2n1\nSwitchName=t Switches=s")
	f.Add(recorded(f, "conf/slurm.conf"))
	name := filepath.Join(f.TempDir(), "slurm.conf")
	f.Fuzz(func(t *testing.T, text string) {
		Recognise([]byte(text))
		if strings.Contains(strings.ToLower(text), "include") {
			t.Skip("it would open files outside the test's folder")
		}
		_, _ = ReadTopology(name, strings.NewReader(text))
		c, err := Read(name, strings.NewReader(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), name+":") || strings.HasPrefix(err.Error(), name+":0") {
				t.Errorf("the error does not say where: %v", err)
			}
			return
		}
		for _, n := range c.Nodes {
			if n.Name == "" || n.UsableCores() < 1 || n.UsableCPUs() < 1 || n.UsableMiB() < 1 {
				t.Errorf("a node has nothing for jobs: %+v", n)
			}
		}
	})
}

func FuzzPartitions(f *testing.F) {
	f.Add(recorded(f, "scontrol-show-partition.txt")[:700])
	f.Add("PartitionName=a State=UP Nodes=n[1-2] JobDefaults=DefCpuPerGPU=2,DefMemPerGPU=9")
	f.Fuzz(func(t *testing.T, text string) {
		if partitions, err := ReadPartitions("file", strings.NewReader(text)); err == nil && partitions[0].Name == "" {
			t.Error("a partition has no name")
		} else if err != nil && !strings.HasPrefix(err.Error(), "file:") {
			t.Errorf("the error does not say where: %v", err)
		}
	})
}
