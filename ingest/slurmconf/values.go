package slurmconf

import (
	"slices"
	"strconv"
	"strings"

	"corehours/internal/slurmvalue"
)

// values holds settings by their lower-case key, and gives them typed. It keeps the first error,
// so that a run of look-ups needs one check.
type values struct {
	byKey map[string]setting
	err   error
}

// aliases are the older or second names of keys.
var aliases = map[string]string{"procs": "cpus", "feature": "features", "shared": "oversubscribe"}

// with returns the values overlaid with further settings.
func (v values) with(settings []setting) values {
	next := values{byKey: make(map[string]setting, len(v.byKey)+len(settings))}
	for _, s := range v.byKey {
		next.set(s)
	}
	for _, s := range settings {
		next.set(s)
	}
	return next
}

func (v *values) set(s setting) {
	alias, ok := aliases[s.key]
	if ok {
		s.key = alias
	}
	v.byKey[s.key] = s
}

func (v *values) has(key string) bool    { return v.text(key) != "" }
func (v *values) text(key string) string { return v.byKey[key].value }
func (v *values) word(key string) string { return strings.ToLower(v.text(key)) }

func (v *values) list(key string) []string {
	return strings.FieldsFunc(v.text(key), func(r rune) bool { return r == ',' || r == ' ' })
}

// written gives a setting as the file has it.
func (v *values) written(key string) string { return v.byKey[key].written + "=" + v.text(key) }

func (v *values) fail(key, cause string) {
	s := v.byKey[key]
	if v.err == nil {
		v.err = s.errorf("%s=%.60s: %s", s.written, strings.ToValidUTF8(printable(s.value), "?"), cause)
	}
}

func printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func (v *values) unlimited(key string) bool {
	return slices.Contains([]string{"unlimited", "infinite", "none", "-1"}, v.word(key))
}

// number reads a whole number up to most, where a final k multiplies by 1024. No limit reads as zero.
func (v *values) number(key string, fallback, most int64) int64 {
	if !v.has(key) {
		return fallback
	}
	if v.unlimited(key) {
		return 0
	}
	digits, thousands := strings.CutSuffix(v.word(key), "k")
	n, err := strconv.ParseUint(digits, 10, 48)
	if thousands {
		n *= 1024
	}
	if err != nil || int64(n) > most {
		v.fail(key, "expected a whole number up to "+strconv.FormatInt(most, 10))
		return fallback
	}
	return int64(n)
}

func (v *values) count(key string, fallback int) int {
	return int(v.number(key, int64(fallback), 1<<32-1))
}

// mebibytes takes no unit: Slurm would not read RealMemory=128G as 128 GiB.
func (v *values) mebibytes(key string, fallback int64) int64 {
	word := v.word(key)
	if strings.TrimRight(word, "mgtb") != word && !v.unlimited(key) {
		v.fail(key, "write memory as a number of MiB, without a unit")
	}
	return v.number(key, fallback, 1<<36)
}

// seconds reads a length of time, in which a bare number is minutes. No limit reads as zero.
func (v *values) seconds(key string, fallback int64) int64 {
	if !v.has(key) {
		return fallback
	}
	if v.unlimited(key) {
		return 0
	}
	seconds, err := slurmvalue.Seconds(v.text(key))
	if err != nil {
		v.fail(key, "expected a length of time such as 90, 1:30:00 or 2-12:00:00")
	}
	return seconds
}

func (v *values) flag(key string, fallback bool) bool {
	switch v.word(key) {
	case "":
		return fallback
	case "yes", "true", "up", "1":
		return true
	case "no", "false", "down", "0":
		return false
	}
	v.fail(key, "expected YES or NO")
	return fallback
}
