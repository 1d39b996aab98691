package books

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/site"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/pricing"
)

// checkNames looks for clusters and groups that have left the site file. The books know both by name alone, and cannot follow a renaming.
func (w Writer) checkNames(ctx context.Context, b *store.DB) error {
	text, err := b.SiteText(ctx)
	if err != nil || text == "" || text == w.Site.Text || w.Simulated {
		return err
	}
	reach, err := b.RecordedSpans(ctx)
	if err != nil {
		return err
	}
	for _, held := range reach {
		if !slices.ContainsFunc(w.Site.Clusters, func(c site.Cluster) bool { return c.Name == held.Cluster }) {
			return fmt.Errorf("the books hold jobs of cluster %q, which %s no longer has; under another name they would be charged twice. "+
				"Put name = %[1]q back, with slurm_name if Slurm calls it otherwise, or with collect = false if it is retired", held.Cluster, w.Site.Path)
		}
	}
	before, err := Posted(ctx, b, w.Site.Path)
	if err != nil {
		return nil //nolint:nilerr // an earlier site file that no longer parses must not stop the books
	}
	balances, err := figures.Balances(ctx, b)
	for _, g := range before.Policy.Groups {
		if !slices.ContainsFunc(w.Site.Policy.Groups, func(now pricing.Group) bool { return now.Name == g.Name }) &&
			slices.ContainsFunc(balances, func(b figures.Balance) bool { return b.Group == g.Name && (b.Allocated != 0 || b.Adjusted != 0) }) {
			w.Warn(fmt.Sprintf("group %s has left %s: its ownership and awards are taken back, for closed quarters too, and its grants stay under that name. "+
				"Putting it back undoes this; to end a group, give its ownership an until", g.Name, w.Site.Path))
		}
	}
	return err
}
