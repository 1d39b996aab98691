package collect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
)

// quietFor is how long a file must have stood unchanged. One that grows after a longer pause is loaded again, whole, by the next pass.
const quietFor = time.Second

// inTransit matches the names that copying tools and editors give to unfinished files.
var inTransit = regexp.MustCompile(`(?i)^\.|(\.(part|partial|filepart|tmp|swp)|~)$`)

// arrival is a file in an inbox.
type arrival struct {
	path    string
	mark    string // its name in the ledger
	version string // what the ledger keeps under that name
	info    fs.FileInfo
	kept    string // its copy in the archive
}

func version(info fs.FileInfo) string {
	return fmt.Sprintf("%d bytes at %d", info.Size(), info.ModTime().UnixNano())
}

var errGrowing = errors.New("it is still being written")

// fromInbox loads the files that are new or changed, oldest first. It leaves them where they are: the inbox is the sender's,
// and rsync would send a file again that had gone.
func (v *visit) fromInbox(ctx context.Context) error {
	arrivals, err := v.arrivals(ctx)
	if err != nil {
		return fmt.Errorf("cannot read the inbox: %w", err)
	}
	if len(arrivals) > 0 {
		time.Sleep(min(quietFor, quietFor-time.Since(arrivals[len(arrivals)-1].info.ModTime())))
	}
	v.takeEach(ctx, v.keep(arrivals))
	return nil
}

// takeEach loads those of some archived files that can be loaded.
func (v *visit) takeEach(ctx context.Context, arrivals []arrival) {
	// Together, jobs are priced by an inventory that came after them. If that fails, each file stands alone.
	if len(arrivals) == 0 || len(arrivals) > 1 && v.take(ctx, arrivals...) == nil {
		return
	}
	for _, a := range arrivals {
		if err := v.take(ctx, a); err != nil {
			// It is still where it was, and would be archived again every night.
			v.note(errors.Join(fmt.Errorf("%w (nothing of this file was loaded; replace it, or take it away)", err), os.Remove(a.kept)))
		}
	}
}

// keep copies files to the archive, and returns those that came whole.
func (v *visit) keep(arrivals []arrival) (kept []arrival) {
	for _, a := range arrivals {
		var err error
		switch a.kept, err = v.Archive.store(v.cluster.Name, filepath.Base(a.path), a.copy); {
		case errors.Is(err, errGrowing):
			v.Writer.Warn(fmt.Sprintf("%s is left for the next pass, since %v", a.path, errGrowing))
		case err != nil:
			v.note(err)
		default:
			kept = append(kept, a)
		}
	}
	return kept
}

func (v *visit) arrivals(ctx context.Context) ([]arrival, error) {
	prefix := "inbox of " + v.cluster.Name + ": "
	loaded, err := v.Ledger.Marks(ctx, prefix)
	if err != nil {
		return nil, err
	}
	var found []arrival
	// The separator makes the walk follow an inbox that is a link, and refuse one that is a file.
	root := v.cluster.Inbox + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case inTransit.MatchString(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case inTransit.MatchString(entry.Name()) || entry.IsDir():
			return nil
		}
		info, err := os.Stat(path)
		mark := prefix + strings.ToValidUTF8(strings.TrimPrefix(path, filepath.Clean(root)), "?")
		switch {
		case err != nil:
			v.note(err)
		case !info.Mode().IsRegular():
			v.Writer.Warn(path + " is not a plain file, and is not loaded")
		case loaded[mark] != version(info):
			found = append(found, arrival{path: path, mark: mark, version: version(info), info: info})
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b arrival) int { return a.info.ModTime().Compare(b.info.ModTime()) })
	return found, err
}

// take loads files in one transaction.
func (v *visit) take(ctx context.Context, arrivals ...arrival) error {
	before := v.record.New + v.record.Changed
	err := v.change(ctx, func(s *books.Session) error {
		for _, a := range arrivals {
			in := books.Input{Name: a.path, Cluster: v.cluster.Name, FromInbox: v.record.Method == FromInbox, Taken: calendar.At(a.info.ModTime())}
			if err := load(ctx, s, a.kept, in); err != nil {
				return err
			}
			if _, err := s.Mark(ctx, a.mark, a.version); err != nil {
				return err
			}
		}
		return nil
	})
	if v.record.New+v.record.Changed > before { // the same export sent again is no news
		v.record.Fresh = v.now
	}
	return err
}

func (a arrival) copy(to io.Writer) error {
	f, err := os.Open(a.path)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := io.Copy(to, f); err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && version(info) != version(a.info) {
		return errGrowing
	}
	return err
}
