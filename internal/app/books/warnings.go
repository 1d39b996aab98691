package books

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"corehours/internal/glob"
	"corehours/internal/hostlist"
	"corehours/internal/words"
	"corehours/ledger"
	"corehours/ledger/figures"
)

const shownDoubts = 5

// warnOf tells staff what a change has left for them to look at.
func (w Writer) warnOf(o ledger.Outcome) {
	w.warnOfNodes(o.UnknownNodes, "the size of %s on %s is unknown, so jobs there are charged their CPUs for now; "+
		"load a slurm.conf or `scontrol show nodes` that has them, and they are repriced")
	w.warnOfNodes(o.SmallNodes, "jobs held more than the inventory gives %s on %s, so they pay at least for their CPUs, and their quarter stays open; "+
		"load an inventory of that time with --as-of DATE")
	w.warnOfNodes(o.Retired, "the inventory no longer has %s on %s, which from then on count neither as capacity nor as owned")
	if !w.Collecting {
		w.warnOfNodes(o.Unlisted, "jobs ran on %s of %s after the inventory had dropped them, so utilisation and allocations leave them out; "+
			"load an inventory that has them, with --as-of DATE")
		w.warnOfNodes(o.UnknownOwned, "the site file gives %s an owner, but no inventory of %s has them, so nothing is allocated for them; "+
			"check the names in the site file, or load an inventory that has them")
	}
	for _, quantity := range slices.Sorted(maps.Keys(o.Unseen)) {
		w.Warn(fmt.Sprintf("a rule charges by %s, but the records of jobs such as %s show none; "+
			"see that AllocTRES is exported, and that AccountingStorageTRES has what the rule needs", quantity, o.Unseen[quantity]))
	}
	for _, d := range o.Doubts[:min(len(o.Doubts), shownDoubts)] {
		w.Warn(d.Describe(w.Site.Policy.Calendar.Zone))
	}
	if more := len(o.Doubts) - shownDoubts; more > 0 {
		w.Warn("`corehours rejects` lists " + words.Count(more, "more doubt"))
	}
	if len(o.NoPayer) > 0 {
		w.Warn(fmt.Sprintf("some use of %s has no payer, since no cost centre holds on its day; give one for that time before the quarter closes",
			some(o.NoPayer)))
	}
	if i := slices.IndexFunc(o.Moves, func(m ledger.Move) bool { return m.Quarter != m.Posted }); i >= 0 {
		w.Warn(fmt.Sprintf("%s is closed, so corrections to it go to %s", o.Moves[i].Quarter, o.Moves[i].Posted))
	}
}

// warnOfNodes gives a format the nodes and then their cluster.
func (w Writer) warnOfNodes(byCluster map[string][]string, format string) {
	for _, cluster := range slices.Sorted(maps.Keys(byCluster)) {
		w.Warn(fmt.Sprintf(format, someNodes(byCluster[cluster]), cluster))
	}
}

func someNodes(names []string) string {
	list := hostlist.Compress(names)
	if len(list) > 200 {
		return fmt.Sprintf("%.200s... (%s)", list, words.Count(len(names), "node"))
	}
	return list
}

func some(names []string) string {
	if len(names) > 5 {
		return strings.Join(names[:5], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}

// checkNodeLists finds the lines of a changed site file that name only nodes which no inventory has, and so would do nothing.
func (w Writer) checkNodeLists(ctx context.Context, tx *ledger.Tx) error {
	if len(w.Site.NodeLists) == 0 || w.Simulated {
		return nil
	}
	facts, err := tx.Facts(ctx)
	if err != nil {
		return err
	}
	for _, list := range w.Site.NodeLists {
		known := map[string]bool{}
		for _, n := range facts.Nodes {
			if glob.Matches(list.Clusters, n.Cluster) {
				known[n.Name] = true
			}
		}
		if len(known) == 0 || slices.ContainsFunc(list.Nodes, func(name string) bool { return known[name] }) {
			continue
		}
		err := fmt.Errorf("%s:%d: no inventory has any of %s, so this would match nothing; check the names, or first load an inventory that has them",
			w.Site.Path, list.Line, someNodes(list.Nodes))
		if tx.NewSiteFile {
			return err
		}
		w.Warn(err.Error())
	}
	return nil
}

// checkGroupLists warns of the patterns in a changed site file that match no group. An account that is yet to come may match one.
func (w Writer) checkGroupLists(ctx context.Context, tx *ledger.Tx) error {
	known, err := figures.Groups(ctx, tx.DB)
	for _, g := range w.Site.Policy.Groups {
		known = append(append(known, g.Name), g.Formerly...)
	}
	check := func(what string, patterns []string) {
		for _, pattern := range patterns {
			if !slices.ContainsFunc(known, func(name string) bool { return glob.Matches([]string{pattern}, name) }) {
				w.Warn(fmt.Sprintf("%s: %s is for the groups %q, but there is no such group; check the name", w.Site.Path, what, pattern))
			}
		}
	}
	for _, pool := range w.Site.Policy.Pools {
		check("a price of the "+string(pool.Name)+" pool", pool.Groups)
	}
	for _, rule := range w.Site.Policy.Rules {
		check("a rule", rule.Groups)
	}
	return err
}
