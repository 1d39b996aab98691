// Package sacctjson reads `sacct --json`, as Slurm writes it from 21.08 on.
package sacctjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"corehours/ingest/internal/runs"
	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
)

var (
	opening = regexp.MustCompile(`^(?:\s*sacct: [^\n]*\n)*\s*(\{\s*["}]|\[\s*[{\]])`)
	// Below any other text, only sacct's own first keys show that JSON begins.
	greeted = regexp.MustCompile(`^(?:[^\n]*\n){1,50}?(\{)\s*"(?:meta|jobs|errors|warnings)"\s*:\s*[{\[]`)
)

// Recognise reports whether a file opens as JSON, perhaps below messages of sacct or what a login printed.
func Recognise(head []byte) bool { return beginning(head) >= 0 }

func beginning(head []byte) int {
	if at := opening.FindSubmatchIndex(head); at != nil {
		return at[2]
	}
	if at := greeted.FindSubmatchIndex(head); at != nil && !table.HasRows(strings.Split(string(head[:at[2]]), "\n")) {
		return at[2]
	}
	return -1
}

type reader struct {
	*stream
	src    *source.Source
	export *runs.Export

	hasJobs bool
	jobs    int64
	failure string
	// The job being read, in case the file ends in it.
	partial *job
	began   int64
}

// Read reads one export, or several in a row. Head is the opening of r, which Recognise has accepted.
func Read(src *source.Source, head []byte, r io.Reader) error {
	above := string(head[:beginning(head)])
	if _, err := io.CopyN(io.Discard, r, int64(len(above))); err != nil {
		return err
	}
	j := &reader{stream: newStream(r), src: src}
	for line := range strings.Lines(above) {
		j.lines += int64(strings.Count(line, "\n"))
		if err := j.message(strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	for {
		token, err := j.Token()
		if errors.Is(err, io.EOF) {
			return j.verdict()
		}
		if err == nil {
			err = j.document(token)
		}
		if err != nil {
			return j.stopped(err)
		}
	}
}

func (r *reader) message(line string) error {
	message, failure := source.Message(line)
	if failure {
		return r.fail(r.lines, line)
	}
	if message {
		r.src.Warnings.At(r.lines, fmt.Sprintf("Slurm said %.200q", line))
	}
	return nil
}

func (r *reader) fail(line int64, text string) error {
	r.failure = text
	return r.src.Reject(line, text, source.FailureReason, source.About{})
}

func (r *reader) verdict() error {
	switch {
	case r.jobs > 0:
	case r.failure != "":
		return runs.Refusal("the export failed: %.200q", r.failure)
	case !r.hasJobs:
		return runs.Refusal("it is JSON, but has no list of jobs as sacct writes it")
	default:
		r.src.Warnings.Add(runs.NoJobs)
	}
	return nil
}

// stopped keeps the jobs before the end of a file that is cut short, and refuses a file that is broken in any other way.
func (r *reader) stopped(err error) error {
	if sink, ok := errors.AsType[sinkError](err); ok {
		return sink.error
	}
	if r.broken != nil {
		return r.broken
	}
	if !cutShort(err) {
		return runs.Refusal("line %d: it is not sacct's JSON: %w", r.line(), err)
	}
	if r.jobs == 0 {
		return runs.Refusal("the JSON is cut short before its first job ends")
	}
	if err := r.export.Close(); err != nil {
		return err
	}
	const reason = "the file ends in the middle of the JSON, so jobs may be missing; export it again"
	if r.partial == nil {
		return r.src.Reject(r.line(), "", reason, source.About{})
	}
	return r.reject(r.partial, reason)
}

// sinkError tells a failure of whoever takes the events from a fault of the file.
type sinkError struct{ error }

func fromSink(err error) error {
	if err == nil {
		return nil
	}
	return sinkError{err}
}

// document reads one export: sacct's object, or the bare list that `jq .jobs` leaves of it.
func (r *reader) document(opening json.Token) (err error) {
	r.export = runs.NewExport(r.src)
	switch opening {
	case json.Delim('['):
		r.hasJobs = true
		err = r.rest('[', r.job)
	case json.Delim('{'):
		err = r.rest('{', r.member)
	default:
		err = errors.New("other text follows the export")
	}
	if err != nil {
		return err
	}
	return fromSink(r.export.Close())
}

func (r *reader) member(key string) error {
	switch key {
	case "jobs":
		r.hasJobs = true
		return r.each('[', r.job)
	case "errors", "warnings":
		return r.each('[', func(string) error { return r.complaint(key == "errors") })
	}
	_, err := r.value(nil)
	return err
}

func (r *reader) complaint(failure bool) error {
	var said struct{ Description, Error text }
	if _, err := r.value(&said); err != nil {
		return err
	}
	message := strings.TrimSpace(string(said.Description + " " + said.Error))
	switch {
	case strings.Contains(strings.ToLower(message), "nothing found"): // how older versions answer for a period without jobs
	case failure:
		return fromSink(r.fail(r.line(), "sacct: error: "+message))
	default:
		r.src.Warnings.Add(fmt.Sprintf("Slurm said %.200q", message))
	}
	return nil
}

func (r *reader) job(string) error {
	j := &job{}
	r.partial, r.began = j, r.line()
	var usage runs.Usage
	var fault error
	err := r.each('{', func(key string) error {
		if key == "job_state" {
			return errors.New("these are the jobs of squeue or scontrol, which know only what is queued")
		}
		if key == "steps" {
			return r.each('[', func(string) error { return r.step(&usage) })
		}
		wrong, err := r.value(j.member(key))
		if wrong != nil && fault == nil {
			fault = fmt.Errorf("%s: %w", key, wrong)
		}
		return err
	})
	if err != nil {
		return err
	}
	r.partial = nil
	r.jobs++
	return fromSink(r.add(j, usage, fault))
}

func (r *reader) step(usage *runs.Usage) error {
	var s step
	fault, err := r.value(&s)
	if err != nil {
		return err
	}
	if r.src.Steps++; fault != nil {
		r.src.Warnings.At(r.began, "a step of this job cannot be read and is left out; no charge depends on it")
	} else {
		usage.Add(s.measured())
	}
	return nil
}

func (r *reader) add(j *job, usage runs.Usage, fault error) error {
	record, unfit := j.record()
	if record.Line = r.began; fault == nil {
		fault = unfit
	}
	if fault == nil {
		var err error
		if fault, err = r.export.Add(record); err != nil {
			return err
		}
	}
	if fault != nil {
		return r.reject(j, fault.Error())
	}
	if j.Reservation.ID.value != 0 && j.Reservation.Name == "" {
		r.src.Notes.At(r.began, "the job ran in a reservation, whose name this version of Slurm leaves out of JSON")
	}
	r.export.Steps(usage)
	return nil
}

func (r *reader) reject(j *job, reason string) error {
	record, _ := j.record()
	run := &record.Run
	about := source.About{Cluster: run.Cluster, Submit: record.Submit.Early}
	if j.ID.value != 0 {
		about.JobID = run.JobID
	}
	text := fmt.Sprintf("job %s of user %q, account %q, on %q", run.JobID, run.User, run.Account, run.NodeList)
	return r.src.Reject(r.began, text, reason, about)
}
