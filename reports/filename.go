package reports

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"corehours/reports/internal/statement"
)

// centreFile cannot be a group's, in whose name a leading underscore is escaped.
const centreFile = "_centre.xlsx"

// fileNames gives each group a file name of its own, also where the file system ignores letter case.
func fileNames(groups []string) map[string]string {
	names, taken := map[string]string{}, map[string]bool{}
	for _, group := range groups {
		name := stem(group, false)
		if taken[strings.ToLower(name)] {
			name = stem(group, true)
		}
		names[group], taken[strings.ToLower(name)] = name+".xlsx", true
	}
	return names
}

// stem makes any text the start of a file's name. One that is too long, or taken, is told apart by a digest.
func stem(text string, taken bool) string {
	const mostRunes = 50 // within 255 bytes, whatever they are
	name := escape(text)
	if text == "" {
		return statement.GroupName(text)
	} else if taken || len(name) > 4*mostRunes {
		return fmt.Sprintf("%.*s~%.4x", mostRunes, name, sha256.Sum256([]byte(text)))
	}
	return name
}

// escape writes as %XX whatever could name another folder, hide the file or pass for an option.
func escape(group string) string {
	var name strings.Builder
	for i, r := range group {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || i > 0 && (unicode.IsMark(r) || strings.ContainsRune(" -_.,+@&'()", r)) {
			name.WriteRune(r)
			continue
		}
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&name, "%%%02X", b)
		}
	}
	return name.String()
}
