package books

import (
	"context"
	"fmt"
	"slices"

	"corehours/internal/site"
	"corehours/ledger/figures"
	"corehours/ledger/store"
)

// checkNames looks for clusters and groups that have left the site file. The books know both by name.
func (w Writer) checkNames(ctx context.Context, b *store.DB) error {
	file, err := b.SiteFile(ctx)
	if err != nil || file.Text == "" || file.Text == w.Site.Text || w.Simulated {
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
		if w.Site.Group(g.Name) == nil &&
			slices.ContainsFunc(balances, func(b figures.Balance) bool { return b.Group == g.Name && (b.Allocated != 0 || b.Adjusted != 0) }) {
			w.Warn(fmt.Sprintf("group %s has left %s: its ownership and awards are taken back, for closed quarters too, and its grants stay under that name. "+
				"If it was renamed, give the new one formerly = [%[1]q]; to end a group, keep it and give its ownership an until", g.Name, w.Site.Path))
		}
	}
	return err
}
