package sacctjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxValue is the most that is held in memory at once: one step, or one member of a job, such as its script.
const maxValue = 64 << 20

// stream walks JSON one value at a time, so that memory does not grow with the jobs of an export or the steps of a job.
type stream struct {
	*json.Decoder
	from        io.Reader
	read, lines int64
	broken      error // the text cannot be read on
}

func newStream(r io.Reader) *stream {
	s := &stream{from: r}
	s.Decoder = json.NewDecoder(s)
	return s
}

// Read feeds the decoder.
func (s *stream) Read(p []byte) (int, error) {
	pending := s.read - s.InputOffset()
	if pending > maxValue {
		s.broken = fmt.Errorf("one value is longer than the limit of %d MiB", maxValue>>20)
		return 0, s.broken
	}
	// The decoder scans pending white space again after each read, so reads grow with it. Otherwise they are small, for line.
	n, err := io.ReadFull(s.from, p[:min(len(p), max(32<<10, int(pending)))])
	if n > 0 {
		err = nil // whatever ended the text ends the next read too
	}
	s.read, s.lines = s.read+int64(n), s.lines+int64(bytes.Count(p[:n], []byte("\n")))
	if err != nil && !errors.Is(err, io.EOF) {
		s.broken = err
	}
	return n, err
}

// line is the line that the decoder has reached.
func (s *stream) line() int64 {
	var ahead lineCounter
	_, _ = io.Copy(&ahead, s.Buffered()) // from memory to a counter
	return s.lines - int64(ahead) + 1
}

type lineCounter int64

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// value reads the next value into v, or passes over it where v is nil. A fault is a value of the wrong type, after which reading can go on.
func (s *stream) value(v any) (fault, err error) {
	if v == nil {
		v = &ignored{}
	}
	err = s.Decode(v)
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax || cutShort(err) || s.broken != nil {
		return nil, err
	}
	return err, nil
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

func cutShort(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// each reads an array or an object, calling visit before each of its values. Null counts as empty.
func (s *stream) each(opening json.Delim, visit func(key string) error) error {
	token, err := s.Token()
	if err != nil || token == nil {
		return err
	}
	if token != opening {
		return fmt.Errorf("%.40q stands where sacct writes %q", fmt.Sprint(token), opening.String())
	}
	return s.rest(opening, visit)
}

// rest is each, for an array or object that has been opened.
func (s *stream) rest(opening json.Delim, visit func(key string) error) error {
	for s.More() {
		var key string
		if opening == '{' {
			token, err := s.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	_, err := s.Token()
	return err
}
