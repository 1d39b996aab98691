package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// inShell runs a command line as a reader of the docs would, and returns its output with runs of blanks made one.
func inShell(t *testing.T, dir, line string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return oneBlank(string(out)), err
}

func oneBlank(text string) string { return regexp.MustCompile(` +`).ReplaceAllString(text, " ") }

func expectOutput(t *testing.T, dir, line string, wanted ...string) string {
	t.Helper()
	out, err := inShell(t, dir, line)
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	for _, want := range wanted {
		if !strings.Contains(out, oneBlank(want)) {
			t.Errorf("%s does not print %q:\n%s", line, want, out)
		}
	}
	return out
}

// followPage runs the console examples of a page of the manual, and expects the lines that they show.
func followPage(t *testing.T, dir, name string) {
	sessions := blocks(manual(t)[filepath.Join(testdataDir, "..", "docs", name)], "console")
	if len(sessions) == 0 {
		t.Fatal("no examples in", name)
	}
	for _, session := range sessions {
		for _, example := range strings.Split("\n"+strings.TrimSpace(session), "\n$ ")[1:] {
			lines := strings.Split(example, "\n")
			expectOutput(t, dir, lines[0], lines[1:]...)
		}
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	dir := filepath.Join(home, "corehours-demo")
	first := expectOutput(t, home, "corehours demo", "genomics is overdrawn")
	for query, want := range map[string]string{
		"select string_agg(group_name) from balances where pool = 'owner' and balance < 0":            "genomics",
		"select string_agg(distinct quarter) from balances":                                           "2026Q1",
		"select count(distinct state) from jobs where state in ('PREEMPTED', 'NODE_FAIL', 'TIMEOUT')": "3",
	} {
		expectOutput(t, dir, `corehours sql --format csv "`+query+`"`, "\n"+want+"\n")
	}
	if _, err := os.Stat(filepath.Join(dir, "statements", "genomics.xlsx")); err != nil {
		t.Error(err)
	}
	t.Run("what it suggests works", func(t *testing.T) {
		for _, line := range regexp.MustCompile(`(?m)^ corehours .*`).FindAllString(first, -1) {
			expectOutput(t, dir, line)
		}
	})
	t.Run("the examples of the docs are true", func(t *testing.T) {
		followPage(t, dir, "replay.md")
		expectOutput(t, dir, "mkdir ../site && cp slurm.conf topology.conf ../site && cp sacct.txt ../site/jobs.txt")
		followPage(t, filepath.Join(home, "site"), "getting-started.md")
	})
	if again := expectOutput(t, home, "corehours demo"); again != first {
		t.Errorf("the second run prints\n%s\nand the first\n%s", again, first)
	}
}

func TestDemoLeavesARealSiteAlone(t *testing.T) {
	for _, name := range []string{"corehours.toml", "slurm.conf", "usage.duckdb"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := inShell(t, dir, "corehours demo .")
		if err == nil || !strings.Contains(out, name+" is not as this demo would write it") {
			t.Errorf("%v: %s", err, out)
		}
		if left := expectOutput(t, dir, "ls -A; cat *"); left != name+"\nmine" {
			t.Errorf("the folder now holds %q", left)
		}
	}
}
