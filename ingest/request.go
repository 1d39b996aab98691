package ingest

import (
	"io"

	"corehours/ingest/internal/sbatch"
	"corehours/ingest/internal/showjob"
	"corehours/scheduler/cluster"
)

// ParseRequest reads sbatch's options from the words of a command line.
func ParseRequest(words []string) (cluster.Request, error) { return sbatch.Parse(words) }

// ReadScript reads the #SBATCH lines of a script, and then the words of a command line, whose options override them.
func ReadScript(name string, script io.Reader, words []string) (cluster.Request, error) {
	return sbatch.ReadScript(name, script, words)
}

// ReadRunning reads what the running jobs hold from the output of `scontrol -d show job`, in either layout.
func ReadRunning(name string, r io.Reader) ([]cluster.Holding, error) { return showjob.Read(name, r) }
