package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxLine is the longest line, and the longest row that spans lines. Slurm itself caps a submit line at 2 MiB.
const MaxLine = 4 << 20

// Line is a line without its line end.
type Line struct {
	Number int64
	Text   string
	Open   bool // the input ends here without a line end, so the line may be cut short
}

// Lines reads lines and lets its caller look ahead.
type Lines struct {
	next   func() (Line, error)
	ahead  []Line
	taken  int
	failed error
}

// NewLines reads what next returns, until it fails or returns io.EOF.
func NewLines(next func() (Line, error)) *Lines { return &Lines{next: next} }

// Split reads the lines of a text. A carriage return ends a line only where the text opens without any line feed,
// because a job's name may hold one.
func Split(text *bufio.Reader) *Lines {
	end := byte('\n')
	if head := bytes.TrimRight(Head(text), "\r\n"); bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head, '\r') >= 0 {
		end = '\r'
	}
	var number int64
	var long []byte
	return NewLines(func() (Line, error) {
		number++
		line, err := text.ReadSlice(end)
		for long = long[:0]; err != nil && errors.Is(err, bufio.ErrBufferFull) && len(long) <= MaxLine; {
			long = append(long, line...)
			line, err = text.ReadSlice(end)
		}
		if len(long) > 0 {
			long = append(long, line...)
			line = long
		}
		switch {
		case len(line) > MaxLine:
			return Line{}, fmt.Errorf("line %d is longer than the limit of %d MiB", number, MaxLine>>20)
		case err == nil:
			line = line[:len(line)-1]
		case !errors.Is(err, io.EOF) || len(line) == 0:
			return Line{}, err
		}
		open := err != nil && !bytes.HasSuffix(line, []byte("\n"))
		return Line{Number: number, Text: strings.TrimSuffix(strings.TrimSuffix(string(line), "\n"), "\r"), Open: open}, nil
	})
}

// Peek returns the line that comes after n others, without taking it. It is nil past the end.
// The pointer is good until the next call.
func (l *Lines) Peek(n int) *Line {
	for l.taken+n >= len(l.ahead) {
		if l.failed != nil {
			return nil
		}
		var line Line
		if line, l.failed = l.next(); l.failed != nil {
			return nil
		}
		if l.taken > 64 && l.taken*2 > len(l.ahead) {
			l.ahead, l.taken = l.ahead[:copy(l.ahead, l.ahead[l.taken:])], 0
		}
		l.ahead = append(l.ahead, line)
	}
	return &l.ahead[l.taken+n]
}

// Skip takes n lines that Peek has shown.
func (l *Lines) Skip(n int) { l.taken += n }

// Opening returns up to n lines from the front without taking them, and fewer where they are very long.
func (l *Lines) Opening(n int) []string {
	var texts []string
	for size := 0; len(texts) < n && size < MaxLine && l.Peek(len(texts)) != nil; {
		text := l.Peek(len(texts)).Text
		texts, size = append(texts, text), size+len(text)
	}
	return texts
}

// Err is what ended the lines early, if anything did.
func (l *Lines) Err() error {
	if errors.Is(l.failed, io.EOF) {
		return nil
	}
	return l.failed
}
