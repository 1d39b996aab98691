// Package deliver joins a site and its books to the statements and their mail, for report, send and nightly alike.
package deliver

import (
	"context"

	"corehours/internal/calendar"
	"corehours/internal/site"
	"corehours/ledger/store"
	"corehours/reports"
)

// Write puts a quarter's workbooks into a folder, and returns their paths.
func Write(ctx context.Context, snap *store.Snapshot, q calendar.Quarter, dir string, opts reports.Options) ([]string, error) {
	opts.Centre = centreName
	return reports.Write(ctx, snap, q, dir, opts)
}

// centreName reads a site file that the books kept. A statement can do without the name, so one that no longer parses gives none.
func centreName(file store.SiteFile) string {
	s, err := site.ParseKept(site.FileName, file.Text, file.Awards)
	if err != nil {
		return ""
	}
	return s.Name
}

// WriteFocus writes the costs of the published books for a campus's cost tools.
func WriteFocus(ctx context.Context, snap *store.Snapshot, dir string) (path string, rows int, err error) {
	file, err := snap.SiteFile(ctx)
	if err != nil {
		return "", 0, err
	}
	return reports.WriteFocus(ctx, snap, centreName(file), dir)
}
