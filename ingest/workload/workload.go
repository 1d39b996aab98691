// Package workload reads the jobs to simulate, in whichever format they come.
package workload

import (
	"fmt"
	"io"
	"time"

	"corehours/ingest/internal/source"
	"corehours/ingest/jobtable"
	"corehours/ingest/swf"
	"corehours/scheduler/cluster"
)

// Read reads a Standard Workload Format trace or a table of jobs, which may be compressed.
// The zone is that of dates which name none.
func Read(name string, r io.Reader, zone *time.Location) (cluster.Workload, error) {
	plain, err := source.Unpack(r)
	if err != nil {
		return cluster.Workload{}, fmt.Errorf("%s: %w", name, err)
	}
	// The header of a trace can run to many lines.
	const opening = 500
	lines := source.Split(source.Decode(plain))
	if swf.Recognises(lines.Opening(opening)) {
		return swf.Read(lines, name)
	}
	return jobtable.Read(lines, name, zone)
}
