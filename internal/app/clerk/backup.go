package clerk

import (
	"context"
	"errors"
	"fmt"

	"corehours/internal/app/books"
	"corehours/internal/site"
	"corehours/internal/wholefile"
	"corehours/ledger"
	"corehours/ledger/store"
)

// Backup writes the ledger to a file.
func (c Clerk) Backup(ctx context.Context, to string) error {
	if err := ledger.Backup(ctx, c.Options(), to); err != nil {
		return err
	}
	c.say(fmt.Sprintf("Wrote %s. `corehours restore %[1]s` brings it back.", to))
	return nil
}

// Restore makes a backup the ledger. A site without text is one whose file is lost too; it gets the backup's.
func (c Clerk) Restore(ctx context.Context, from string, replace bool) error {
	restored, err := ledger.Restore(ctx, c.Options(), from, replace)
	if !restored.Done {
		return err
	}
	c.say("Restored the books from " + from + ".")
	if restored.KeptAs != "" {
		c.say("The ledger that was there is now " + restored.KeptAs + ".")
		c.Warn("grants, transfers, refunds and exports since the backup are forgotten; post and load them again")
	}
	for _, q := range restored.Reopened {
		c.Warn(q.String() + " was closed after the backup. It is open again, and closes only with the figures that it had")
	}
	if !restored.Read {
		c.Warn("no later books could be read, so mail and closings since the backup are unknown; " +
			"look at `corehours send --dry-run` before the next nightly pass")
	}
	err = errors.Join(err, c.restoreSiteFile(restored.SiteFile))
	if err != nil {
		return &books.LateError{Cause: err}
	}
	return nil
}

// restoreSiteFile writes the site file and its awards where they are lost too.
func (c Clerk) restoreSiteFile(file store.SiteFile) error {
	path := c.Site.Path
	if c.Site.Text != "" {
		if books.FileOf(c.Site) != file {
			c.Warn(path + " differs from the site file in the backup; `corehours reprice --dry-run` shows what that will do")
		}
		return nil
	}
	c.say("Writing " + path + " as the backup has it.")
	if err := wholefile.WriteBytes(path, wholefile.Private(path), []byte(file.Text)); err != nil || file.Awards == "" {
		return err
	}
	kept, err := site.ParseKept(path, file.Text, file.Awards)
	if err != nil || store.Exists(kept.Awards.Path) {
		return err
	}
	c.say("Writing " + kept.Awards.Path + " as CSV, with the awards that the backup has.")
	return wholefile.WriteBytes(kept.Awards.Path, wholefile.Private(kept.Awards.Path), []byte(file.Awards))
}
