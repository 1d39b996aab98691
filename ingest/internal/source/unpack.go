package source

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"corehours/internal/textfile"
)

const bufferSize = 128 << 10

// Buffer reads r through a buffer, whose first filling Head shows.
func Buffer(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(&sticky{from: r}, bufferSize) }

// sticky repeats the first error, which a look at the head would otherwise use up.
type sticky struct {
	from io.Reader
	err  error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.from.Read(p)
	}
	return n, s.err
}

// Head returns the first bytes without taking them. An error is met again by whoever reads on.
func Head(r *bufio.Reader) []byte {
	head, _ := r.Peek(bufferSize)
	return head
}

// Unpack undoes gzip, zstd, bzip2 or xz, and passes anything else through.
func Unpack(r io.Reader) (*bufio.Reader, error) {
	packed := Buffer(r)
	var plain io.Reader
	var err error
	switch head := Head(packed); {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		plain, err = gzip.NewReader(packed)
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18")):
		// With a concurrency of one the decoder starts nothing that would need closing.
		plain, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(256<<20))
	case bytes.HasPrefix(head, []byte("BZh")):
		plain = bzip2.NewReader(packed)
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		plain, err = xz.NewReader(packed)
	default:
		return packed, nil
	}
	if err != nil {
		return nil, damaged(err)
	}
	return Buffer(unpacking{plain}), nil
}

type unpacking struct{ plain io.Reader }

func (u unpacking) Read(p []byte) (int, error) {
	n, err := u.plain.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// The cause is not wrapped: an unexpected end here is no last row cut short, which a reader would set aside.
func damaged(cause error) error {
	return fmt.Errorf("its compressed data is damaged or cut short (%s); copy or export it again", cause.Error())
}

// Decode turns text with a byte-order mark into UTF-8 without one.
func Decode(r io.Reader) *bufio.Reader {
	return Buffer(textfile.Decode(r))
}
