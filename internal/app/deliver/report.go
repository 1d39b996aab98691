package deliver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/words"
	"corehours/ledger/figures"
	"corehours/ledger/store"
	"corehours/reports"
)

// Report is an order for a quarter's workbooks.
type Report struct {
	SiteDir string
	Quarter calendar.Quarter // zero for the latest that the records reach
	Groups  []string         // none for all, and the centre's workbook
	Dir     string           // empty for statements/QUARTER in SiteDir
}

// Run writes the workbooks, and says where they are.
func (r Report) Run(ctx context.Context, snap *store.Snapshot, stdout, stderr io.Writer) error {
	if r.Quarter == 0 {
		latest, err := figures.LatestQuarter(ctx, snap)
		if err != nil {
			return err
		}
		r.Quarter = latest
	}
	dir := cmp.Or(r.Dir, filepath.Join(r.SiteDir, "statements", r.Quarter.String()))
	progress := output.Progress(stderr, "statements", -1, false)
	options := reports.Options{Groups: r.Groups, Progress: func() { progress.Add(1) }}
	paths, err := Write(ctx, snap, r.Quarter, dir, options)
	progress.Close()
	if err != nil {
		return err
	}
	if len(r.Groups) > 0 {
		for _, path := range paths {
			fmt.Fprintln(stdout, "Wrote", output.Text(path))
		}
		return nil
	}
	centre := paths[len(paths)-1]
	_, err = fmt.Fprintf(stdout, "Wrote %s for %s to %s, and the centre's workbook, %s.\n",
		words.Count(len(paths)-1, "statement"), r.Quarter, output.Text(dir), filepath.Base(centre))
	return err
}
