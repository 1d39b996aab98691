package simulation

import (
	"strings"
	"testing"

	"corehours/internal/site"
)

func TestASimulationNeitherCollectsNorMails(t *testing.T) {
	const real = `timezone = "Europe/Berlin"
[[cluster]]
name = "kp"
inbox = "secret-inbox"
[[rule]]
factor = 0.1
[mail]
server = "secret-server"
[nightly]
at = "secret-hour"
`
	text, err := Books{Site: &site.Site{Text: real, Clusters: []site.Cluster{{Name: "kp"}}}}.siteText("kp")
	if err != nil || strings.Contains(string(text), "secret") {
		t.Fatalf("%v\n%s", err, text)
	}
	s, err := site.Parse(site.FileName, text)
	if err != nil || s.Policy.Calendar.Zone.String() != "Europe/Berlin" || s.Policy.Rules[0].Factor.String() != "1/10" {
		t.Errorf("the charging changed (%v):\n%s", err, text)
	}
}
