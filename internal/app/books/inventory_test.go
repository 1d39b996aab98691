package books

import (
	"testing"

	"corehours/internal/event"
)

// Ledgers keep the digest. If it changed for a slurm.conf that did not, an upgrade alone would load that file again,
// over a newer inventory.
func TestInventoryDigestIsStoredData(t *testing.T) {
	const released = "40f352be610435d2afa579e80663cc921947b3e054c159a7f31d680ae3beea2d"
	got := inventoryDigest([]event.Node{
		{
			Cluster: "lab", Name: "n1", Hardware: event.Hardware{Cores: 32, CPUs: 64, MemMiB: 128000, GPUs: 4},
			Weight: 10, Features: "ib,skylake", GPUType: "a100",
		},
		{Cluster: "lab", Name: "n2", Hardware: event.Hardware{Cores: 8, CPUs: 8, MemMiB: 1}},
	})
	if got != released {
		t.Errorf("the digest is %s, and was released as %s", got, released)
	}
}
