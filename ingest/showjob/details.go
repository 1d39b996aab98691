package showjob

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/ingest/internal/keyvalue"
	"corehours/ingest/internal/source"
	"corehours/internal/event"
)

var opening = regexp.MustCompile(`(?m)^\s*JobId=\d+ (ArrayJobId=.*|HetJobId=.*)?JobName=|\ANo jobs in the system`)

// Recognise reports whether a file opens as `scontrol show job` does.
func Recognise(head []byte) bool { return opening.Match(head) }

// ReadDetails emits what each job that has nodes holds on them, so that its charge needs no even share.
func ReadDetails(src *source.Source, text io.Reader) error {
	clock := field.NewClock(src.Zone)
	for record, err := range keyvalue.Records(text, "JobId") {
		if err != nil {
			return err
		}
		details, fault := detailsOf(record, clock)
		switch {
		case errors.Is(fault, errNoDetail):
			return fmt.Errorf("line %d: job %.20q: %w", record[0].Line, record[0].Value, fault)
		case fault != nil:
			// The job itself is charged from its accounting record, so nothing is lost.
			src.Warnings.At(int64(record[0].Line), "this job's details are not used: "+fault.Error())
		case details.Shares != "":
			if err := src.Emit(details); err != nil {
				return err
			}
		}
	}
	return nil
}

func detailsOf(record keyvalue.Record, clock *field.Clock) (event.JobDetails, error) {
	id := record[0].Value
	details := event.JobDetails{JobID: id, JobIDRaw: id}
	var r reader
	if _, err := r.job(record); err != nil || stateOf(record) == "SUSPENDED" {
		return details, err
	}
	named := max(0, slices.IndexFunc(record, func(p keyvalue.Pair) bool { return p.Key == "JobName" }))
	if ids := record[:named]; ids.Get("ArrayJobId") != "" {
		details.JobID = ids.Get("ArrayJobId") + "_" + ids.Get("ArrayTaskId")
	} else if ids.Get("HetJobId") != "" {
		details.JobID = ids.Get("HetJobId") + "+" + ids.Get("HetJobOffset")
	}
	// The job's name comes first, and may imitate any key.
	rest := record[max(0, slices.IndexFunc(record, func(p keyvalue.Pair) bool { return p.Key == "RunTime" })):]
	submit, err := clock.Read(cmp.Or(rest.Get("ResizeTime"), rest.Get("SubmitTime")))
	if err != nil || !submit.Known() {
		return details, errors.New("its SubmitTime cannot be read")
	}
	details.Submit = submit.Early
	var shares strings.Builder
	for _, h := range r.holdings {
		share := event.Share{NodeList: h.Node, CPUs: int64(len(h.CPUIDs)), MemMiB: h.MemMiB, GPUs: int64(h.GPUs)}
		shares.WriteString(string(event.Shares("").With(share)))
	}
	details.Shares = event.Shares(source.Clean(shares.String()))
	return details, nil
}
