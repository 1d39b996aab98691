package sheet

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"
)

var (
	blanks      = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "_", "", "−", "-")
	plainNumber = regexp.MustCompile(`^[-+]?(\d{1,15}(\.\d{0,20})?|\.\d{1,20})([eE][-+]?\d{1,2})?$`)
	eitherWay   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	grouped     = regexp.MustCompile(`^[-+]?\d{1,3}(\x00\d{2,3})*\x00\d{3}(\.\d*)?$`)
)

// Number reads a cell exactly, with a decimal point or comma and any grouping of digits.
func (r Row) Number(column string) (*big.Rat, error) {
	written := r.Text(column)
	text := blanks.Replace(written)
	mark := cmp.Or(decimalMark(text), r.table.markOf(column))
	if mark == 0 && eitherWay.MatchString(text) {
		return nil, r.Errorf("%s %q may have thousands or decimals; write it without the separator, or with other than three decimals", column, written)
	}
	marks := strings.NewReplacer(",", "\x00")
	if mark == ',' {
		marks = strings.NewReplacer(".", "\x00", ",", ".")
	}
	text = marks.Replace(text)
	if grouped.MatchString(text) {
		text = strings.ReplaceAll(text, "\x00", "")
	}
	if !plainNumber.MatchString(text) {
		return nil, r.Errorf("%s %.40q is not a number such as 1500 or 2.5", column, written)
	}
	n, _ := new(big.Rat).SetString(text)
	return n, nil
}

// decimalMark returns the one that a number shows, or zero.
func decimalMark(text string) rune {
	last := strings.LastIndexAny(text, ".,")
	if last < 0 || eitherWay.MatchString(text) {
		return 0
	}
	mark := rune(text[last])
	if strings.Count(text, string(mark)) > 1 {
		return '.' + ',' - mark
	}
	return mark
}

// markOf goes by the column's other numbers or else by the file's separator: a semicolon is chosen under either mark.
func (t *Table) markOf(column string) rune {
	if mark, known := t.marks[column]; known {
		return mark
	}
	var mark rune
	for _, row := range t.Rows {
		mark = cmp.Or(mark, decimalMark(blanks.Replace(row.Text(column))))
	}
	if t.separator == 0 || t.separator == ',' {
		mark = cmp.Or(mark, '.')
	}
	if t.marks == nil {
		t.marks = map[string]rune{}
	}
	t.marks[column] = mark
	return mark
}
