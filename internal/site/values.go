package site

import (
	"fmt"
	"io"
	"math/big"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"corehours/internal/calendar"
	"corehours/internal/event"
	"corehours/internal/hostlist"
	"corehours/internal/money"
	"corehours/internal/sheet"
	"corehours/pricing"
)

const maxMistakes = 20

// checker turns written values into typed ones, and gathers every mistake on the way.
type checker struct {
	site     *Site
	lines    map[place]int
	mistakes []error
	nodes    int // named so far

	keptAwards io.Reader // in place of the awards file; may be nil
}

func (c *checker) fail(at place, cause error) {
	c.mistakes = append(c.mistakes, fmt.Errorf("%s:%d: %w", c.site.Path, c.line(at), cause))
}

// need returns a value that must be given.
func (c *checker) need(at place, s scalar, example string) string {
	if s.text == "" {
		c.fail(at, fmt.Errorf("%s is missing; add a line such as %[1]s = %s", path.Base(string(at)), example))
	}
	return s.text
}

// path resolves a path against the site file's folder.
func (c *checker) path(s scalar) string {
	if s.text == "" || filepath.IsAbs(s.text) {
		return s.text
	}
	return filepath.Join(c.site.Dir, s.text)
}

func (c *checker) flag(at place, s scalar) bool {
	switch strings.ToLower(s.text) {
	case "true", "yes":
		return true
	case "", "false", "no":
	default:
		c.fail(at, fmt.Errorf("%q is neither true nor false", s.text))
	}
	return false
}

var decimal = regexp.MustCompile(`^\+?(\d{1,12}(\.\d{0,12})?|\.\d{1,12})([eE][-+]?\d\d?)?$`)

// ParseDecimal reads a number that is not negative, exactly.
func ParseDecimal(text string) (*big.Rat, error) {
	plain := strings.ReplaceAll(text, "_", "")
	if !decimal.MatchString(plain) {
		return nil, fmt.Errorf("%q is not a number such as 1500 or 0.25 (no minus, no commas)", text)
	}
	n, _ := new(big.Rat).SetString(plain)
	return n, nil
}

// scaled reads a number as a whole count of parts, to the nearest.
func scaled(text string, parts int64) (int64, error) {
	n, err := ParseDecimal(text)
	if err != nil {
		return 0, err
	}
	return inParts(n, parts)
}

func inParts(n *big.Rat, parts int64) (int64, error) {
	size := new(big.Rat).Abs(n)
	if size.Cmp(big.NewRat(1e10, 1)) > 0 {
		return 0, fmt.Errorf("%s is past the limit of ten billion", n.FloatString(0))
	}
	size.Add(size.Mul(size, big.NewRat(parts, 1)), big.NewRat(1, 2))
	return int64(n.Sign()) * new(big.Int).Quo(size.Num(), size.Denom()).Int64(), nil
}

// HoursIn reads an amount from a spreadsheet. It may be negative.
func HoursIn(row sheet.Row, column string) (event.Amount, error) {
	n, err := row.Number(column)
	if err != nil {
		return 0, err
	}
	parts, err := inParts(n, int64(event.Hour))
	if err != nil {
		return 0, row.Errorf("%s: %w", column, err)
	}
	return event.Amount(parts), nil
}

// parseMicros reads money in millionths, and refuses to round it.
func parseMicros(text string) (int64, error) {
	n, err := ParseDecimal(text)
	if err != nil {
		return 0, err
	}
	if !new(big.Rat).Mul(n, big.NewRat(money.Million, 1)).IsInt() {
		return 0, fmt.Errorf("%s has more than six decimals; round it, or price a larger unit", text)
	}
	return inParts(n, money.Million)
}

func parsePercent(text string) (millionths int64, err error) {
	return scaled(strings.TrimRight(text, " %"), money.Million/100)
}

// ParseHours reads an amount of core-hours, or of a pool's own unit.
func ParseHours(text string) (event.Amount, error) {
	n, err := scaled(text, int64(event.Hour))
	return event.Amount(n), err
}

