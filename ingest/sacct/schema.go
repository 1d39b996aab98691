// Package sacct reads sacct's tables.
package sacct

import (
	"maps"
	"slices"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/table"
	"corehours/internal/event"
	"corehours/internal/hostlist"
)

var (
	jobID     = &table.Kind{Fits: isJobID, Holds: ",-_:.+%", Pieces: 64, Telling: true, Filled: true, Numbered: true}
	instant   = &table.Kind{Fits: field.LooksLikeTime, Holds: "-: +", Pieces: 4, Telling: true, Filled: true}
	duration  = &table.Kind{Fits: isDuration, Holds: "-:", Pieces: 3, Telling: true, Filled: true}
	count     = &table.Kind{Fits: isFigure, Telling: true, Filled: true}
	figure    = &table.Kind{Fits: isFigure, Holds: "-:.", Pieces: 3, Telling: true}
	stateKind = &table.Kind{Fits: isState, Holds: " _", Pieces: 3, Telling: true, Filled: true}
	resources = &table.Kind{Fits: isResources, Holds: ",:/=", Pieces: 32, List: true, Telling: true}
	hosts     = &table.Kind{Fits: isHosts, Holds: ",- ", Pieces: 256, Filled: true}
	list      = &table.Kind{Fits: isList, Holds: ",:", Pieces: 32, List: true}
	features  = &table.Kind{Fits: isFeatures, Holds: "|&,", Pieces: 64}
)

// The columns of sacct up to Slurm 26.05, but for the families that kindOf knows by their names. Any other counts as free text.
var kinds = byName(map[*table.Kind]string{
	jobID:     "jobid jobidraw",
	instant:   "submit eligible start end",
	duration:  "elapsed suspended",
	count:     "alloccpus ncpus nnodes elapsedraw",
	stateKind: "state",
	resources: "alloctres reqtres",
	hosts:     "nodelist",
	features:  "constraints",
	list:      "partition flags allocgres reqgres licenses qosreq",
	figure: "allocnodes associd consumedenergy consumedenergyraw cputime cputimeraw dbindex derivedexitcode " +
		"exitcode gid ntasks planned plannedcpu plannedcpuraw priority qosraw reqcpus reqmem reqnodes " +
		"reservationid reserved restarts resvcpu resvcpuraw segmentsize systemcpu timelimit timelimitraw totalcpu uid " +
		"usercpu wckeyid",
	table.Word: "account blockid cluster failednode group layout mcslabel qos reason reservation reservationreq sluid " +
		"originalsluid user wckey exclusive oversubscribe reqreservation",
	table.Text: "admincomment comment container extra jobname stderr stdin stdout submitline systemcomment workdir",
})

func byName(names map[*table.Kind]string) map[string]*table.Kind {
	kinds := make(map[string]*table.Kind)
	for kind, all := range names {
		for name := range strings.FieldsSeq(all) {
			kinds[name] = kind
		}
	}
	return kinds
}

var vitalHeadings = strings.Fields("JobID JobIDRaw Cluster User Account Partition QOS Reservation State Submit Start End " +
	"Elapsed ElapsedRaw Suspended NodeList AllocTRES AllocCPUS NCPUS ReqMem")

// Schema knows sacct's columns.
var Schema table.Schema = func(name string) (*table.Kind, bool) {
	kind := kindOf(name)
	return kind, kind != nil && heading(name) != name
}

// fullName completes the start of a column's name, as sacct's -o does: with the first that begins so.
func fullName(start string) string {
	key := table.Key(start)
	if key == "" || kindOf(key) != nil {
		return start
	}
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		if strings.HasPrefix(name, key) {
			return name
		}
	}
	return start
}

func kindOf(name string) *table.Kind {
	if kind, ok := kinds[name]; ok {
		return kind
	}
	measure := strings.TrimSuffix(strings.TrimSuffix(name, "task"), "node")
	if len(measure) > 3 && slices.Contains([]string{"ave", "max", "min"}, measure[:3]) &&
		slices.Contains([]string{"cpu", "cpufreq", "diskread", "diskwrite", "pages", "rss", "vmsize"}, measure[3:]) {
		if strings.HasSuffix(name, "node") {
			return table.Word
		}
		return figure
	}
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' }):
	case strings.HasPrefix(name, "tresusage"):
		return resources
	case strings.HasPrefix(name, "reqcpufreq"):
		return table.Word
	}
	return nil
}

