// Package keyvalue splits what `scontrol show` prints into records of Key=Value pairs, in either of its layouts.
package keyvalue

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// MaxRecord is the most bytes that one record may have.
const MaxRecord = 16 << 20

// Pair is one Key=Value, with the line that it stands on.
type Pair struct {
	Key, Value string
	Line       int
}

// Record is the pairs of one node, partition or job, in the order printed. A key may repeat.
type Record []Pair

// Get returns the first value of a key, or "" if there is none or scontrol printed (null) or N/A.
// Free text comes late in a record, so a look-alike inside it does not hide the real pair.
func (r Record) Get(key string) string {
	for _, p := range r {
		if p.Key == key {
			if p.Value == "(null)" || p.Value == "N/A" {
				return ""
			}
			return p.Value
		}
	}
	return ""
}

// Records yields each record. One starts at every line that starts with first, such as "NodeName", and an equals sign.
// Text before the first record, such as a shell prompt, is passed over.
func Records(r io.Reader, first string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, MaxRecord)
		var record Record
		line, size := 0, 0
		for size <= MaxRecord && lines.Scan() {
			line++
			text := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
			if strings.HasPrefix(text, first+"=") {
				if record != nil && !yield(record, nil) {
					return
				}
				record, size = Record{}, 0
			}
			if record != nil {
				record, size = appendPairs(record, text, line), size+len(text)
			}
		}
		switch err := lines.Err(); {
		case size > MaxRecord || errors.Is(err, bufio.ErrTooLong):
			yield(nil, fmt.Errorf("line %d: a record is longer than the limit of %d MiB", max(1, line), MaxRecord>>20))
		case err != nil:
			yield(nil, err)
		case record != nil:
			yield(record, nil)
		}
	}
}

// Split returns the pairs of one line.
func Split(text string) Record { return appendPairs(nil, text, 0) }

// appendPairs splits a line. A value may hold blanks: it runs until the next word that looks like a key.
func appendPairs(record Record, text string, line int) Record {
	start := -1 // of the value being read
	for at := 0; at < len(text); {
		word, _, _ := strings.Cut(text[at:], " ")
		if key, _, found := strings.Cut(word, "="); found && isKey(key) {
			if start >= 0 {
				record[len(record)-1].Value = strings.TrimSpace(text[start:at])
			}
			record, start = append(record, Pair{Key: key, Line: line}), at+len(key)+1
		}
		at += len(word) + 1
	}
	if start >= 0 {
		record[len(record)-1].Value = strings.TrimSpace(text[start:])
	}
	return record
}

// isKey accepts the likes of CPUTot, CPU_IDs, CPUs/Task and ReqB:S:C:T.
func isKey(word string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_/:"
	return word != "" && word[0] >= 'A' && word[0] <= 'Z' && strings.Trim(word, letters) == ""
}
