package propose

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"corehours/internal/site"
	"corehours/internal/wholefile"
)

// Write makes the site file at path. One that is there already is first copied to kept.
func (s *Site) Write(path string) (written *site.Site, kept string, err error) {
	text, err := s.Text()
	if err != nil {
		return nil, "", err
	}
	if written, err = site.Parse(path, []byte(text)); err != nil {
		return nil, "", errors.Join(errors.New("these files do not make a valid site file; run init without them, and add the groups by hand"), err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, "", err
	}
	if _, err := os.Stat(path); err == nil {
		kept = freeName(path + ".old")
		if err := wholefile.Copy(path, kept, wholefile.Private(path), nil); err != nil {
			return nil, "", err
		}
	}
	return written, kept, wholefile.WriteBytes(path, wholefile.Private(path), []byte(text))
}

// freeName numbers a name that is taken, so that a second --force does not lose what the first one kept.
func freeName(path string) string {
	name := path
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprintf("%s%d", path, n)
	}
}

// Beside writes a path as the site file at sitePath must: relative to itself, unless it is absolute.
func Beside(sitePath, path string) string {
	dir, errDir := filepath.Abs(filepath.Dir(sitePath))
	absolute, errPath := filepath.Abs(path)
	if relative, err := filepath.Rel(dir, absolute); errors.Join(errDir, errPath, err) == nil && !filepath.IsAbs(path) {
		return relative
	}
	return path
}
