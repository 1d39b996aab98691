// Package source is what every format's reader shares: the bytes and lines of one input, and the report on it.
package source

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"corehours/internal/calendar"
	"corehours/internal/event"
)

// Source is one input being read: where its events go, and what there is to say about it.
type Source struct {
	Name  string
	Zone  *time.Location
	Now   calendar.Time // zero where records may lie in the future
	Emit  event.Sink
	Steps int64

	Warnings, Notes Remarks
}

// Remarks gathers messages. One that applies to many rows is given once, with their number.
type Remarks struct{ list []remark }

type remark struct {
	text        string
	first, rows int64
}

// Add records a message about the whole input.
func (r *Remarks) Add(text string) { r.At(0, text) }

// At records a message about the row at a line.
func (r *Remarks) At(line int64, text string) {
	for i := range r.list {
		if r.list[i].text == text {
			r.list[i].rows++
			return
		}
	}
	const most = 100
	if len(r.list) < most {
		r.list = append(r.list, remark{text, line, 1})
	}
}

// Lines returns the messages in the order in which they first came.
func (r *Remarks) Lines() []string {
	var lines []string
	for _, m := range r.list {
		switch {
		case m.first == 0:
		case m.rows == 1:
			m.text = fmt.Sprintf("line %d: %s", m.first, m.text)
		default:
			m.text = fmt.Sprintf("line %d and %d more: %s", m.first, m.rows-1, m.text)
		}
		lines = append(lines, Clean(m.text))
	}
	return lines
}

// About names the run that a row was about, as far as that could be read.
type About struct {
	Cluster, JobID string
	Submit         calendar.Time
}

// Reject sets a row aside.
func (s *Source) Reject(line int64, text, reason string, about About) error {
	const mostText = 16 << 10
	return s.Emit(event.Reject{
		Source: Clean(s.Name), Line: line, Reason: Clean(reason), Text: Clean(text[:min(len(text), mostText)]),
		Cluster: Clean(about.Cluster), JobID: Clean(about.JobID), Submit: about.Submit,
	})
}

// Clean returns text as valid UTF-8 without NUL.
func Clean(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "")
}

// Message reports whether a line is one that a Slurm command wrote to standard error, and whether it tells of a failure.
func Message(line string) (message, failure bool) {
	command, rest, _ := strings.Cut(line, ": ")
	switch command {
	case "sacct", "sacctmgr", "scontrol":
		return true, strings.HasPrefix(rest, "error") || strings.HasPrefix(rest, "fatal")
	case "slurm_load_node error", "slurm_load_jobs error":
		return true, true
	}
	return false, false
}

// FailureReason is why a line for which Message reports a failure is set aside.
const FailureReason = "Slurm reported an error during this export, so rows may be missing; export the same period again"
