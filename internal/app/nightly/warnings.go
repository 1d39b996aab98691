package nightly

import (
	"regexp"
	"slices"
	"strings"

	"corehours/internal/calendar"
	"corehours/ledger/records"
)

// warnings keeps cron's mail worth reading: what was said lately is recorded, but not printed again.
type warnings struct {
	known map[string]bool
	given []string // in this pass
}

const (
	rememberFor = 30 * 24 * 60 * 60
	mostKept    = 100
)

var (
	// The same complaint comes each night about another export and line.
	where = regexp.MustCompile(`^.*/\d{5,}-\d{4,}-[^/]*?\.gz:(\d+:)? (line \d+( and \d+ more)?: )?`)
	// These advise staff on how to export. The job knows how it asked.
	needless = regexp.MustCompile(`^the export holds no jobs|made without -D`)
)

func gist(message string) string { return where.ReplaceAllString(message, "") }

func newWarnings(earlier []records.Pass, now calendar.Time) warnings {
	w := warnings{known: map[string]bool{}}
	for _, p := range earlier {
		if now.Sub(p.Started) < rememberFor {
			for message := range strings.SplitSeq(p.Warnings, "\n") {
				w.known[gist(message)] = true
			}
		}
	}
	return w
}

func (p *pass) warn(message string) {
	message = strings.ReplaceAll(message, "\n", " ")
	w, said := &p.warnings, gist(message)
	if said != message && needless.MatchString(said) || slices.ContainsFunc(w.given, func(m string) bool { return gist(m) == said }) {
		return
	}
	if len(w.given) < mostKept {
		w.given = append(w.given, message)
	}
	if !w.known[said] {
		w.known[said] = true
		p.Warn(message)
	}
}
