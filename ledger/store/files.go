package store

import (
	"errors"
	"os"
	"path/filepath"

	"corehours/internal/wholefile"
)

// SnapshotName is the published file, in the site's folder.
const SnapshotName = "usage.duckdb"

// Paths are where a site keeps its books.
type Paths struct {
	Private  string // the folder of the ledger
	Ledger   string
	Snapshot string
	UnderWay string // tells readers of the mail that has gone since the snapshot was published
}

// Files returns the paths in a site's folder.
func Files(dir string) Paths {
	private := filepath.Join(dir, "books")
	return Paths{
		Private:  private,
		Ledger:   filepath.Join(private, "ledger.duckdb"),
		Snapshot: filepath.Join(dir, SnapshotName),
		UnderWay: filepath.Join(dir, ".mail-under-way"),
	}
}

// In names a file in the private folder.
func (p Paths) In(name string) string { return filepath.Join(p.Private, name) }

// Exists is false only for a file that is surely not there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// CopyWithLog copies a database for passing work. After a crash, its last commits are in its log.
func CopyWithLog(from, to string) error {
	if Exists(from + ".wal") {
		if err := wholefile.Copy(from+".wal", to+".wal", 0o600, nil); err != nil {
			return err
		}
	}
	return wholefile.Copy(from, to, 0o600, nil)
}

// IsDatabase reports whether a plain file begins as DuckDB's do.
func IsDatabase(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, err = file.ReadAt(magic[:], 8)
	return err == nil && string(magic[:]) == "DUCK"
}
