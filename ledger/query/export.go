package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"corehours/internal/wholefile"
	"corehours/ledger/store"
	"corehours/ledger/store/duck"
)

// Exported counts the rows written for one view.
type Exported struct {
	View string
	Rows int64
}

// exportMark tells an earlier export, which may be replaced, from any other folder. Warehouses skip names that start with _.
const exportMark = "_corehours_export"

// Export writes the snapshot in a site's folder to out as Parquet, partitioned by cluster and quarter.
// progress, if not nil, is told of each view that is done.
func Export(ctx context.Context, dir, out string, progress func(done, total int)) (written []Exported, err error) {
	if out, err = filepath.Abs(out); err != nil {
		return nil, err
	}
	found, err := os.ReadDir(out)
	if !errors.Is(err, os.ErrNotExist) && (err != nil || len(found) > 0 && !store.Exists(filepath.Join(out, exportMark))) {
		return nil, fmt.Errorf("%s holds something other than an earlier export; name a new or empty folder", out)
	}
	s, err := store.OpenSnapshotWriting(ctx, dir, wholefile.DraftOf(out))
	if err != nil {
		return nil, err
	}
	defer s.Close()
	err = wholefile.Folder(out, func(draft string) error {
		for _, view := range exported {
			rows, err := duck.Value[int64](ctx, s.Conn, fmt.Sprintf(
				"copy (%s) to %s (format parquet, compression zstd, partition_by (cluster, quarter), row_group_size 61440)",
				strings.TrimSpace(script(view)), duck.Quote(filepath.Join(draft, view))))
			if err != nil {
				return err
			}
			written = append(written, Exported{view, rows})
			if progress != nil {
				progress(len(written), len(exported))
			}
		}
		return os.WriteFile(filepath.Join(draft, exportMark), nil, 0o600)
	})
	if err != nil {
		return nil, err
	}
	return written, nil
}

var exported = []string{"node_events", "jobs", "job_events", "charges", "entries"}
