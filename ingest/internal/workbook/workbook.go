// Package workbook gives the sheets of an xlsx file as lines of delimited text, one for each row.
package workbook

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"corehours/ingest/internal/source"
	"corehours/ingest/internal/table"
)

// A sheet ends at 1,048,576 rows, which with the recommended columns come to about 150 MiB, and 900 MiB unpacked.
const (
	maxFile     = 256 << 20
	maxUnpacked = 1 << 30
	maxPart     = 64 << 20 // of anything but sheets and their strings, which alone are not held in memory
	maxRatio    = 100      // real sheets pack to about a tenth
)

const instead = "save it as CSV, or import sacct's own output"

// Recognise reports whether a file is a zip archive, as a workbook is.
func Recognise(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// Sheets calls visit for each sheet in turn. Width is the number of columns of a table without a header.
func Sheets(r io.Reader, width int, visit func(name string, lines *source.Lines) error) error {
	data, err := io.ReadAll(io.LimitReader(r, maxFile+1))
	if err != nil {
		return err
	}
	if err := check(data); err != nil {
		return err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnpacked})
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = book.Close() }() // only removes temporary files
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		return errors.New("the workbook counts its dates from 1904; " + instead)
	}
	for _, name := range book.GetSheetList() {
		rows, err := book.Rows(name)
		if err != nil {
			return damaged(err)
		}
		err = visit(name, lines(rows, width))
		if _ = rows.Close(); err != nil {
			return err
		}
	}
	return nil
}

// check goes by the sizes that the archive declares, to which archive/zip holds it.
func check(data []byte) error {
	if len(data) > maxFile {
		return fmt.Errorf("the workbook is larger than the limit of %d MiB; %s", maxFile>>20, instead)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return damaged(err)
	}
	var streamed, held uint64
	isWorkbook := false
	for _, part := range archive.File {
		name, size := strings.ToLower(part.Name), min(part.UncompressedSize64, maxUnpacked+1)
		isWorkbook = isWorkbook || strings.HasPrefix(name, "xl/workbook.xml")
		if strings.HasPrefix(name, "xl/worksheets/sheet") || name == "xl/sharedstrings.xml" {
			streamed += size
		} else {
			held += size
		}
	}
	switch {
	case !isWorkbook:
		return errors.New("it is a zip archive, but no xlsx workbook; unpack it, or save it as xlsx or CSV")
	case streamed+held > maxUnpacked || held > maxPart:
		return fmt.Errorf("the workbook unpacks past the limit of %d GiB of cells and %d MiB of anything else; %s", maxUnpacked>>30, maxPart>>20, instead)
	case streamed > maxPart && streamed/maxRatio > uint64(len(data)):
		return fmt.Errorf("the workbook unpacks past the limit of %d times its size; %s", maxRatio, instead)
	}
	return nil
}

func damaged(cause error) error {
	return fmt.Errorf("the workbook cannot be read (%w); %s", cause, instead)
}

// lines joins the cells of each row. A sheet leaves out the empty cells that end a row, so each is filled to the width
// of the header, which is a row without numbers. A table pasted whole into the first column stays as it was.
func lines(rows *excelize.Rows, width int) *source.Lines {
	var number int64
	return source.NewLines(func() (source.Line, error) {
		if !rows.Next() {
			if err := rows.Error(); err != nil {
				return source.Line{}, damaged(err)
			}
			return source.Line{}, io.EOF
		}
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return source.Line{}, damaged(err)
		}
		if number++; len(cells) > width && !slices.ContainsFunc(cells, isNumeric) {
			width = len(cells)
		}
		text := strings.Join(cells, table.CellBreak) + strings.Repeat(table.CellBreak, max(0, width-max(1, len(cells))))
		if len(text) > source.MaxLine {
			return source.Line{}, fmt.Errorf("row %d is longer than the limit of %d MiB", number, source.MaxLine>>20)
		}
		return source.Line{Number: number, Text: text}, nil
	})
}

func isNumeric(cell string) bool { return cell != "" && cell[0] >= '0' && cell[0] <= '9' }
