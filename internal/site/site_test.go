package site

import (
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"corehours/internal/event"
)

const head = "timezone = \"America/Denver\"\n[[cluster]]\nname = \"kp\"\n"

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"timezone = \"Mars/Olympus\"\n[[cluster]]\nname = \"kp\"":               `s.toml:1: timezone "Mars/Olympus"`,
		"[[cluster]]\nname = \"kp\"":                                            "s.toml:1: timezone is missing",
		"timezone = \"UTC\"":                                                    "has no cluster",
		head + "slurmconf = \"x\"":                                              `s.toml:4: unknown key "cluster.slurmconf"; the keys here are name, slurm_conf`,
		head + "[group]\nname = smith":                                          "s.toml:",
		head + "[[cluster]]\nname = \"KP\"":                                     `s.toml:5: cluster "KP" is already on line 3`,
		head + "[[group]]\nname=\"a\"\n[[group]]\nname=\"b\"\naccounts=[\"A\"]": `s.toml:8: account "A" is in two groups, "b" and "a" (line 4)`,
		head + "[[group]]\nname=\"a\"\n[[group.owns]]\nnodes=\"n[1-4]\"\nuntil=2026-03-02\n" +
			"[[group]]\nname=\"b\"\n[[group.owns]]\nnodes=\"n[3-9]\"\nfrom=2026-03-01": `s.toml:12: n[3-4] would have two owners at one time, "b" and "a" (line 7)`,
		head + "[[group]]\nname=\"a\"\n[[group.owns]]\nnodes=\"n[1-999999999]\"":                  "s.toml:7: bad node list",
		head + "[[group]]\nname=\"a\"\n[[group.owns]]\nnodes=\"n1\"\nfrom=\"01/02/2026\"":         "s.toml:8: \"01/02/2026\" is not a date",
		head + "[[group]]\nname=\"a\"\n[[group.owns]]\nnodes=\"n1\"\ncluster=\"x\"":               `s.toml:8: cluster "x" is not in`,
		head + "[[group]]\nname=\"a\"\n[[group.award]]\nquarter=\"2026Q5\"\ncore_hours=1":         "s.toml:7: \"2026Q5\" is not a quarter",
		head + "[[group]]\nname=\"a\"\n[[group.award]]\nquarter=\"2026Q1\"\ncore_hours=\"1,000\"": "s.toml:8: \"1,000\" is not a number",
		head + "[[group]]\nname=\"a\"\n[[group.cost_centre]]\nname=\"x\"\npercent=56":             "s.toml:8: the group's cost centres add up to 56",
		head + "[[group]]\nname=\"a\"\nemail=\"nobody\"":                                          "s.toml:6: \"nobody\" is not an address",
		head + "[[rule]]\nfactor=-1":                                "s.toml:5: \"-1\" is not a number",
		head + "[[rule]]\npartitions=[]":                            "s.toml:5: partitions is empty",
		head + "[[rule]]\nstates=[\"PREEMPT\"]":                     "s.toml:5: \"PREEMPT\" is not a state",
		head + "[[rule]]\nformula=\"max(cpu, 1)\"":                  "s.toml:5: formula \"max(cpu, 1)\": cpu is not one of",
		head + "[[rule]]\nunit=\"SU\"":                              "s.toml:5: a rule in SU needs a pool",
		head + "[[rule]]\nqos=\"a\"\nunit=\"SU\"\npool=\"general\"": "s.toml:6: pool \"general\" also holds core-hours",
		head + "[[pool]]\nname=\"general\"\nprice=0.01":             "s.toml:6: a price needs a currency",
		head + "[[pool]]\nname=\"genral\"":                          "s.toml:5: there is no pool \"genral\"",
		head + "[[memory]]\nnodes=\"n1\"\nsize=128":                 "s.toml:6: 128 is less than 1G",
	} {
		if _, err := Parse("s.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestSpellingsGiveOneSite(t *testing.T) {
	clean := head + `
[[group]]
name = "smith"
accounts = ["smith", "smith-kp"]
email = ["a@example.org"]
[[group.owns]]
nodes = "kp[001-002]"
from = 2026-03-01
[[group.award]]
quarter = "2026Q1"
core_hours = 1500.5
[[rule]]
partitions = ["*-guest"]
pool = "guest"
factor = 0.1
gpus = true
`
	typed := "\ufeff" + strings.ReplaceAll(head+`
[[Group]]
Name = 'smith '
accounts = "smith, smith-kp"
email = "A Smith <a@example.org>"
owns = [{nodes = ["kp002", "kp001"], from = "2026/3/1 00:00"}]
award = [{quarter = "2026-q1", core_hours = 1_500.50}]
[[rule]]
partitions = "*-guest"
pool = "Guest"
factor = "0.10"
gpus = "yes"
`, "\n", "\r\n")
	var sites []*Site
	path := filepath.Join(t.TempDir(), FileName)
	for _, text := range []string{clean, typed} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		s.Text = ""
		sites = append(sites, s)
	}
	if !reflect.DeepEqual(sites[0], sites[1]) {
		t.Errorf("clean %+v\ntyped %+v", sites[0], sites[1])
	}
	g, rule := sites[0].Policy.Groups[0], sites[0].Policy.Rules[0]
	if g.Owns[0].Span.From != 1772348400 || g.Awards[0].Amount != 3001*event.Hour/2 || rule.Factor.Cmp(big.NewRat(1, 10)) != 0 {
		t.Errorf("misread: %+v, %+v", g, rule)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(head + "[[group]]\nname=\"a\"\n[[group.owns]]\nnodes=\"n[1-4]\"\nuntil=2026-03-02\n[[rule]]\nformula=\"max(cpus, ceil(memory_gib / 2))\"\nfactor=0.5\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse("s.toml", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "s.toml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestPastedLinesAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte("timezone =\u00a0'UTC'\r[[cluster]]\r\nname = 'kp'\r"), 0o600); err != nil {
		t.Fatal(err)
	}
	if s, err := Load(path); err != nil || s.Clusters[0].Name != "kp" {
		t.Errorf("got %v, %v", s, err)
	}
}
