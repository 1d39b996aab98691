package simulation

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"corehours/ingest/slurmconf"
	"corehours/internal/event"
	"corehours/internal/output"
	"corehours/internal/wholefile"
	"corehours/internal/words"
	"corehours/scheduler"
	"corehours/scheduler/cluster"
)

// LoadCluster reads a slurm.conf. The cluster goes by the site's name for it, if there is one.
func LoadCluster(path, name string, warn func(string)) (*cluster.Cluster, error) {
	c, err := slurmconf.Load(path)
	if err != nil {
		return nil, err
	}
	for _, warning := range c.Warnings {
		warn(warning)
	}
	c.Name = cmp.Or(name, c.Name, "cluster")
	return c, nil
}

// logInterval is how often a long run reports to a log, where a bar cannot be drawn.
const logInterval = 30 * time.Second

// Run runs a simulation and, if it takes a while, shows its progress.
func Run(ctx context.Context, s scheduler.Simulation, jobs []cluster.Submission, stderr io.Writer, label string) (*scheduler.Result, error) {
	bar := output.Progress(stderr, label, int64(len(jobs)), false)
	defer bar.Close()
	shown, logged, watched := 0, time.Now(), output.IsTerminal(stderr)
	s.Progress = func(done int) {
		bar.Add(int64(done - shown))
		if shown = done; !watched && time.Since(logged) > logInterval {
			fmt.Fprintf(stderr, "%s: %s of %s\n", label, words.Number(float64(done), 0), words.Count(len(jobs), "job"))
			logged = time.Now()
		}
	}
	return s.Run(ctx, jobs)
}

// Both sends events to two sinks, either of which may be nil.
func Both(first, second event.Sink) event.Sink {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(e event.Event) error {
		if err := first(e); err != nil {
			return err
		}
		return second(e)
	}
}

// File is an output that appears whole or not at all. A nil File is one that nobody asked for.
type File struct {
	*bufio.Writer
	pending *wholefile.Draft
	device  *os.File
}

// Create opens an output before the work begins, so that a wrong path costs no time. The name - is stdout, and no name gives nil.
func Create(name string, stdout io.Writer) (f *File, err error) {
	if name == "" {
		return nil, nil
	}
	f, to := &File{}, stdout
	switch info, statErr := os.Stat(name); {
	case name == "-":
	case statErr == nil && !info.Mode().IsRegular():
		// A pipe or /dev/null must be written to, never replaced.
		f.device, err = os.OpenFile(name, os.O_WRONLY, 0)
		to = f.device
	default:
		f.pending, err = wholefile.Create(name, wholefile.Private(name))
		to = f.pending
	}
	if err != nil {
		return nil, err
	}
	f.Writer = bufio.NewWriter(to)
	return f, nil
}

// Keep finishes the file.
func (f *File) Keep() error {
	if f == nil {
		return nil
	}
	if err := f.Flush(); err != nil || f.pending == nil {
		return err
	}
	return f.pending.Keep()
}

// Discard drops a file that was not kept.
func (f *File) Discard() {
	switch {
	case f == nil:
	case f.pending != nil:
		f.pending.Discard()
	case f.device != nil:
		_ = f.device.Close()
	}
}
