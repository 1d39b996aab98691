package propose

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// UsualSlurmConf finds this machine's slurm.conf, or returns "".
func UsualSlurmConf() string {
	for _, path := range []string{"slurm.conf", os.Getenv("SLURM_CONF"), "/etc/slurm/slurm.conf"} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// LocalZone names the time zone of the machine whose files lie under root. The standard library only calls it Local.
func LocalZone(root string) (string, error) {
	if name := strings.TrimPrefix(os.Getenv("TZ"), ":"); name != "" && !filepath.IsAbs(name) {
		return name, nil
	}
	local := filepath.Join(root, "etc/localtime")
	link, _ := os.Readlink(local)
	if _, name, found := strings.Cut(link, "zoneinfo/"); found {
		return strings.TrimPrefix(name, "Etc/"), nil
	}
	rules, err := os.ReadFile(local)
	if errors.Is(err, os.ErrNotExist) {
		return "UTC", nil // as the C library has it, and so sacct
	}
	// A copy has no name. /etc/timezone may give one, but is often out of date.
	written, _ := os.ReadFile(filepath.Join(root, "etc/timezone"))
	name := strings.TrimSpace(string(written))
	if named, err := os.ReadFile(filepath.Join(root, "usr/share/zoneinfo", name)); err == nil && bytes.Equal(named, rules) {
		return strings.TrimPrefix(name, "Etc/"), nil
	}
	return "", errors.New("this machine's time zone has no name, since /etc/localtime is a copy; give it, such as --timezone Europe/Berlin")
}