// parsed reads an optional value with parse.
func parsed[T any](c *checker, at place, s scalar, parse func(string) (T, error)) (value T) {
	if s.text == "" {
		return value
	}
	value, err := parse(s.text)
	if err != nil {
		c.fail(at, err)
	}
	return value
}

// ParseTime reads a date, or a date and time, in the calendar's zone unless it has an offset.
func ParseTime(text string, cal calendar.Calendar) (calendar.Time, error) {
	plain := strings.NewReplacer(" ", "T", "/", "-", "t", "T", "z", "Z").Replace(text)
	for _, layout := range []string{"2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05", "2006-1-2T15:04:05Z07:00"} {
		t, err := time.Parse(layout, plain)
		switch {
		case err != nil:
		case t.Year() < 1971 || t.Year() > 2999:
			return 0, fmt.Errorf("%q is not between 1971 and 2999; for no limit, leave the date out", text)
		case strings.HasSuffix(layout, "Z07:00"):
			return calendar.At(t), nil
		case !strings.Contains(layout, "T"):
			return cal.Midnight(t.Date()), nil
		default:
			return calendar.At(time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, cal.Zone)), nil
		}
	}
	return 0, fmt.Errorf("%q is not a date; write the year first, like 2026-03-01 or 2026-03-01T08:00:00", text)
}

func (c *checker) span(at place, keys dateKeys) calendar.Span {
	parse := func(text string) (calendar.Time, error) { return ParseTime(text, c.site.Policy.Calendar) }
	from, until := dateText(keys.From), dateText(keys.Until)
	span := calendar.Span{From: parsed(c, at.key("from"), from, parse), Until: parsed(c, at.key("until"), until, parse)}
	if span.Until == 0 {
		span.Until = calendar.Forever
	}
	if span.Length() == 0 {
		c.fail(at.key("until"), fmt.Errorf("until (%s) must be later than from (%s); it is the first moment left out", until.text, from.text))
	}
	return span
}

// maxNodes bounds the names that all the node lists of a file stand for.
const maxNodes = 10 * hostlist.MaxHosts

func (c *checker) nodeNames(at place, lists list) []string {
	var names []string
	for _, item := range lists {
		if c.nodes > maxNodes {
			break
		}
		more := parsed(c, at, item, hostlist.Expand)
		if names, c.nodes = append(names, more...), c.nodes+len(more); c.nodes > maxNodes {
			c.fail(at, fmt.Errorf("the file names more than the limit of %d nodes", maxNodes))
		}
	}
	return names
}

func (c *checker) nodeSet(at place, keys nodeKeys) pricing.NodeSet {
	cluster, err := c.site.Cluster(keys.Cluster.text)
	if err != nil && len(c.site.Clusters) > 0 {
		c.fail(at.key("cluster"), fmt.Errorf("%w; say whose nodes these are with cluster = \"NAME\"", err))
	}
	if len(keys.Nodes.words()) == 0 {
		c.need(at.key("nodes"), scalar{}, `"n[001-004]"`)
	}
	return pricing.NodeSet{Cluster: cluster.Name, Nodes: c.nodeNames(at.key("nodes"), keys.Nodes), Span: c.span(at, keys.dateKeys)}
}

// globs checks a rule's condition. An empty list would match everything, which nobody who writes one means.
func (c *checker) globs(at place, l list) []string {
	var globs []string
	for _, item := range l {
		if strings.Contains(item.text, "[") {
			globs = append(globs, item.text)
		} else {
			globs = append(globs, list{item}.words()...)
		}
	}
	if l != nil && len(globs) == 0 {
		c.fail(at, fmt.Errorf("%s is empty; to match all, leave the key out", path.Base(string(at))))
	}
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			c.fail(at, fmt.Errorf("%q is not a pattern such as \"*-guest\"", glob))
		}
	}
	return globs
}

func (c *checker) count(at place, s scalar, least, most int) int {
	return parsed(c, at, s, func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%s is %q; write a whole number from %d to %d", path.Base(string(at)), text, least, most)
		}
		return n, nil
	})
}
