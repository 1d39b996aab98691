package propose

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheZoneIsFoundOrAskedFor(t *testing.T) {
	t.Setenv("TZ", "")
	root := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("usr/share/zoneinfo/America/Denver", "rules of Denver")
	write("usr/share/zoneinfo/Etc/UTC", "rules of UTC")
	write("etc/localtime", "rules of Denver")
	write("etc/timezone", "Etc/UTC\n")
	if name, err := LocalZone(root); err == nil {
		t.Errorf("a stale /etc/timezone gave %s", name)
	}
	write("etc/timezone", "America/Denver\n")
	if name, err := LocalZone(root); name != "America/Denver" {
		t.Errorf("got %q, %v", name, err)
	}
}
