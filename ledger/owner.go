package ledger

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"corehours/ledger/store"
)

func ownerOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

// handBack gives what root has written to the owner of the site's folder, whose nightly job could not open it otherwise.
func (o Options) handBack() error {
	info, err := os.Stat(cmp.Or(o.Dir, "."))
	if err != nil || os.Geteuid() != 0 || ownerOf(info).Uid == 0 {
		return err
	}
	// The owner can plant links and name any folder, so nothing outside the site's is touched.
	root, err := os.OpenRoot(cmp.Or(o.Dir, "."))
	if err != nil {
		return err
	}
	files := store.Files(o.Dir)
	for _, path := range append([]string{files.Private, files.Snapshot, files.UnderWay}, o.AlsoWritten...) {
		name, _ := filepath.Rel(o.Dir, path)
		if path != "" && name != "." && filepath.IsLocal(name) {
			err = errors.Join(err, handOver(root, name, ownerOf(info)))
		}
	}
	return errors.Join(err, root.Close())
}

func handOver(root *os.Root, top string, to *syscall.Stat_t) (err error) {
	_ = fs.WalkDir(root.FS(), top, func(name string, _ fs.DirEntry, _ error) error {
		found, _ := root.Lstat(name)
		if found != nil && ownerOf(found).Uid == 0 {
			err = errors.Join(err, root.Lchown(name, int(to.Uid), int(to.Gid)))
		}
		return nil
	})
	return err
}
