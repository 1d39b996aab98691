package collect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"corehours/internal/app/books"
)

// spoolBatch bounds what is loaded in one transaction. A spool has a file for each run.
const spoolBatch = 50_000

// fromSpool loads what the prolog script saved, and removes it once it is in the archive and the books.
func (v *visit) fromSpool(ctx context.Context) error {
	entries, err := os.ReadDir(v.cluster.Spool)
	if err != nil {
		return fmt.Errorf("cannot read the spool: %w", err)
	}
	var paths []string
	for _, entry := range entries {
		if entry.Type().IsRegular() && !inTransit.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(v.cluster.Spool, entry.Name()))
		}
	}
	for batch := range slices.Chunk(paths, spoolBatch) {
		if err := v.takeSpooled(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (v *visit) takeSpooled(ctx context.Context, paths []string) error {
	var details []string
	kept, err := v.Archive.store(v.cluster.Name, "details.txt", func(to io.Writer) error {
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			if !bytes.HasPrefix(text, []byte("JobId=")) {
				v.Writer.Warn(path + " is not the output of `scontrol -d show job`, and is left in the spool")
				continue
			}
			details = append(details, path)
			if _, err := to.Write(append(text, '\n')); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(details) == 0 {
		return os.Remove(kept)
	}
	if err := v.change(ctx, func(s *books.Session) error { return v.loadAll(ctx, s, kept) }); err != nil {
		return errors.Join(err, os.Remove(kept))
	}
	for _, path := range details {
		if err := os.Remove(path); err != nil {
			return fmt.Errorf("the spool is loaded, but cannot be emptied; let this user write to its folder: %w", err)
		}
	}
	return nil
}
