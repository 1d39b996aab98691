package collect

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// fromJobLog loads the log of jobcomp/filetxt: each rotated file once, and of the growing one the lines that are new.
// A line that is loaded from both is the same run, and is charged once.
func (v *visit) fromJobLog(ctx context.Context) error {
	prefix := "job log of " + v.cluster.Name + ": "
	loaded, err := v.Ledger.Marks(ctx, prefix)
	if err != nil {
		return err
	}
	rotated, err := v.rotatedLogs(prefix, loaded)
	if err != nil {
		return fmt.Errorf("cannot read the folder of the job log: %w", err)
	}
	v.takeEach(ctx, v.keep(rotated))
	grown, err := v.growth(prefix, loaded)
	if err != nil {
		return fmt.Errorf("cannot read the job log: %w", err)
	}
	v.takeEach(ctx, grown)
	return nil
}

// rotatedLogs knows a file by its size and time, since each rotation renames it.
func (v *visit) rotatedLogs(prefix string, loaded map[string]string) (found []arrival, err error) {
	dir, name := filepath.Split(v.cluster.JobLog)
	entries, err := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		suffix, beside := strings.CutPrefix(entry.Name(), name)
		info, errInfo := entry.Info()
		if !beside || !rotation.MatchString(suffix) || errInfo != nil || info.Size() == 0 {
			continue
		}
		if mark := prefix + version(info); loaded[mark] == "" {
			found = append(found, arrival{path: filepath.Join(dir, entry.Name()), mark: mark, version: version(info), info: info})
		}
	}
	return found, err
}

// rotation matches what logrotate adds to a name: a number or a date, and perhaps a compression.
var rotation = regexp.MustCompile(`^[.-]\d[\d-]*(\.(gz|zst|bz2|xz))?$`)

// growth archives the whole lines that have come since the last pass. It knows a log by its first line.
func (v *visit) growth(prefix string, loaded map[string]string) ([]arrival, error) {
	f, err := os.Open(v.cluster.JobLog)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	first, err := bufio.NewReader(f).ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	info, errStat := f.Stat()
	if err := errors.Join(err, errStat); err != nil {
		return nil, err
	}
	a := arrival{path: v.cluster.JobLog, mark: fmt.Sprintf("%s%x", prefix, sha256.Sum256(first)), info: info}
	from, _ := strconv.ParseInt(loaded[a.mark], 10, 64)
	if from > info.Size() {
		from = 0
	}
	until := from
	lines := bufio.NewReader(io.NewSectionReader(f, from, info.Size()-from))
	a.kept, err = v.Archive.store(v.cluster.Name, "jobs.log", func(to io.Writer) error {
		for {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return nil // Slurm may be in the middle of this line
			}
			n, errWrite := to.Write(line)
			if err := errors.Join(err, errWrite); err != nil {
				return err
			}
			until += int64(n)
		}
	})
	if err != nil {
		return nil, err
	}
	if until == from {
		return nil, os.Remove(a.kept)
	}
	a.version = strconv.FormatInt(until, 10)
	return []arrival{a}, nil
}
