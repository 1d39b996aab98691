package ingest

import (
	"fmt"
	"io"
	"time"

	"corehours/ingest/internal/source"
	"corehours/ingest/internal/sreport"
)

// Rollup is what Slurm says of its own totals: sreport's CPU time by account, and the reservations that are part of it.
type Rollup = sreport.Rollup

// ErrNoRollup is ReadRollup's answer to a file of another kind.
var ErrNoRollup = sreport.ErrUnknown

// ReadRollup adds one file to a Rollup: `sreport cluster AccountUtilizationByUser`, the reservations as sreport, sacctmgr
// or scontrol show them, or sacctmgr's associations with their ids. Times without an offset are in zone.
func ReadRollup(name string, r io.Reader, zone *time.Location, into *Rollup) error {
	plain, err := source.Unpack(r)
	if err == nil {
		err = sreport.Read(&source.Source{Name: name, Zone: zone}, source.Decode(plain), into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
