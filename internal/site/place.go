package site

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// place names a table or key, such as group/1/owns/0/nodes.
type place string

func (p place) key(name string) place { return place(path.Join(string(p), name)) }
func (p place) item(i int) place      { return p.key(strconv.Itoa(i)) }

// keyLines finds the line of every table and key. It refuses one that stands in two letter cases,
// since the TOML library would let the second erase the first.
func keyLines(name string, text []byte) (map[place]int, error) {
	lines, counts, spelt := map[place]int{}, map[place]int{}, map[place]string{}
	var parser unstable.Parser
	var table place
	line, offset := 1, 0
	for parser.Reset(text); parser.NextExpression(); {
		expr := parser.Expression()
		var at place
		if expr.Kind == unstable.KeyValue {
			at = table
		}
		for keys := expr.Key(); keys.Next(); {
			key := keys.Node()
			line, offset = line+bytes.Count(text[offset:key.Raw.Offset], []byte("\n")), int(key.Raw.Offset)
			at = at.key(strings.ToLower(string(key.Data)))
			if first, ok := spelt[at]; ok && first != string(key.Data) {
				return nil, fmt.Errorf("%s:%d: %q is written %q further up; write both in small letters", name, line, key.Data, first)
			}
			spelt[at] = string(key.Data)
			if keys.IsLast() && expr.Kind == unstable.ArrayTable {
				counts[at]++
			}
			if counts[at] > 0 {
				at = at.item(counts[at] - 1)
			}
		}
		if lines[at] = line; expr.Kind != unstable.KeyValue {
			table = at
		}
	}
	return lines, nil
}

// line returns the line of a key or, if it is absent, of the table that lacks it.
func (c *checker) line(at place) int {
	for at != "." && c.lines[at] == 0 {
		at = place(path.Dir(string(at)))
	}
	return max(1, c.lines[at])
}

// describe rewrites the TOML library's errors in terms of the site file.
func describe(name string, text []byte, lines map[place]int, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, e := range unknown.Errors[:min(len(unknown.Errors), maxMistakes)] {
			line, _ := e.Position()
			key := keyOn(lines, line, e.Key())
			all = append(all, fmt.Errorf("%s:%d: unknown key %q; the keys here are %s",
				name, line, strings.Join(key, "."), strings.Join(keysBeside(reflect.TypeFor[file](), key), ", ")))
		}
		return errors.Join(all...)
	}
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := e.Position()
		written := bytes.Split(text, []byte("\n"))
		cause := strings.TrimPrefix(e.Error(), "toml: ")
		if strings.Contains(cause, "site.") || strings.HasPrefix(cause, "cannot ") {
			cause = "this is the wrong kind of value or table for its key"
		}
		return fmt.Errorf("%s:%d: %s, in %.80q; text goes in straight double quotes, a date is 2026-03-01, and a table that can repeat has two brackets, like [[group]]",
			name, line, cause, bytes.TrimSpace(written[min(line, len(written))-1]))
	}
	return fmt.Errorf("%s: %w", name, err)
}

// keysBeside lists the keys of the deepest known table on the way to key.
func keysBeside(table reflect.Type, key []string) []string {
	for table.Kind() == reflect.Slice || table.Kind() == reflect.Pointer {
		table = table.Elem()
	}
	var names []string
	for _, field := range reflect.VisibleFields(table) {
		if name := field.Tag.Get("toml"); len(key) > 1 && strings.EqualFold(name, key[0]) {
			return keysBeside(field.Type, key[1:])
		} else if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// keyOn returns the whole key of a line, of which the TOML library knows only a part within inline and nested tables.
func keyOn(lines map[place]int, line int, part []string) []string {
	for at, on := range lines {
		key := slices.DeleteFunc(strings.Split(string(at), "/"), func(word string) bool { return strings.Trim(word, "0123456789") == "" })
		if on != line || len(key) == 0 {
			continue
		}
		if last := part[len(part)-1]; !strings.EqualFold(key[len(key)-1], last) {
			return append(key, last)
		}
		return key
	}
	return part
}
