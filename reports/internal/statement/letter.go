package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"corehours/internal/event"
	"corehours/internal/words"
	wb "corehours/reports/internal/workbook"
)

// Letter is the mail that goes with the workbook. It has the headline figures, for those who do not open that.
func (s *Statement) Letter(withJobs bool) (subject, body string) {
	if subject = fmt.Sprintf("Computing statement of %s for %s", s.Name(), s.Quarter); s.Draft() {
		subject += " (draft)"
	}
	paragraphs := [][]string{{fmt.Sprintf("This is the computing statement of %s for %s, %s.", s.Name(), s.Quarter, s.Dates())}, {s.Headline()}}
	for _, p := range s.Pools {
		paragraphs = append(paragraphs, figureLines(p))
	}
	if advice := s.adviceNote(); advice != "" {
		paragraphs = append(paragraphs, []string{advice})
	}
	attached := "The attached workbook explains these figures on its first page, and lists every user and job."
	if !withJobs {
		attached = "The attached workbook explains these figures on its first page. Its list of jobs is left out, being too large to mail; the centre has the whole workbook."
	}
	return subject, s.body(append(paragraphs, []string{attached}))
}

// Notice is the mail that tells of a low balance.
func (s *Statement) Notice(pool event.Pool) (subject, body string) {
	p := s.pool(pool)
	if subject = fmt.Sprintf("%s has %s of its %s allocation left for %s", s.Name(), words.Percent(p.Left(), p.Funds()), pool, s.Quarter); p.Left() <= 0 {
		subject = fmt.Sprintf("%s has used up its %s allocation for %s", s.Name(), pool, s.Quarter)
	}
	paragraphs := [][]string{{fmt.Sprintf("%s, which runs from %s. %s", subject, s.Dates(), s.Standing(p))}, figureLines(p)}
	members, _ := s.members()
	i := slices.Index(s.Pools, p)
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(b.pools[i], a.pools[i]) })
	users := []string{"Most of it went to:"}
	for _, m := range members[:min(3, len(members))] {
		if m.pools[i] > 0 {
			users = append(users, fmt.Sprintf("  %s: %s", cmp.Or(m.User, "(unknown)"), words.Hours(m.pools[i])))
		}
	}
	return subject, s.body(append(paragraphs, users, []string{"This notice stops no job. If you need more, ask the centre."}))
}

func figureLines(p *Pool) []string {
	lines := []string{fmt.Sprintf("%s, in %s", Label(p.Pool), p.Unit)}
	if !p.Limited() && p.Adjusted == 0 {
		return append(lines, "  Used: "+words.Hours(p.Used), "  There is no allocation in this pool.")
	}
	lines = append(lines, "  Allocated: "+words.Hours(p.Allocated), "  Used: "+words.Hours(p.Used))
	if p.Adjusted != 0 {
		lines = append(lines, "  Adjusted: "+words.Hours(p.Adjusted))
	}
	return append(lines, "  Balance: "+words.Hours(p.Left()))
}

// body joins paragraphs of lines, and signs them.
func (s *Statement) body(paragraphs [][]string) string {
	if paragraphs = append(paragraphs, []string{s.Status()}); s.Centre != "" {
		paragraphs = append(paragraphs, []string{s.Centre})
	}
	var text strings.Builder
	for i, lines := range paragraphs {
		if i > 0 {
			text.WriteByte('\n')
		}
		for _, line := range lines {
			text.WriteString(wb.Clean(line) + "\n")
		}
	}
	return text.String()
}