// oldIDWidth is where sacct cuts an id up to Slurm 20.02, even with --parsable2.
const oldIDWidth = 33

// isJobID takes 7, 7_1, 7_[1-9%2] and 7+1, each with or without a step. Slurm cuts a long list of tasks short.
func isJobID(text string) bool {
	i := digitsFrom(text, 0)
	if i == 0 {
		return false
	}
	if rest := text[i:]; strings.HasPrefix(rest, "_[") {
		return strings.Trim(strings.TrimSuffix(rest[2:], "]"), "0123456789,-:%.xABCDEF") == "" &&
			(strings.HasSuffix(rest, "]") || strings.HasSuffix(rest, "...") || len(text) == oldIDWidth)
	}
	if i+1 < len(text) && (text[i] == '_' || text[i] == '+') && digitsFrom(text, i+1) > i+1 {
		i = digitsFrom(text, i+1)
	}
	return i == len(text) || text[i] == '.' && i+1 < len(text) && isStepName(text[i+1:])
}

func isStepName(text string) bool {
	// 1.23457E+06 is a job id that a spreadsheet has rounded.
	return !strings.Contains(text, "E+") && !strings.Contains(text, "e+") && !strings.ContainsAny(text, " ,:")
}

func digitsFrom(text string, i int) int {
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return i
}

func isFigure(text string) bool {
	return digitsFrom(text, 0) > 0 || noLimit(text) || len(text) > 1 && text[0] == '-' && digitsFrom(text, 1) > 1
}

func isDuration(text string) bool {
	_, err := field.Duration(text)
	return err == nil || noLimit(text)
}

func noLimit(text string) bool {
	for _, word := range [...]string{"UNLIMITED", "Partition_Limit", "INVALID", "Unknown", "None", "N/A"} {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return true
		}
	}
	return false
}

var states = []event.State{
	event.Completed, event.Cancelled, event.Failed, event.Timeout, event.Running, event.Pending, event.Suspended, event.NodeFail,
	event.Preempted, event.Requeued, event.Resizing, "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE", "REVOKED",
}

// stateOf reads a state in any letter case, and keeps a word in capitals that a later Slurm may bring.
func stateOf(text string) (state event.State, known bool) {
	if text == string(event.Completed) {
		return event.Completed, true
	}
	word, rest, _ := strings.Cut(text, " ")
	if rest != "" && (len(rest) < len("by 0") || !strings.EqualFold(rest[:3], "by ")) {
		return "", false
	}
	for _, state := range states {
		if strings.EqualFold(word, string(state)) {
			return state, true
		}
	}
	if len(word) > 3 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" {
		return event.State(word), false
	}
	return "", false
}

func isState(text string) bool {
	state, _ := stateOf(text)
	return state != ""
}

// isResources takes a list of name=value. No name comes twice, which shows where one such list ends and the next begins.
func isResources(text string) bool {
	seen := make([]string, 0, 16)
	for entry := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(entry, "=")
		if name == "" || value == "" || strings.ContainsAny(entry, `"`) || len(seen) > 256 || slices.Contains(seen, name) {
			return false
		}
		seen = append(seen, name)
	}
	return true
}

func isHosts(text string) bool {
	if text == "None assigned" || text == "(null)" {
		return true
	}
	_, err := hostlist.Count(text)
	return err == nil && !strings.Contains(text, " ")
}

func isList(text string) bool { return table.IsWord(text) && !strings.Contains(text, ",,") }

// isFeatures keeps the end of a comment out of the Constraints that follow it, as far as shape can tell.
func isFeatures(text string) bool {
	return !strings.ContainsAny(text, "\"") && (!strings.Contains(text, "|") || !strings.ContainsAny(text, " =,"))
}
