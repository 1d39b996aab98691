package ingest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
)

const (
	forNodes = "; the sizes of nodes come from slurm.conf or `scontrol show nodes`"
	forTree  = "; the account tree comes from `sacctmgr --parsable2 show assoc format=Cluster,Account,User,ParentName,Share`"
)

// otherTools are files that staff may take for inputs, known by how they open.
var otherTools = []struct {
	opening *regexp.Regexp
	is      string
	jobs    bool // it is about jobs, so sacct is what to use instead
}{
	{regexp.MustCompile(`^JobId=\d+ UserId=`), "a job completion log, which lacks what tells requeued runs apart", true},
	{regexp.MustCompile(`^JobId=\d+ `), "the output of `scontrol show job`, which knows only jobs that are queued or running", true},
	{regexp.MustCompile(`^-{40,}\r?\n\w.* \d{4}-\d\d-\d\dT`), "a report of sreport, which has totals but no jobs; `corehours reconcile` compares them with the books", true},
	{regexp.MustCompile(`^\s*JOBID\s+PARTITION\s+NAME`), "the output of squeue, which knows only jobs that are queued or running", true},
	{regexp.MustCompile(`^; *\w+:`), "a workload trace, which `corehours simulate` runs; it is not history to charge", true},
	{regexp.MustCompile(`^PARTITION +AVAIL|^.*\nNODELIST +NODES`), "the output of sinfo" + forNodes, false},
	{regexp.MustCompile(`^Configuration data as of`), "the output of `scontrol show config`, which lists no nodes" + forNodes, false},
	{regexp.MustCompile(`^(#.*\n|\s*\n)*(NodeName=\S+[ \t]+)?(Name|AutoDetect)=`), "a gres.conf" + forNodes, false},
	{regexp.MustCompile(`^ReservationName=`), "the output of `scontrol show reservation`, which no charge depends on", false},
	{regexp.MustCompile(`^\s*Account[| ]+(User[| ]+RawShares|Descr)|^\s*User[| ]+Def Acct`), "a list of accounts or users without their parents" + forTree, false},
	{regexp.MustCompile(`^\s*(Name[| ]+Priority|Type[| ]+Name[| ]+ID|Cluster[| ]+(ControlHost|Name[| ]+TRES))`),
		"a table of sacctmgr's that no charge depends on; of these, `show assoc` and `show event` are read", false},
}

func checkOtherTool(head []byte) error {
	for _, tool := range otherTools {
		switch {
		case !tool.opening.Match(head):
		case tool.jobs:
			return runs.Refusal("it is %s", tool.is)
		default:
			return errors.New("it is " + tool.is)
		}
	}
	return nil
}

// checkContainer refuses what holds files or sheets in a way that is not read.
func checkContainer(head []byte) error {
	const tarMarkAt = 257
	switch opening := string(head[:min(len(head), tarMarkAt+len("ustar"))]); {
	case len(opening) > tarMarkAt && opening[tarMarkAt:] == "ustar":
		return errors.New("it is a tar archive; unpack it and import its files")
	case strings.HasPrefix(opening, "\xd0\xcf\x11\xe0"):
		return errors.New("it is an xls workbook or one with a password; save it as xlsx or CSV")
	}
	return nil
}

// unknown says as much as the opening lines show about why a file is of no known kind.
func unknown(opening []string) error {
	opening = slices.DeleteFunc(opening, func(line string) bool { return strings.TrimSpace(line) == "" })
	for _, line := range opening {
		if _, failure := source.Message(line); failure {
			return runs.Refusal("the export failed: %.200q", line)
		}
	}
	switch {
	case len(opening) == 0:
		return runs.Refusal("it is empty, as a failed export is; even for a period without jobs, sacct prints a header")
	case table.HasRows(opening[:1]):
		return runs.Refusal("it seems to hold jobs, but has no header; name its columns with --columns, as they were given to sacct's -o")
	}
	return runs.Refusal("it is of no known kind: not sacct's output, slurm.conf, `scontrol show nodes`, "+
		"or sacctmgr's events, associations or dump. It begins %.60q", opening[0])
}
