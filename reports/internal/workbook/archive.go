package workbook

import (
	"archive/zip"
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// archive takes a workbook's parts in any order, and writes them in order of name. It holds them compressed.
type archive struct {
	to       io.Writer
	parts    []*part
	deflater *flate.Writer // of the last part
}

type part struct {
	header zip.FileHeader
	packed bytes.Buffer
}

// A deflater's tables are too large to make for each of thousands of small parts.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, 5) // fails only for an unknown level
	return w
}}

func (a *archive) Create(name string) (io.Writer, error) {
	if a.deflater == nil {
		a.deflater = deflaters.Get().(*flate.Writer)
	} else if err := a.deflater.Close(); err != nil {
		return nil, err
	}
	const version, firstOfJanuary1980 = 20, 1<<5 | 1
	p := &part{header: zip.FileHeader{Name: name, Method: zip.Deflate, CreatorVersion: version, ReaderVersion: version}}
	p.header.ModifiedDate = firstOfJanuary1980 //nolint:staticcheck // CreateRaw reads no other field for the date
	a.parts = append(a.parts, p)
	a.deflater.Reset(&p.packed)
	return a, nil
}

func (a *archive) Write(data []byte) (int, error) {
	h := &a.parts[len(a.parts)-1].header
	h.CRC32 = crc32.Update(h.CRC32, crc32.IEEETable, data)
	h.UncompressedSize64 += uint64(len(data))
	return a.deflater.Write(data)
}

func (a *archive) AddFS(fs.FS) error { return errors.ErrUnsupported }

func (a *archive) Close() error {
	if err := a.deflater.Close(); err != nil {
		return err
	}
	a.deflater.Reset(nil)
	deflaters.Put(a.deflater)
	slices.SortFunc(a.parts, func(p, q *part) int { return strings.Compare(p.header.Name, q.header.Name) })
	out := zip.NewWriter(a.to)
	for _, p := range a.parts {
		p.header.CompressedSize64 = uint64(p.packed.Len())
		w, err := out.CreateRaw(&p.header)
		if err == nil {
			_, err = p.packed.WriteTo(w)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}
