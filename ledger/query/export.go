package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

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
	if target, err := filepath.EvalSymlinks(out); err == nil {
		out = target
	}
	if found, err := os.ReadDir(out); !errors.Is(err, os.ErrNotExist) && (err != nil || len(found) > 0 && !store.Exists(filepath.Join(out, exportMark))) {
		return nil, fmt.Errorf("%s holds something other than an earlier export; name a new or empty folder", out)
	}
	draft, old := filepath.Join(filepath.Dir(out), "."+filepath.Base(out)+".part"), filepath.Join(filepath.Dir(out), "."+filepath.Base(out)+".old")
	s, err := store.OpenSnapshotWriting(ctx, dir, draft)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close(), os.RemoveAll(draft), os.RemoveAll(old)) }()
	if err := errors.Join(os.RemoveAll(draft), os.RemoveAll(old), os.MkdirAll(draft, 0o750), os.WriteFile(filepath.Join(draft, exportMark), nil, 0o640)); err != nil {
		return nil, err
	}
	views := []string{"node_events", "jobs", "job_events", "charges", "entries"}
	for _, view := range views {
		rows, err := duck.Value[int64](ctx, s.Conn, fmt.Sprintf("copy (%s) to %s (format parquet, compression zstd, partition_by (cluster, quarter), row_group_size 61440)",
			strings.TrimSpace(script(view)), duck.Quote(filepath.Join(draft, view))))
		if err != nil {
			return nil, err
		}
		if written = append(written, Exported{view, rows}); progress != nil {
			progress(len(written), len(views))
		}
	}
	if err := os.Rename(out, old); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if err := os.Rename(draft, out); err != nil {
		return nil, errors.Join(err, os.Rename(old, out))
	}
	return written, nil
}
