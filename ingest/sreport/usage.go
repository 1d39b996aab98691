package sreport

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"corehours/ingest/internal/field"
	"corehours/internal/calendar"
)

var (
	periodLine = regexp.MustCompile(`(?i)Cluster/Account/User Utilization (\S+) - (\S+) \((\d{1,10}) secs\)`)
	unitLine   = regexp.MustCompile(`(?i)reported in (?:CPU|TRES) (Second|Minute|Hour)s`)
	units      = map[string]calendar.Seconds{"second": 1, "minute": 60, "hour": 3600}
)

func (r *reader) unit() calendar.Seconds {
	if m := unitLine.FindStringSubmatch(r.title); m != nil {
		return units[strings.ToLower(m[1])]
	}
	return 0
}

func (r *reader) readTitle() (err error) {
	if r.row != nil {
		return errors.New("it holds several tables; give each in a file of its own")
	}
	period := periodLine.FindStringSubmatch(r.title)
	if r.report.Unit = r.unit(); period == nil || r.report.Unit == 0 {
		return fmt.Errorf("it lacks the title of AccountUtilizationByUser, with a period and a unit of time. Make it with:\n  %s", command)
	}
	r.report.Span, err = r.span(period[1], period[2])
	// The end that it prints may lie in a repeated hour; the length is exact.
	length, _ := field.Digits(period[3])
	r.report.Span.Until = r.report.Span.From.Add(calendar.Seconds(length))
	if err == nil {
		r.into.Reports = append(r.into.Reports, r.report)
	}
	return err
}

// seconds reads a figure such as 120 or, with -t minper, 120(3.5%).
func (r *reader) seconds(column string, unit calendar.Seconds) (int64, error) {
	const most = 1e15
	text, _, _ := strings.Cut(r.cell(column), "(")
	n, err := field.Whole(text)
	if err != nil || n > most/int64(unit) {
		return 0, fmt.Errorf("%.40q is not an amount of CPU time", r.cell(column))
	}
	return n * int64(unit), nil
}

func (r *reader) usage() error {
	used, err := r.seconds("used", r.report.Unit)
	if err != nil {
		return err
	}
	name, report := r.cell("account"), r.reportOf(r.cell("cluster"))
	key := [2]string{report.Cluster, name}
	i, listed := r.places[key]
	switch {
	case name == "":
		return errors.New("the row has no account")
	case r.cell("login") == "" && listed:
		return fmt.Errorf("account %.40q has two totals; give one report at a time", name)
	case r.cell("login") == "":
		r.places[key] = len(report.Accounts)
		r.lastUser = [2]string{}
		report.Accounts = append(report.Accounts, Account{Name: name, Total: used, Indent: r.indent(name)})
	case !listed || i >= len(report.Accounts):
		return fmt.Errorf("no total of account %.40q stands above its user; make the report without users=, and do not sort it", name)
	default:
		if r.lastUser == [2]string{name, r.cell("login")} {
			report.Accounts[i].Repeated += used
		}
		r.lastUser = [2]string{name, r.cell("login")}
		report.Accounts[i].Users += used
	}
	return nil
}

// reportOf returns the report that rows of a cluster go to. sreport lists one cluster after another.
func (r *reader) reportOf(cluster string) *Report {
	last := &r.into.Reports[len(r.into.Reports)-1]
	if len(last.Accounts) > 0 && last.Cluster != cluster {
		r.into.Reports = append(r.into.Reports, r.report)
		last = &r.into.Reports[len(r.into.Reports)-1]
	}
	last.Cluster = cluster
	return last
}

// indent counts the blanks by which `tree` shows an account's depth.
func (r *reader) indent(name string) int {
	text := r.row.Cells[r.layout.Index("account")]
	if r.layout.Fixed() {
		_, text, _ = strings.Cut(r.row.Text, r.cell("cluster")+" ")
	}
	if rest := strings.TrimLeft(text, " "); strings.HasPrefix(rest, name) {
		return len(text) - len(rest)
	}
	return 0
}
