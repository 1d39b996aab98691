package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// SnapshotName is the published file, in the site's folder.
const SnapshotName = "usage.duckdb"

// Paths are where a site keeps its books.
type Paths struct{ Private, Ledger, Snapshot string } // Private is the folder of the ledger

// Files returns the paths in a site's folder.
func Files(dir string) Paths {
	private := filepath.Join(dir, "books")
	return Paths{private, filepath.Join(private, "ledger.duckdb"), filepath.Join(dir, SnapshotName)}
}

// Exists is false only for a file that is surely not there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// CopyFile puts a copy in place whole, or not at all. The draft has a fixed name, so that killed runs do not pile them up.
func CopyFile(from, to string, mode os.FileMode) (err error) {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	name := filepath.Join(filepath.Dir(to), "."+filepath.Base(to)+".part")
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	draft, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(draft, source)
	if err = errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	if err := os.Rename(name, to); err != nil {
		return err
	}
	// Until the folder is synced, a power cut can undo the rename. Some file systems cannot sync one.
	if folder, err := os.Open(filepath.Dir(to)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}
