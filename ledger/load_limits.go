package ledger

import (
	"fmt"

	"corehours/internal/event"
	"corehours/internal/hostlist"
)

// A short row can name many nodes, and each is priced. These are more than any centre's export has.
const (
	maxNodesNamed  = 10_000_000 // by all the runs of a source, beyond nodesPerRun for each
	nodesPerRun    = 1000
	maxNodesDiffer = 500_000
)

// nodeBudget refuses a source whose runs name too many nodes, before any work is spent on them.
type nodeBudget struct {
	named int
	seen  map[string]bool // in the lists that are longer than nodesPerRun
}

func (b *nodeBudget) spend(run *event.Run) error {
	count, _ := hostlist.Count(run.NodeList)
	b.named += count - nodesPerRun
	if count <= nodesPerRun {
		return nil
	}
	if b.named > maxNodesNamed {
		return fmt.Errorf("up to job %s, the node lists together are past the limit of %d names and %d more for each job; load a shorter time at once",
			run.JobID, maxNodesNamed, nodesPerRun)
	}
	if b.seen == nil {
		b.seen = map[string]bool{}
	}
	names, _ := hostlist.Expand(run.NodeList)
	for _, name := range names {
		b.seen[name] = true
	}
	if len(b.seen) > maxNodesDiffer {
		return fmt.Errorf("up to job %s, the jobs ran on more than the limit of %d different nodes; check their NodeList", run.JobID, maxNodesDiffer)
	}
	return nil
}
