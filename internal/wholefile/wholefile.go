// Package wholefile is the one way to replace a file: it is written aside, synced and renamed, so that it is there
// whole or not at all. The package also holds the lock that keeps writers apart.
package wholefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Draft is a file in the making.
type Draft struct {
	*os.File
	pending *renameio.PendingFile
}

// Create begins a file that will take the place of path. Where path is a link, the file behind it is replaced.
func Create(path string, mode os.FileMode) (*Draft, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; name a file to write", path)
	}
	path = behindLinks(path)
	pending, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(mode))
	if err != nil {
		return nil, named(path, err)
	}
	unfinished.add(pending.Name())
	return &Draft{File: pending.File, pending: pending}, nil
}

// Keep puts the draft in place.
func (d *Draft) Keep() error {
	err := d.pending.CloseAtomicallyReplace()
	if err != nil {
		return err
	}
	syncFolder(filepath.Dir(d.Name()))
	return nil
}

// Discard removes the draft, unless it was kept.
func (d *Draft) Discard() {
	_ = d.pending.Cleanup()
	unfinished.forget(d.Name())
}

// Write replaces path with what fill writes.
func Write(path string, mode os.FileMode, fill func(io.Writer) error) error {
	draft, err := Create(path, mode)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := fill(draft); err != nil {
		return err
	}
	return draft.Keep()
}

// WriteBytes replaces path with data.
func WriteBytes(path string, mode os.FileMode, data []byte) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return named(path, err)
	})
}

// Copy replaces a file with a copy of another. If prove is not nil, it must accept the copy first.
// Copies are large, so what killed runs left of earlier ones is removed.
func Copy(from, to string, mode os.FileMode, prove func(copied string) error) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	removeOldDrafts(behindLinks(to))
	draft, err := Create(to, mode)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := io.Copy(draft.File, source); err != nil {
		return named(to, err)
	}
	if prove != nil {
		if err := prove(draft.Name()); err != nil {
			return err
		}
	}
	return draft.Keep()
}

func removeOldDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		number, isDraft := strings.CutPrefix(entry.Name(), "."+filepath.Base(path))
		if isDraft && number != "" && strings.Trim(number, "0123456789") == "" {
			_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

func behindLinks(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return target
}

// named puts the file that the user knows in the place of its draft.
func named(path string, err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return &os.PathError{Op: "cannot write", Path: path, Err: failure.Err}
	}
	return err
}

// syncFolder keeps a power cut from undoing a rename. Some file systems cannot sync a folder.
func syncFolder(dir string) {
	folder, err := os.Open(dir)
	if err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
