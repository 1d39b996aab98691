package pricing

import (
	"math/big"
	"testing"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Ledgers keep the fingerprint, which hashes the policy as it marshals. If it changed for a policy that did not,
// an upgrade alone would price every stored run again. A new field therefore needs `json:",omitzero"`.
func TestFingerprintIsStoredData(t *testing.T) {
	span := calendar.Span{From: 1767225600, Until: 1775001600}
	nodes := NodeSet{Cluster: "lab", Nodes: []string{"n1", "n2"}, Span: span}
	full := Policy{
		Groups: []Group{{Name: "smith", Accounts: []string{"smith", "smith-lab"}, Owns: []NodeSet{nodes}}},
		Memory: []MemorySize{{NodeSet: nodes, MiB: 131072}},
		Rules: []Rule{{
			Name: "gpus", Span: span, Clusters: []string{"lab"}, Partitions: []string{"gpu*"}, QOS: []string{"high"},
			Accounts: []string{"smith"}, States: []string{"COMPLETED"}, Nodes: []string{"n1"},
			Pool: "gpu", Unit: "GPU-hours", Formula: "gpus", PerJob: true,
			Factor: big.NewRat(3, 2), Minimum: event.Hour, MinimumTime: 900,
		}},
	}
	for want, policy := range map[string]Policy{
		"1 UTC d353e248f7e166a7179a175924b6fc2da9f7285c9f3e47fb41846e04fa1c9a0c": {},
		"1 UTC b6d14b44d9dcfe91afb960ea802b4ad33872c493e260c1ab69c4a1be09008846": full,
	} {
		policy.Calendar.Zone = time.UTC
		got, err := policy.fingerprint()
		if err != nil || got != want {
			t.Errorf("the fingerprint is %q (%v), and was released as %q", got, err, want)
		}
	}
}
