// Package hostlist expands and compresses Slurm host lists, such as kp[001-003,007],r[1-2]n[0-3].
package hostlist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxHosts is the most names that a list may stand for, and maxName the longest name.
const (
	MaxHosts = 200_000
	maxName  = 255
)

var errTooMany = fmt.Errorf("it stands for more than the limit of %d nodes", MaxHosts)

// Expand returns the names of a list in the order written.
func Expand(list string) ([]string, error) {
	patterns, count, err := parse(list)
	if err != nil {
		return nil, err
	}
	names := make([]string, 0, count)
	for _, p := range patterns {
		names = p.expand(names, nil)
	}
	return names, nil
}

// Count checks a list and returns how many names it stands for, without making them.
func Count(list string) (int, error) {
	if list != "" && len(list) <= maxName && strings.IndexFunc(list, notInName) < 0 {
		return 1, nil
	}
	_, count, err := parse(list)
	return count, err
}

func notInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && r != '-' && r != '_' && r != '.'
}

// A pattern is one name with its brackets: each piece is text, then the numbers of a bracket if one follows.
type pattern []piece

type piece struct {
	text   string
	ranges []numbers
}

type numbers struct{ low, high, width int }

func parse(list string) (patterns []pattern, total int, err error) {
	for rest := strings.TrimLeft(list, ", "); rest != ""; rest = strings.TrimLeft(rest, ", ") {
		var p pattern
		var count int
		if p, count, rest, err = parsePattern(rest); err == nil && total+count > MaxHosts {
			err = errTooMany
		}
		if err != nil {
			return nil, 0, fmt.Errorf("bad node list %.60q: %w", list, err)
		}
		patterns, total = append(patterns, p), total+count
	}
	return patterns, total, nil
}

func parsePattern(text string) (p pattern, count int, rest string, err error) {
	count, length := 1, 0
	for text != "" && text[0] != ',' && text[0] != ' ' {
		end := strings.IndexFunc(text, notInName)
		if end < 0 {
			end = len(text)
		}
		next := piece{text: text[:end]}
		text, length = text[end:], length+end
		if strings.HasPrefix(text, "[") {
			inside, after, closed := strings.Cut(text[1:], "]")
			if !closed {
				return nil, 0, "", errors.New("a [ is never closed")
			}
			var size int
			if next.ranges, size, err = parseRanges(inside); err != nil {
				return nil, 0, "", err
			}
			text, count, length = after, count*size, length+next.ranges[0].width
		} else if end == 0 {
			return nil, 0, "", fmt.Errorf("%.1q cannot be part of a node's name", text)
		}
		if count > MaxHosts {
			return nil, 0, "", errTooMany
		}
		if length > maxName {
			return nil, 0, "", fmt.Errorf("a name is longer than %d characters", maxName)
		}
		p = append(p, next)
	}
	return p, count, text, nil
}

func parseRanges(inside string) (ranges []numbers, size int, err error) {
	for item := range strings.SplitSeq(inside, ",") {
		first, last, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			last = first
		}
		low, errLow := strconv.ParseUint(first, 10, 60)
		high, errHigh := strconv.ParseUint(last, 10, 60)
		if errLow != nil || errHigh != nil || low > high || len(first) > 20 {
			return nil, 0, fmt.Errorf("%.30q is not a number or a rising range", item)
		}
		if size += int(high-low) + 1; size > MaxHosts {
			return nil, 0, errTooMany
		}
		ranges = append(ranges, numbers{int(low), int(high), len(first)})
	}
	return ranges, size, nil
}

func (p pattern) expand(names []string, prefix []byte) []string {
	if len(p) == 0 {
		return append(names, string(prefix))
	}
	prefix = append(prefix, p[0].text...)
	if p[0].ranges == nil {
		return p[1:].expand(names, prefix)
	}
	for _, r := range p[0].ranges {
		for n := r.low; n <= r.high; n++ {
			names = p[1:].expand(names, appendPadded(prefix, n, r.width))
		}
	}
	return names
}

func appendPadded(to []byte, n, width int) []byte {
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(n), 10)
	for range width - len(digits) {
		to = append(to, '0')
	}
	return append(to, digits...)
}

// split parts a name into its stem and the number that it ends in.
func split(name string) (stem, digits string) {
	stem = name[:max(len(strings.TrimRight(name, "0123456789")), len(name)-18)]
	return stem, name[len(stem):]
}

// Compare orders names with their final numbers as numbers: n9 comes before n10.
func Compare(a, b string) int {
	stemA, digitsA := split(a)
	stemB, digitsB := split(b)
	return cmp.Or(cmp.Compare(stemA, stemB), cmp.Compare(len(digitsA), len(digitsB)), cmp.Compare(digitsA, digitsB))
}

// Compress writes names as a list, sorted and without repeats.
func Compress(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	names = slices.Compact(slices.SortedFunc(slices.Values(names), Compare))
	var items []string
	for len(names) > 0 {
		stem, digits := split(names[0])
		var numbered []string
		for _, name := range names {
			s, d := split(name)
			if s != stem || d == "" {
				break
			}
			numbered = append(numbered, d)
		}
		if len(numbered) > 1 {
			digits = "[" + joinRanges(numbered) + "]"
		}
		items, names = append(items, stem+digits), names[max(1, len(numbered)):]
	}
	return strings.Join(items, ",")
}

func joinRanges(numbered []string) string {
	var ranges []string
	for len(numbered) > 0 {
		item, n := numbered[0], 1
		low, _ := strconv.Atoi(item)
		for n < len(numbered) && numbered[n] == string(appendPadded(nil, low+n, len(item))) {
			n++
		}
		if n > 1 {
			item += "-" + numbered[n-1]
		}
		ranges, numbered = append(ranges, item), numbered[n:]
	}
	return strings.Join(ranges, ",")
}
