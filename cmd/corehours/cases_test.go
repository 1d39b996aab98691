package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/txtar"
)

// testdataDir is found before any test changes folder.
var testdataDir, _ = filepath.Abs("../../testdata")

// testNow is the clock of commands that tests run in process.
var testNow = time.Date(2027, 1, 15, 12, 0, 0, 0, time.UTC)

// runCommand runs one command line in this process.
func runCommand(t testing.TB, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	a := &app{stdout: &out, stderr: &errs, now: func() time.Time { return testNow }}
	status = a.run(t.Context(), args)
	return out.String(), errs.String(), status
}

// mustRun runs a command that has to succeed, and returns its output.
func mustRun(t testing.TB, args ...string) string {
	t.Helper()
	stdout, stderr, status := runCommand(t, args...)
	if status != 0 {
		t.Fatalf("corehours %s: exit status %d\n%s%s", strings.Join(args, " "), status, stdout, stderr)
	}
	return stdout
}

// queryRows returns the rows of a query, without the heading. More arguments go to the sql command.
func queryRows(t testing.TB, query string, more ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(mustRun(t, append([]string{"sql", "--format", "csv", query}, more...)...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// TestCases plays the worked examples, whose format testdata/README.md gives.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testdataDir, "cases", "*", "*.case"))
	if len(paths) == 0 {
		t.Fatal("no cases found")
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			defaults, own := readCase(t, filepath.Join(testdataDir, "cases", "default-site.case")), readCase(t, path)
			p := &player{t: t, files: slices.Concat(defaults.Files, own.Files), tolerance: 1e-4}
			p.fresh()
			for lines := strings.Split(string(own.Comment), "\n"); len(lines) > 0; lines = lines[1:] {
				p.play(lines[0], lines[1:])
			}
			if filepath.Base(filepath.Dir(path)) == "findings" {
				expectFindingsExplained(t)
			}
		})
	}
}

// expectFindingsExplained holds explain, which asks only some parts of the findings view, to the whole of it.
func expectFindingsExplained(t *testing.T) {
	for _, row := range queryRows(t, "select job_id, cluster, evidence from findings where job_id is not null") {
		if page := mustRun(t, "explain", row[0], "--cluster", row[1]); !strings.Contains(page, row[2]) {
			t.Errorf("%q is not in:\n%s", row[2], page)
		}
	}
}

func readCase(t *testing.T, path string) *txtar.Archive {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return txtar.Parse(bytes.ReplaceAll(text, []byte("$TESTDATA"), []byte(testdataDir)))
}

type player struct {
	t         *testing.T
	files     []txtar.File
	said      string
	tolerance float64
}

var escape = regexp.MustCompile(`\\(x..|r)`)

func (p *player) fresh() {
	p.t.Chdir(p.t.TempDir())
	for _, f := range p.files {
		name, escaped := strings.CutSuffix(f.Name, " (escaped)")
		if escaped {
			f.Data = escape.ReplaceAllFunc(f.Data, func(code []byte) []byte {
				value, _, _, _ := strconv.UnquoteChar(string(code), 0)
				return []byte{byte(value)}
			})
		}
		noError(p.t, os.MkdirAll(filepath.Dir(name), 0o700))
		if err := os.WriteFile(name, f.Data, 0o600); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p *player) play(line string, following []string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "", "#", "=":
	case "fresh":
		p.fresh()
	case "within":
		p.tolerance, _ = strconv.ParseFloat(rest, 64)
	case "cd":
		p.t.Chdir(rest)
	case "cat", "cp":
		from, to, _ := strings.Cut(rest, " ")
		text, err := os.ReadFile(from)
		noError(p.t, err)
		p.said = string(text)
		if verb == "cp" {
			noError(p.t, os.WriteFile(to, text, 0o600))
		}
	case "$", "!", "$!":
		args, _ := shlex.Split(rest)
		stdout, stderr, status := runCommand(p.t, args...)
		if p.said = stdout + stderr; verb != "$!" && (status == 0) != (verb == "$") {
			p.t.Fatalf("%s\nexit status %d\n%s", line, status, p.said)
		}
	case "~", "!~":
		if regexp.MustCompile("(?i)"+rest).MatchString(p.said) != (verb == "~") {
			p.t.Fatalf("%s\ndoes not hold of: %s", line, p.said)
		}
	case "?":
		var want [][]string
		for ; len(following) > 0 && strings.HasPrefix(following[0], "= "); following = following[1:] {
			row, _ := csv.NewReader(strings.NewReader(following[0][2:])).Read()
			want = append(want, row)
		}
		got := queryRows(p.t, rest)
		if !slices.EqualFunc(got, want, func(a, b []string) bool { return slices.EqualFunc(a, b, p.same) }) {
			p.t.Fatalf("%s\ngot  %q\nwant %q", line, got, want)
		}
	default:
		p.t.Fatalf("unknown directive in %q", line)
	}
}

func (p *player) same(got, want string) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return got == want || cmp.Or(errA, errB) == nil && math.Abs(a-b) <= p.tolerance
}
