package wholefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantAlone checks a file's text, and that no draft lies beside it.
func wantAlone(t *testing.T, path, text string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != text || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q alone", got, entries, text)
	}
}

func TestAFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "site")
	source := filepath.Join(t.TempDir(), "new")
	must(t, WriteBytes(path, 0o600, []byte("old")))
	must(t, WriteBytes(source, 0o600, []byte("new")))
	full := errors.New("disk full")
	err := Write(path, 0o600, func(w io.Writer) error {
		_, _ = io.WriteString(w, "ne")
		return full
	})
	if !errors.Is(err, full) {
		t.Errorf("Write: %v", err)
	}
	if err := Copy(source, path, 0o600, func(string) error { return full }); !errors.Is(err, full) {
		t.Errorf("Copy: %v", err)
	}
	wantAlone(t, path, "old")

	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), ".site123"), nil, 0o600))
	must(t, Copy(source, path, 0o600, nil))
	wantAlone(t, path, "new")
}

func TestAFolderIsReplacedWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "export")
	build := func(name string, outcome error) error {
		return Folder(dir, func(draft string) error {
			must(t, os.WriteFile(filepath.Join(draft, name), []byte(name), 0o666))
			return outcome
		})
	}
	must(t, build("first", nil))
	if build("second", io.ErrShortWrite) == nil {
		t.Error("a failure was not reported")
	}
	wantAlone(t, filepath.Join(dir, "first"), "first")
	must(t, build("third", nil))
	wantAlone(t, filepath.Join(dir, "third"), "third")
}

func TestOnlyASetgidFolderSharesWithItsGroup(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "2026Q1", "smith.xlsx")
	if got := Private(filepath.Join(dir, "f")); got != 0o600 {
		t.Errorf("in a plain folder: %v", got)
	}
	must(t, os.Chmod(dir, 0o750|os.ModeSetgid))
	must(t, MakeFolder(filepath.Dir(path)))
	if got := Private(path); got != 0o640 {
		t.Errorf("below a setgid folder: %v", got)
	}
}

func TestTheLockNamesItsHolderAndAMissingFlock(t *testing.T) {
	lock := Lock{Path: filepath.Join(t.TempDir(), "lock"), Holder: "the first"}
	unlock, err := lock.Take(t.Context())
	must(t, err)
	_, err = lock.Take(t.Context())
	if busy, ok := errors.AsType[*BusyError](err); !ok || busy.Holder != "the first" {
		t.Errorf("the second got %v", err)
	}
	must(t, unlock())
	if text := lock.explain(syscall.ENOSYS).Error(); !strings.Contains(text, "flock") || strings.Contains(text, "owns") {
		t.Errorf("without flock: %s", text)
	}
}
