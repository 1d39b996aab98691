// Package guard keeps every command's output off the files that a site needs.
package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"corehours/ingest/slurmconf"
	"corehours/internal/site"
	"corehours/ledger/store"
)

// Output refuses a path that would replace any books or one of the command's inputs, or that Backup refuses.
func Output(sitePath, path string, inputs ...string) error {
	if err := Backup(sitePath, path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // there is no file to replace
	}
	if store.IsDatabase(path) {
		return fmt.Errorf("%s is a database, perhaps a backup of the books; name another file", path)
	}
	if slices.ContainsFunc(withIncluded(inputs), func(input string) bool { return same(input, path) }) {
		return fmt.Errorf("%s is also read by this command; name another file to write", path)
	}
	return nil
}

// Backup refuses a path that would replace or add to the site's books, or replace a file that the site file names.
func Backup(sitePath, path string) error {
	files, folders := needed(sitePath)
	for _, own := range files {
		if same(own, path) {
			return fmt.Errorf("%s is one of the site's own files; name another", path)
		}
	}
	for _, own := range folders {
		if within(own, path) {
			return fmt.Errorf("%s is in %s, which is the site's own; name another place", path, own)
		}
	}
	if !store.Exists(path) {
		return nil
	}
	// These may be another site's, or this one's when --site was forgotten.
	switch name := filepath.Base(path); {
	case name == site.FileName, name == filepath.Base(store.Files("").Ledger):
		return fmt.Errorf("%s is one of a site's own files; name another", path)
	case filepath.Ext(name) == ".conf", name == "topology.yaml":
		return fmt.Errorf("%s is part of Slurm's configuration; name another file", path)
	}
	return nil
}

func needed(sitePath string) (files, folders []string) {
	books := store.Files(filepath.Dir(sitePath))
	files = []string{sitePath, books.Snapshot, books.Ledger}
	folders = []string{books.Private}
	s, err := site.Load(sitePath)
	if err != nil {
		return files, folders // those who only read the snapshot need no site file
	}
	files = append(files, s.Awards.Path, s.Mail.PasswordFile, s.Mail.CAFile)
	for _, c := range s.Clusters {
		files = append(files, withIncluded([]string{c.SlurmConf})...)
		files = append(files, c.JobLog)
		folders = append(folders, c.Inbox, c.Spool)
	}
	return files, folders
}

// withIncluded adds the files that any slurm.conf among paths reads.
func withIncluded(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		if filepath.Ext(path) != ".conf" {
			continue
		}
		if conf, err := slurmconf.Load(path); err == nil {
			all = append(all, conf.Files...)
		}
	}
	return all
}

func same(a, b string) bool {
	if a == "" {
		return false
	}
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return os.SameFile(infoA, infoB) && !isDevice(infoA) || resolved(a) == resolved(b) && infoA == nil
}

func isDevice(info os.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

func within(folder, path string) bool {
	name, err := filepath.Rel(resolved(folder), resolved(path))
	return folder != "" && err == nil && filepath.IsLocal(name)
}

// resolved is a path without links, as far as it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	target, err := filepath.EvalSymlinks(path)
	if err == nil || path == filepath.Dir(path) {
		return target
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
