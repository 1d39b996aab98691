package collect

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"corehours/internal/wholefile"

	"github.com/klauspost/compress/gzip"
)

// Archive keeps raw exports, compressed, in a folder for each day.
type Archive struct {
	Dir   string
	Began time.Time // of the pass, on the site's clock
	Pass  int64
	count int
}

var (
	compressed = regexp.MustCompile(`(?i)\.(gz|zst|bz2|xz|xlsx)$`)
	unfit      = regexp.MustCompile(`[^\w.+-]+`)
)

// store keeps what write gives, whole or not at all, and returns the file's path. Names sort in the order of loading,
// and hold the time since the numbers of passes come round again after a restore.
func (a *Archive) store(cluster, name string, write func(io.Writer) error) (path string, err error) {
	a.count++
	name = unfit.ReplaceAllString(cluster+"-"+name, "_")
	path = filepath.Join(a.Dir, a.Began.Format(time.DateOnly), fmt.Sprintf("%s-%05d-%04d-%s", a.Began.Format("150405"), a.Pass, a.count, name[max(0, len(name)-200):]))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if compressed.MatchString(name) {
		err = wholefile.Write(path, 0o600, write)
	} else {
		path += ".gz"
		err = wholefile.Write(path, 0o600, packing(write))
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

func packing(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		packed := gzip.NewWriter(w)
		if err := write(packed); err != nil {
			return err
		}
		return packed.Close()
	}
}

// Prune removes the exports of the days that are at least so many days past.
func (a *Archive) Prune(keepDays int) error {
	folders, err := os.ReadDir(a.Dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	last := a.Began.AddDate(0, 0, -keepDays).Format(time.DateOnly)
	for _, folder := range folders {
		if _, notADay := time.Parse(time.DateOnly, folder.Name()); notADay == nil && folder.Name() <= last {
			err = errors.Join(err, os.RemoveAll(filepath.Join(a.Dir, folder.Name())))
		}
	}
	return err
}
