// Package table cuts the tables that sacct and sacctmgr print into rows and cells.
//
// Slurm escapes nothing, so free text may hold the delimiter or line breaks. A row with the right number of cells is taken
// as it is. Any other is anchored on the columns whose values have a known shape.
package table

import (
	"strings"
	"unicode"
)

// Kind is the shape of a column's values.
type Kind struct {
	// Fits reports whether a value, trimmed and not empty, has this shape. It is nil for free text.
	Fits func(string) bool
	// Holds lists the marks that a value may contain, and Pieces the most cells that they can cut it into.
	Holds  string
	Pieces int
	// List is set where a value is a plain list with commas, so that none fits if its end does not.
	List bool
	// Telling is set where text rarely has this shape by chance.
	Telling bool
	// Filled is set where Slurm always prints a value, so that an empty one shows a wrong reading.
	Filled bool
	// Numbered is set where every value begins with a digit, which no heading does.
	Numbered bool
}

// The kinds that all tables have.
var (
	Text = &Kind{}
	Word = &Kind{Fits: IsWord}

	blank = &Kind{Fits: func(string) bool { return false }}
)

// IsWord reports whether text could be the name of an account, a user or the like.
func IsWord(text string) bool { return !strings.ContainsAny(text, "\n\"") }

// Column is one column of a table.
type Column struct {
	Name  string // as Key gives it
	Kind  *Kind
	Vital bool // a bill depends on it, so it is never guessed
}

// Schema describes the column with a name as Key gives it. It returns a nil Kind for a name that it does not know.
type Schema func(name string) (kind *Kind, vital bool)

// Key is a heading without what people and spreadsheets vary: letter case, quotes and the gaps between words.
func Key(heading string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '_' || r == '-' || r == '"' || r == '\uFEFF' || r == '\u00a0' {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)
}

func (s Schema) columns(headings []string) (columns []Column, known int) {
	for _, heading := range headings {
		column := Column{Name: Key(heading)}
		column.Kind, column.Vital = s(column.Name)
		if column.Kind != nil {
			known++
		} else {
			column.Kind = Text
		}
		columns = append(columns, column)
	}
	return columns, known
}

func (k *Kind) free() bool { return k.Fits == nil }

func (k *Kind) fits(cell string) bool {
	if k.free() {
		return true
	}
	if strings.Contains(cell, "\n") {
		return false
	}
	cell = Trim(cell)
	return cell == "" || k.Fits(cell)
}

// Trim removes the blanks around a value.
func Trim(cell string) string {
	if cell == "" || cell[0]-'!' < 94 && cell[len(cell)-1]-'!' < 94 {
		return cell
	}
	return strings.TrimSpace(cell)
}
