package nightly

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"corehours/internal/wholefile"
)

const backupName = "corehours-2006-01-02.duckdb"

// backUp adds a generation when the last is old enough, or a quarter was closed. Old ones go only once the new one has been read back.
func (p *pass) backUp(ctx context.Context) error {
	settings := p.Site.Nightly
	if settings.KeepBackups == 0 {
		return nil
	}
	if err := wholefile.MakeFolder(settings.Backups); err != nil {
		return fmt.Errorf("no backup was written: %w", err)
	}
	names, err := generations(settings.Backups)
	if err != nil {
		return err
	}
	today := p.began.In(p.cal.Zone)
	tooOld := today.AddDate(0, 0, -settings.BackupDays).Format(backupName)
	if len(names) > 0 && names[len(names)-1] > tooOld && len(p.closed) == 0 {
		return nil
	}
	name := today.Format(backupName)
	if err := p.ledger.CopyTo(ctx, filepath.Join(settings.Backups, name)); err != nil {
		return fmt.Errorf("no backup was written: %w", err)
	}
	p.Tell("Wrote the backup " + filepath.Join(settings.Backups, name) + ".")
	names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	for _, old := range names[:max(0, len(names)+1-settings.KeepBackups)] {
		if err := os.Remove(filepath.Join(settings.Backups, old)); err != nil {
			return err
		}
	}
	return nil
}

// generations lists the backups that passes have made, oldest first.
func generations(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if _, other := time.Parse(backupName, entry.Name()); other == nil {
			names = append(names, entry.Name())
		}
	}
	return names, err
}
