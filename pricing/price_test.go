package pricing_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/site"
	"corehours/pricing"
)

var (
	february = calendar.At(time.Date(2026, 2, 2, 0, 0, 0, 0, time.UTC))
	standard = event.Hardware{Cores: 24, CPUs: 24, MemMiB: 131072}
)

func newPricer(t testing.TB, policy string, nodes []event.Node, accounts ...event.Association) *pricing.Pricer {
	t.Helper()
	s, err := site.Parse("site", []byte("timezone = 'UTC'\n[[cluster]]\nname = 'c'\n"+policy))
	if err != nil {
		t.Fatal(err)
	}
	p, err := pricing.New(&s.Policy, event.Facts{Nodes: nodes, Accounts: accounts})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newRun(nodes string, held event.Resources, length calendar.Seconds) *event.Run {
	return &event.Run{Cluster: "c", Account: "a", State: event.Completed, Submit: february, Start: february, End: february.Add(length), NodeList: nodes, Allocated: held}
}

func total(charges []event.Charge) (sum event.Amount) {
	for _, c := range charges {
		sum += c.Amount
	}
	return sum
}

func TestPolicy(t *testing.T) {
	nodes := []event.Node{
		{Cluster: "c", Name: "n1", Hardware: standard},
		{Cluster: "c", Name: "n2", Hardware: standard},
		{Cluster: "c", Name: "odd", Hardware: event.Hardware{Cores: 24, CPUs: 24, MemMiB: 128502}},
		{Cluster: "c", Name: "gpu", Hardware: event.Hardware{Cores: 24, CPUs: 24, MemMiB: 131072, GPUs: 4}},
		{Cluster: "c", Name: "spec", Hardware: event.Hardware{Cores: 24, CPUs: 22, MemMiB: 131072}},
	}
	small := event.Resources{CPUs: 2, MemMiB: 1024}
	for _, c := range []struct {
		name, policy, nodes string
		held                event.Resources
		want                string // for two hours
	}{
		{"GPUs are free by default", "", "gpu", event.Resources{CPUs: 2, GPUs: 3}, "general 4 cores"},
		{"GPU fraction", "[[rule]]\ngpus = true", "gpu", event.Resources{CPUs: 2, GPUs: 3}, "general 36 gpus"},
		{"GPUs go where they are", "[[rule]]\ngpus = true", "gpu,n1", event.Resources{CPUs: 2, GPUs: 4}, "general 50 gpus"},
		{"whole node", "[[rule]]\nwhole_node = true", "n1", small, "general 48 cores"},
		{"all that is not reserved is the whole node", "", "spec", event.Resources{CPUs: 22}, "general 48 cores"},
		{"a job larger than its node pays for its CPUs", "", "n1", event.Resources{CPUs: 99, MemMiB: 1 << 30}, "general 198 cores"},
		{"memory as sold", "[[memory]]\nnodes = 'odd'\nsize = '128G'", "odd", event.Resources{CPUs: 1, MemMiB: 96 << 10}, "general 36 memory"},
		{"first match wins", "[[rule]]\nstates = 'completed'\nfactor = 0\n[[rule]]\nfactor = 9", "n1", small, "general 0 cores"},
		{"no match", "[[rule]]\nqos = 'long'\nfactor = 9", "n1", small, "general 4 cores"},
		{"rule from mid-run", "[[rule]]\nfrom = 2026-02-02T01:30:00\nfactor = 3", "n1", small, "general 6 cores"},
		{"rule for one node", "[[rule]]\nnodes = 'n2'\npool = 'x'\nfactor = 2", "n[1-2]", small, "general 2 cores, x 4 cores"},
		{"owner from mid-run", "[[group]]\nname = 'a'\n[[group.owns]]\nnodes = 'n1'\nfrom = 2026-02-02T00:30:00", "n1", small, "general 1 cores, owner 3 cores"},
		{"minimum over pools", "[[rule]]\nminimum = 10\n[[group]]\nname = 'b'\n[[group.owns]]\nnodes = 'n2'", "n[1-2]", small, "general 8 cores, guest 2 cores"},
		{"known beside unknown", "", "n1,new", event.Resources{CPUs: 60, MemMiB: 1024}, "general 120 cores"},
	} {
		var got []string
		for _, charge := range newPricer(t, c.policy, nodes).Explain(newRun(c.nodes, c.held, 7200)).Charges {
			got = append(got, fmt.Sprintf("%s %g %s", charge.Pool, charge.Amount.Hours(), charge.Driver))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAccountTree(t *testing.T) {
	tree := func(account, parent string) event.Association {
		return event.Association{Cluster: "c", Account: account, Parent: parent}
	}
	p := newPricer(t, "[[group]]\nname = 'College'\naccounts = ['science']\n[[group]]\nname = 'Chem'\naccounts = ['CHEM']", nil,
		tree("chem", "science"), tree("chem-md", "chem"), tree("physics", "science"), tree("x", "y"), tree("y", "x"))
	for account, want := range map[string]string{"chem-md": "Chem", "physics": "College", "bio": "bio", "x": "x", "": "(no account)"} {
		if got := p.Group("c", account, "", 0); got != want {
			t.Errorf("%q is paid by %q, want %q", account, got, want)
		}
	}
}

// TestSplittingNeverChangesATotal cuts random runs by quarters, by rules and by inventories that change no price.
func TestSplittingNeverChangesATotal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		hardware := event.Hardware{Cores: 1 + r.Int64N(128), MemMiB: 1000 + r.Int64N(2_000_000)}
		hardware.CPUs = hardware.Cores * (1 + r.Int64N(2))
		count, length := 1+r.Int64N(7), calendar.Seconds(1+r.Int64N(200*86400))
		var whole, cut []event.Node
		for i := range count {
			n := event.Node{Cluster: "c", Name: fmt.Sprint("n", i), Hardware: hardware}
			whole, cut = append(whole, n), append(cut, n)
			n.Since = february + calendar.Time(r.Int64N(int64(length)))
			cut = append(cut, n)
		}
		run := newRun(fmt.Sprintf("n[0-%d]", count-1), event.Resources{CPUs: 1 + r.Int64N(count*hardware.CPUs), MemMiB: r.Int64N(count * hardware.MemMiB)}, length)
		run.Suspended = calendar.Seconds(r.Int64N(int64(length)) * r.Int64N(2))
		rule := fmt.Sprintf("[[rule]]\npool = 'other'\nfrom = %s", (february + calendar.Time(r.Int64N(int64(length)))).In(time.UTC).Format(time.RFC3339))

		plain, split := newPricer(t, "", whole).Explain(run), newPricer(t, rule, cut).Explain(run)
		fraction := max(float64(run.Allocated.CPUs)/float64(hardware.CPUs), float64(run.Allocated.MemMiB)/float64(hardware.MemMiB))
		exact := 1000 * float64(hardware.Cores) * fraction * float64(length-run.Suspended)
		if total(plain.Charges) != total(split.Charges) || math.Abs(float64(total(plain.Charges))-exact) > 0.51 {
			t.Fatalf("%+v on %+v: whole %d, split %d, exact %f", run, hardware, total(plain.Charges), total(split.Charges), exact)
		}
		var shown event.Amount
		for _, share := range split.Shares {
			shown += share.Amount
		}
		if shown != total(split.Charges) {
			t.Fatalf("%+v: the explanation adds up to %d, the charges to %d", run, shown, total(split.Charges))
		}
	}
}

func BenchmarkPrice(b *testing.B) {
	p := newPricer(b, "", []event.Node{{Cluster: "c", Name: "n1", Hardware: standard}})
	run := newRun("n1", event.Resources{CPUs: 1, MemMiB: 96 << 10}, 3600)
	var bill event.Bill
	for b.Loop() {
		p.Price(run, &bill)
	}
}
