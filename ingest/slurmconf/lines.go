package slurmconf

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Limits, all far above real use.
const (
	maxLineBytes    = 1 << 20
	maxTotalBytes   = 64 << 20
	maxIncludeDepth = 16
	maxFiles        = 10_000
)

// place is where a setting was written.
type place struct {
	file string
	line int
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", p.file, p.line, fmt.Errorf(format, args...))
}

// setting is one Key=Value.
type setting struct {
	key, value string // the key is in lower case
	written    string // the key as written
	place
}

// source turns a file and all that it includes into lines of settings.
type source struct {
	dir         string // of the main file; Slurm resolves every relative Include against it
	each        func([]setting) error
	clusterName func() string
	open        []os.FileInfo // the chain of files being included
	files, size int
	opened      *[]string // gets the path of each included file
}

func (s *source) read(name string, r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLineBytes)
	var joined strings.Builder
	at, number := place{file: name}, 0
	for lines.Scan() {
		number++
		if joined.Len() == 0 {
			at.line = number
		}
		s.size += len(lines.Bytes()) + 1
		if s.size > maxTotalBytes {
			return at.errorf("the configuration is larger than the limit of %d MiB", maxTotalBytes>>20)
		}
		text, continued := strings.CutSuffix(uncomment(lines.Text()), `\`)
		joined.WriteString(text)
		if joined.Len() > maxLineBytes {
			return at.errorf("the line is longer than the limit of %d MiB", maxLineBytes>>20)
		}
		if !continued {
			if err := s.line(joined.String(), at); err != nil {
				return err
			}
			joined.Reset()
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return place{name, number + 1}.errorf("the line is longer than the limit of %d MiB", maxLineBytes>>20)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return s.line(joined.String(), at)
}

// uncomment drops a byte-order mark, a comment and trailing blanks. \# stands for # itself.
func uncomment(text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	for i := range len(text) {
		if text[i] == '#' && (i == 0 || text[i-1] != '\\') {
			text = text[:i]
			break
		}
	}
	return strings.ReplaceAll(strings.TrimRight(text, " \t\r"), `\#`, "#")
}

func (s *source) line(text string, at place) error {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	path, ok := includePath(text)
	if ok {
		return s.include(strings.ReplaceAll(path, "%c", s.clusterName()), at)
	}
	settings, err := split(text, at)
	if err != nil && (len(settings) == 0 || matters(settings[0].key)) {
		return err
	}
	return s.each(settings)
}

// matters tells the lines that are read from those, such as AuthInfo, whose values may have any syntax.
func matters(key string) bool {
	return nodeSizeKeys[key] || hasAnyPrefix(key, "clustername node partition switchname down select sched priority preempt topology def max")
}

func hasAnyPrefix(key, prefixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func includePath(text string) (string, bool) {
	end := strings.IndexAny(text, " \t")
	if end < 0 || !strings.EqualFold(text[:end], "include") {
		return "", false
	}
	return strings.Trim(text[end:], " \t\""), true
}

func (s *source) include(path string, at place) error {
	paths := s.find(path)
	if len(paths) == 0 && !strings.Contains(path, "*") {
		return at.errorf("the included file %.200q is not there; copy it into %s", path, s.dir)
	}
	for _, path := range paths {
		if err := s.includeFile(path, at); err != nil {
			return err
		}
	}
	return nil
}

// find looks for an absent absolute path beside the main file too, since copies of /etc/slurm are read elsewhere.
// It tries the longest tail first: /etc/slurm/conf.d/a.conf may be conf.d/a.conf or a.conf.
func (s *source) find(path string) []string {
	if !filepath.IsAbs(path) {
		return matches(s.dir, path)
	}
	found := matches("/", path)
	for tail, more := path, true; len(found) == 0 && more; {
		_, tail, more = strings.Cut(tail, "/")
		if more {
			found = matches(s.dir, tail)
		}
	}
	return found
}

// matches expands a * in the last element of a path.
func matches(dir, path string) (found []string) {
	path = filepath.Join(dir, path)
	folder, pattern := filepath.Split(path)
	if !strings.Contains(pattern, "*") {
		_, err := os.Stat(path)
		if errors.Is(err, os.ErrNotExist) {
			return nil
		}
		return []string{path}
	}
	entries, _ := os.ReadDir(filepath.Clean(folder)) // an absent folder matches nothing
	for _, entry := range entries {
		ok, _ := filepath.Match(pattern, entry.Name())
		if ok {
			found = append(found, filepath.Join(folder, entry.Name()))
		}
	}
	return found
}

func (s *source) includeFile(path string, at place) error {
	info, err := os.Stat(path)
	s.files++
	switch {
	case err != nil:
		return at.errorf("Include: %w", err)
	case !info.Mode().IsRegular():
		return at.errorf("the included %s is not a plain file", path)
	case slices.ContainsFunc(s.open, func(open os.FileInfo) bool { return os.SameFile(open, info) }):
		return at.errorf("%s includes itself; remove the Include that makes the loop", path)
	case len(s.open) >= maxIncludeDepth:
		return at.errorf("Include goes deeper than the limit of %d files", maxIncludeDepth)
	case s.files > maxFiles:
		return at.errorf("more files are included than the limit of %d", maxFiles)
	}
	file, err := os.Open(path)
	if err != nil {
		return at.errorf("Include: %w", err)
	}
	defer func() { s.open, _ = s.open[:len(s.open)-1], file.Close() }()
	s.open = append(s.open, info)
	*s.opened = append(*s.opened, path)
	return s.read(path, file)
}

// split reads the pairs of a line, up to any error. Blanks may stand around an equals sign, and in a value within double quotes.
func split(text string, at place) (settings []setting, err error) {
	for text != "" {
		key, rest, found := strings.Cut(text, "=")
		key = strings.TrimSpace(key)
		if !found || !isKey(key) {
			return settings, at.errorf("expected Key=Value, found %.40q", text)
		}
		var value string
		value, text, found = cutValue(rest, len(settings) > 0)
		if !found {
			return settings, at.errorf("the quotation mark after %s= is not closed", key)
		}
		settings = append(settings, setting{strings.ToLower(key), value, key, at})
		text = strings.TrimSpace(text)
	}
	return settings, nil
}

func cutValue(text string, mayBeEmpty bool) (value, rest string, ok bool) {
	trimmed := strings.TrimLeft(text, " \t")
	if quoted, found := strings.CutPrefix(trimmed, `"`); found {
		return strings.Cut(quoted, `"`)
	}
	end := strings.IndexAny(trimmed, " \t")
	if end < 0 {
		end = len(trimmed)
	}
	if mayBeEmpty && len(trimmed) < len(text) && strings.Contains(trimmed[:end], "=") {
		return "", trimmed, true // as in "Nodes= State=UP"
	}
	return trimmed[:end], trimmed[end:], true
}

func isKey(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return r != '_' && r != '.' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}
