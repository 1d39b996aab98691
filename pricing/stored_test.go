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
		"2 UTC a4a90989c9d30e403669dce8ac1aec660b809ff5733aa2313cc13c698f5e1cdd": {},
		"2 UTC 2f21b398e620faabdb4a1c2486d12ac9533af54c8219e2102aa36342f37f7b50": full,
	} {
		policy.Calendar.Zone = time.UTC
		got, err := policy.fingerprint()
		if err != nil || got != want {
			t.Errorf("the fingerprint is %q (%v), want %q", got, err, want)
		}
	}
}
