package ingest

import (
	"fmt"
	"io"
	"time"

	"corehours/ingest/internal/jobtable"
	"corehours/ingest/internal/sacctwrite"
	"corehours/ingest/internal/sbatch"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/swf"
	"corehours/internal/event"
	"corehours/scheduler/cluster"
)

// ReadWorkload reads a Standard Workload Format trace or a table of jobs, which may be compressed.
// The zone is that of dates which name none.
func ReadWorkload(name string, r io.Reader, zone *time.Location) (cluster.Workload, error) {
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
	return jobtable.Read(lines, name, jobtable.Options{Zone: zone, ParseRequest: parseOptions})
}

func parseOptions(line string) (cluster.Request, error) {
	words, err := sbatch.Split(line)
	if err != nil {
		return cluster.Request{}, err
	}
	return ParseRequest(words)
}

// WriteSacct prints sacct's header, and returns a sink that prints runs under it in a form that Read takes back.
// Other events have no place in sacct's output, and are passed over.
func WriteSacct(w io.Writer, zone *time.Location) (event.Sink, error) {
	_, err := io.WriteString(w, sacctwrite.Header)
	return func(e event.Event) error {
		if run, ok := e.(*event.Run); ok {
			return sacctwrite.Write(w, run, zone)
		}
		return nil
	}, err
}
