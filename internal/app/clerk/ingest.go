package clerk

import (
	"context"
	"fmt"
	"io"
	"os"

	"corehours/internal/app/books"
	"corehours/internal/calendar"
	"corehours/internal/output"
	"corehours/internal/words"
)

// SetAsideError says that a load was done, without some rows.
type SetAsideError struct{ Rows int64 }

func (e SetAsideError) Error() string {
	return words.Count(e.Rows, "row") + " set aside, and the others loaded; `corehours rejects` lists them, unless they were dismissed before"
}

// Ingest loads files, together or not at all. The name - is stdin.
func (c Clerk) Ingest(ctx context.Context, in books.Input, files []string, stdin io.Reader) error {
	if c.namesOwnInventory(files) {
		c.inventoryDate = in.AsOf
	}
	var loaded []books.Loaded
	outcome, err := c.post(ctx, func(s *books.Session) ([]string, error) {
		for _, in.Name = range files {
			if err := c.loadFile(ctx, s, in, stdin); err != nil {
				return nil, err
			}
		}
		loaded = s.Loaded
		if in.AsOf == 0 {
			return nil, nil
		}
		return nil, s.CheckInventories(ctx)
	})
	if !books.Done(err) {
		return err
	}
	var setAside int64
	for _, l := range loaded {
		fmt.Fprintln(c.Out, l)
		setAside += l.SetAside
	}
	if outcome.Cleared > 0 {
		c.say("Good records cleared " + words.Count(outcome.Cleared, "row") + " that had been set aside.")
	}
	if err == nil && setAside > 0 {
		return SetAsideError{setAside}
	}
	return err
}

// namesOwnInventory decides whether --as-of applies to the site's own slurm.conf.
func (c Clerk) namesOwnInventory(files []string) bool {
	for _, cluster := range c.Site.Clusters {
		conf, _ := os.Stat(cluster.SlurmConf)
		for _, name := range files {
			info, _ := os.Stat(name)
			if os.SameFile(conf, info) {
				return true
			}
		}
	}
	return false
}

func (c Clerk) loadFile(ctx context.Context, s *books.Session, in books.Input, stdin io.Reader) error {
	if in.Name == "-" {
		in.Name = "standard input"
		return c.load(ctx, s, in, stdin, -1)
	}
	f, err := os.Open(in.Name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name the files in it, as in %[1]s/*", in.Name)
	case !info.Mode().IsRegular():
		return c.load(ctx, s, in, f, -1)
	}
	in.Taken = calendar.At(info.ModTime())
	return c.load(ctx, s, in, f, info.Size())
}

func (c Clerk) load(ctx context.Context, s *books.Session, in books.Input, r io.Reader, size int64) error {
	progress := output.Progress(c.Err, in.Name, size, true)
	defer progress.Close()
	_, err := s.Read(ctx, in, io.TeeReader(r, progress))
	return err
}
