package scontrol

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"corehours/ingest/internal/source"
	"corehours/internal/event"
)

var configOpening = regexp.MustCompile(`(?m)^Configuration data as of .*\s+Accounting\w+ +=`)

// RecogniseConfig reports whether a file opens as `scontrol show config` does.
func RecogniseConfig(head []byte) bool { return configOpening.Match(head) }

// ReadConfig emits the settings that charges and placement depend on.
func ReadConfig(src *source.Source, lines *source.Lines) error {
	values := map[string]string{}
	for ; lines.Peek(0) != nil; lines.Skip(1) {
		key, value, _ := strings.Cut(lines.Peek(0).Text, "=")
		key = strings.TrimSpace(key)
		if key == "ClusterName" || key == "SLURM_VERSION" || key == "SelectTypeParameters" {
			values[key] = source.Clean(strings.TrimSpace(value))
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if len(values) < 3 {
		return errors.New("it lacks ClusterName, SLURM_VERSION or SelectTypeParameters, as if cut short; run `scontrol show config` again")
	}
	name := values["ClusterName"]
	memory := strings.Contains(strings.ToUpper(values["SelectTypeParameters"]), "MEMORY")
	return errors.Join(
		src.Emit(event.Setting{Cluster: name, Name: event.SlurmVersion, Value: values["SLURM_VERSION"]}),
		src.Emit(event.Setting{Cluster: name, Name: event.AllocatesMemory, Value: strconv.FormatBool(memory)}))
}
