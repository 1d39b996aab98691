package jobtable

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

type column int

const (
	colID column = iota
	colSubmit
	colRun
	colOptions
	colUser
	colAccount
	colName
	colShrinkAfter
	colShrinkTo
	columns
)

// spellings holds column names as their letters alone, in lower case.
var spellings = map[string]column{
	"jobid": colID, "id": colID, "job": colID,
	"submit": colSubmit, "submittime": colSubmit, "submitseconds": colSubmit, "submits": colSubmit,
	"runtime": colRun, "run": colRun, "runseconds": colRun, "runtimes": colRun, "runtimeseconds": colRun, "elapsed": colRun,
	"options": colOptions, "sbatch": colOptions, "sbatchoptions": colOptions,
	"user": colUser, "username": colUser, "account": colAccount, "name": colName, "jobname": colName,
	"shrinkafter": colShrinkAfter, "shrinkto": colShrinkTo,
}

type header struct {
	line      int
	separator rune
	order     []column // columns where it is none of ours
	unknown   []string
}

var errNoHeader = errors.New("1: this is neither a Standard Workload Format trace (18 numbers a line) " +
	"nor a table of jobs, whose header names the columns submit, run_time and options")

// findHeader finds the first line that names two of the columns. Errors begin with a line number.
func findHeader(opening []string) (header, error) {
	for i, line := range opening {
		for _, separator := range ",;\t|" {
			h := header{line: i + 1, separator: separator}
			names, _ := h.rows(strings.NewReader(line)).Read()
			if found, err := h.name(names); found {
				return h, err
			}
		}
	}
	return header{}, errNoHeader
}

func (h *header) name(names []string) (found bool, err error) {
	known := 0
	for _, name := range names {
		letters := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), "")
		c, ok := spellings[letters]
		switch {
		case ok && slices.Contains(h.order, c):
			err = fmt.Errorf("%d: column %.40q repeats an earlier one; keep one of them", h.line, name)
		case ok:
			known++
		case strings.TrimSpace(name) != "" && letters != "note" && letters != "comment":
			h.unknown = append(h.unknown, name)
		}
		if !ok {
			c = columns
		}
		h.order = append(h.order, c)
	}
	for c, name := range [...]string{colSubmit: "submit", colRun: "run_time", colOptions: "options"} {
		if name != "" && err == nil && !slices.Contains(h.order, column(c)) {
			err = fmt.Errorf("%d: the table has no %s column", h.line, name)
		}
	}
	return known >= 2, err
}

// cells puts a row's cells under their columns.
func (h header) cells(row []string) (cell [columns]string, err error) {
	last := len(h.order) - 1
	if len(row) > len(h.order) {
		rest := strings.TrimRight(strings.Join(row[last:], string(h.separator)), string(h.separator)+" ")
		// Options such as -w n[1,4] or -p a,b are seldom quoted by those who type them.
		if h.order[last] != colOptions && rest != strings.TrimRight(row[last], " ") {
			return cell, fmt.Errorf("the row has %d cells and the header %d; put quotes round a cell that contains %q",
				len(row), len(h.order), h.separator)
		}
		row = append(row[:last], rest)
	}
	if len(row) <= slices.Index(h.order, colOptions) {
		return cell, fmt.Errorf("the row has %d cells and the header %d", len(row), len(h.order))
	}
	for i, text := range row {
		// An ignored column may hold several lines, but not ones that look like rows.
		if at := strings.IndexAny(text, "\r\n"); at >= 0 && (h.order[i] != columns || strings.Count(text[at:], string(h.separator)) >= 2) {
			return cell, errors.New("a cell runs on over the next lines; close its quotes")
		}
		if (h.order[i] == colUser || h.order[i] == colAccount) && strings.Contains(text, " -") {
			return cell, fmt.Errorf("%.40q is no user or account; put quotes round options that contain %q", text, h.separator)
		}
		if h.order[i] != columns {
			cell[h.order[i]] = strings.TrimSpace(text)
		}
	}
	return cell, nil
}
