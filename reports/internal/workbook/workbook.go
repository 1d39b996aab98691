// Package workbook writes Excel workbooks in the product's one look: pages to read, and tables to filter.
// It streams, keeps users' text as text, and gives the same bytes for the same content.
//
// Sheets are written one after another, from the top. The first error stops the work, and Write or Save returns it.
package workbook

import (
	"cmp"
	"errors"
	"io"
	"sort"
	"strings"
	"time"
	"unicode"

	"corehours/internal/wholefile"

	"github.com/xuri/excelize/v2"
)

// Book is a workbook in the making.
type Book struct {
	file   *excelize.File
	footer string
	styles map[style]int
	sheets int
	open   *Sheet // the one being written
	err    error
}

// New starts a workbook. The title stands in its properties and at the foot of each printed page.
// The date is that of its figures, never the clock's; it may be zero.
func New(title, author string, date time.Time) *Book {
	b := &Book{file: excelize.NewFile(), footer: title, styles: map[style]int{}}
	props := &excelize.DocProperties{Title: Clean(title), Creator: Clean(cmp.Or(author, "corehours"))}
	if !date.IsZero() {
		props.Created = date.UTC().Format(time.RFC3339)
		props.Modified = props.Created
	}
	b.check(b.file.SetDocProps(props))
	return b
}

func (b *Book) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Write ends the workbook and writes it to w.
func (b *Book) Write(w io.Writer) (err error) {
	defer func() { err = errors.Join(err, b.Discard()) }()
	if b.endSheet(); b.err != nil {
		return b.err
	}
	// excelize lists these, and the parts of the archive, in the order of a map.
	defaults := b.file.ContentTypes.Defaults
	sort.Slice(defaults, func(i, j int) bool { return defaults[i].Extension < defaults[j].Extension })
	b.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return &archive{to: w} })
	_, err = b.file.WriteToBuffer()
	return err
}

// Save ends the workbook and puts it at path whole, or not at all.
func (b *Book) Save(path string) error {
	draft, err := wholefile.Create(path, wholefile.Private(path))
	if err != nil {
		return errors.Join(err, b.Discard())
	}
	defer draft.Discard()
	if err := b.Write(draft); err != nil {
		return err
	}
	return draft.Keep()
}

// Discard frees a workbook that will not be written.
func (b *Book) Discard() error { return b.file.Close() }

// Clean shows control characters as their symbols, such as ␛. A workbook cannot hold most of them, and would obey the rest.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return '␀' + r
		case r < 0x7f:
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == 0xfffe, r == 0xffff:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
