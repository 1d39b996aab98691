// Package glob matches names against the patterns of a site file.
package glob

import (
	"path"
	"slices"
	"strings"
)

// Matches reports whether one of the patterns matches the name, in any letter case. No patterns match every name.
func Matches(patterns []string, name string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
		return matched
	})
}
