package wholefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Private is the mode for a file at path that holds groups' data. It is its owner's alone,
// unless the site has chosen a group for the folder by making it setgid.
func Private(path string) os.FileMode {
	info, err := os.Stat(filepath.Dir(path))
	if err == nil && info.Mode()&os.ModeSetgid != 0 {
		return 0o640
	}
	return 0o600
}

// MakeFolder makes a folder, and those above it, as private as the files in it will be.
func MakeFolder(dir string) error {
	dir = filepath.Clean(dir)
	info, err := os.Stat(dir)
	if err == nil && info.IsDir() {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		if err := MakeFolder(filepath.Dir(dir)); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, searchable(Private(dir)))
}

func searchable(mode os.FileMode) os.FileMode { return mode | (mode&0o444)>>2 }

// DraftOf names the folder in which Folder builds dir.
func DraftOf(dir string) string { return beside(dir, ".part") }

func beside(dir, ending string) string {
	dir = behindLinks(filepath.Clean(dir))
	return filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+ending)
}

// Folder replaces a folder with the one that fill builds.
func Folder(dir string, fill func(draft string) error) error {
	draft := DraftOf(dir)
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	unfinished.add(draft)
	defer unfinished.remove(draft)
	if err := MakeFolder(draft); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	if err := syncTree(draft); err != nil {
		return err
	}
	return swap(draft, behindLinks(filepath.Clean(dir)))
}

func swap(draft, dir string) error {
	unfinished.Lock() // a signal must not fall between the two renames
	defer unfinished.Unlock()
	old := beside(dir, ".old")
	if err := os.RemoveAll(old); err != nil {
		return err
	}
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(draft, dir); err != nil {
		_ = os.Rename(old, dir)
		return err
	}
	syncFolder(filepath.Dir(dir))
	return os.RemoveAll(old)
}

// syncTree also gives the files that DuckDB wrote the mode that ours have.
func syncTree(root string) error {
	mode := Private(root)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			syncFolder(path)
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Chmod(mode), file.Sync(), file.Close())
	})
}
