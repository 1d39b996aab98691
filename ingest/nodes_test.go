package ingest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"corehours/ingest"
	"corehours/ingest/inventory"
	"corehours/ingest/slurmconf"
	"corehours/internal/event"
)

func only[T event.Event](got result) (found []T) {
	for _, e := range got.others {
		if e, ok := e.(T); ok {
			found = append(found, e)
		}
	}
	return found
}

func TestScontrolAndSlurmConfGiveTheSameNodes(t *testing.T) {
	want := inventory.Nodes(must(slurmconf.Load(recordings + "conf/slurm.conf")))
	if got := only[event.Node](read(t, recorded(t, "conf/slurm.conf"))); len(want) != 10 || !slices.Equal(got, want) {
		t.Fatalf("got %+v\nwant %+v", got, want)
	}
	for i := range want {
		want[i].Cluster = ""
	}
	for _, name := range []string{"scontrol-show-nodes.txt", "scontrol-show-nodes-oneline.txt", "scontrol-show-nodes-oneline-outage.txt"} {
		if got := only[event.Node](read(t, recorded(t, name))); !slices.Equal(got, want) {
			t.Errorf("%s: got %+v\nwant %+v", name, got, want)
		}
	}
}

const oneNode = "NodeName=n1 CoresPerSocket=8 CPUAlloc=6 CPUTot=32 CPULoad=2.50 Gres=gpu:a:2(S:0,1),gpu:b:1,mps:100 " +
	"RealMemory=64000 AllocMem=1000 Sockets=2 %s State=MIXED+DRAIN ThreadsPerCore=2 Weight=1 Reason=set MemSpecLimit=9 [root@2026-01-01T00:00:00]\n"

func TestScontrolNodes(t *testing.T) {
	for reserved, want := range map[string]event.Hardware{
		"":                                  {Cores: 16, CPUs: 32, MemMiB: 64000, GPUs: 3},
		"CoreSpecCount=2 MemSpecLimit=4000": {Cores: 16, CPUs: 28, MemMiB: 60000, GPUs: 3},
		"CPUSpecList=0-1,31":                {Cores: 16, CPUs: 28, MemMiB: 64000, GPUs: 3},
		"CPUEfctv=30":                       {Cores: 16, CPUs: 30, MemMiB: 64000, GPUs: 3},
	} {
		want.MPS = 100
		got := read(t, fmt.Sprintf(oneNode, reserved))
		if !slices.Equal(got.others, []event.Event{
			event.Node{Name: "n1", Hardware: want, Weight: 1, GPUType: "a,b"},
			event.Sample{Node: "n1", State: "MIXED+DRAIN", CPULoad: 2.5, AllocCPUs: 6, AllocMemMiB: 1000},
		}) {
			t.Errorf("%s: %+v", reserved, got)
		}
	}
	node := fmt.Sprintf(oneNode, "")
	got := read(t, node+"scontrol: error: timeout\n"+node[:strings.Index(node, "000 Alloc")])
	if len(got.others) != 2 || len(got.rejects) != 1 || got.rejects[0].Line != 3 || !got.warns("timeout") {
		t.Errorf("an error and a record cut short: %+v", got)
	}
}

func TestWhatHoldsNothingForABillIsCheckedAndNoted(t *testing.T) {
	for _, text := range []string{recorded(t, "scontrol-show-partition.txt"), "SwitchName=s1 Nodes=n[1-4]\n"} {
		if got := read(t, text); len(got.Notes) != 1 || got.others != nil {
			t.Errorf("%+v", got)
		}
	}
	if _, err := tryRead("SwitchName=s1 Nodes=n[1-4\n", ingest.Options{}); err == nil {
		t.Error("a broken topology.conf passed")
	}
}

func TestNodeEvents(t *testing.T) {
	want := []event.Outage{
		{Cluster: "lab", Node: "kp005", Kind: event.Down, Start: utc(t, "2026-09-30 13:30:03"), End: utc(t, "2026-09-30 14:00:06"), Reason: "psu failed|ticket 7"},
		{Cluster: "lab", Node: "kp006", Kind: event.Drain, Start: utc(t, "2026-11-01 09:00:03"), Reason: "awaiting parts"},
		{Cluster: "lab", Node: "smt02", Kind: event.Drain, Start: utc(t, "2026-09-30 13:30:03"), End: utc(t, "2026-09-30 16:00:03"), Reason: "bad dimm"},
	}
	for _, name := range []string{"sacctmgr-event.txt", "sacctmgr-event-wide.txt"} {
		if got := read(t, recorded(t, name)); !slices.Equal(only[event.Outage](got), want) || got.rejects != nil {
			t.Errorf("%s: %+v", name, got)
		}
	}
	got := readWith(t, lines("NodeName|TimeStart|TimeEnd|State|Reason",
		"n1|2026-10-25T02:40:00|2026-10-25T02:10:00|DOWN*|two", "lines", "n2|2026-10-25T09:00:00|Unknown|IDLE~|Powered down",
		"n3|soon|Unknown|DRAIN|"), ingest.Options{Zone: zone(t, "Europe/Berlin")})
	outages := only[event.Outage](got)
	if len(outages) != 1 || outages[0].End.Sub(outages[0].Start) != 1800 || outages[0].Reason != "two\nlines" || len(got.rejects) != 1 {
		t.Errorf("%+v", got)
	}
}

func tree(got result) string {
	var links []string
	for _, a := range only[event.Association](got) {
		if a.Parent != "" {
			links = append(links, a.Cluster+":"+a.Parent+">"+a.Account)
		}
	}
	slices.Sort(links)
	return strings.Join(links, " ")
}

func TestAccountTree(t *testing.T) {
	const want = "lab:chem>chem-md lab:root>bio lab:root>science lab:science>chem lab:science>physics"
	named := recorded(t, "sacctmgr-assoc-tree.txt")
	for name, text := range map[string]string{
		"ParentName": named, "indentation": strings.Replace(named, "ParentName|ID|ParentID", "QOS|ID|Share", 1), "dump": recorded(t, "sacctmgr-dump.cfg"),
	} {
		got := read(t, text)
		alice := slices.ContainsFunc(only[event.Association](got), func(a event.Association) bool { return a.User == "alice" && a.Account == "chem-md" })
		if tree(got) != want || len(got.others) != 15 || !alice || got.Warnings != nil {
			t.Errorf("%s: %s, %+v", name, tree(got), got)
		}
	}
	if got := read(t, recorded(t, "sacctmgr-assoc.txt")); tree(got) != "" || len(got.others) != 15 || !got.warns("ParentName") {
		t.Errorf("row order alone: %+v", got)
	}
	const wide = "   Cluster    Account       User \n---------- ---------- ---------- \n"
	if got := read(t, wide+lines("        kp root", "        kp  a", "        kp   b")); tree(got) != "kp:a>b kp:root>a" {
		t.Errorf("a fixed-width tree: %+v", got)
	}
	if got := read(t, wide+lines("        kp       root", "        kp  ninechars")); tree(got) != "" || !got.warns("ParentName") {
		t.Errorf("aligned to the right, which is no indentation: %+v", got)
	}
	got := read(t, lines("Cluster - 'kp'", "Account - 'a':Description='x:Fairshare=3':Fairshare=7", "Parnet - 'a'", "Account - 'b'"))
	if tree(got) != "kp:root>a" || len(got.rejects) != 2 || only[event.Association](got)[1].Shares != 7 {
		t.Errorf("a mistyped Parent: %+v", got)
	}
}
