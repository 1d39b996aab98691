package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/shlex"

	"corehours/internal/site"
)

// manual returns the README and the pages of docs, by path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(testdataDir, "..", "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testdataDir, "..", "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

// blocks returns the fenced blocks of one language.
func blocks(page, language string) (found []string) {
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, m[1])
	}
	return found
}

func TestManualsSiteFilesAreValid(t *testing.T) {
	for path, page := range manual(t) {
		for _, text := range blocks(page, "toml") {
			if !strings.Contains(text, "timezone") {
				text = "timezone = 'UTC'\n" + text
			}
			if !strings.Contains(text, "[[cluster]]") {
				text += "\n[[cluster]]\nname = 'kp'"
			}
			if _, err := site.Parse(path, []byte(text)); err != nil {
				t.Errorf("%v in\n%s", err, text)
			}
		}
	}
}

func TestManualsCommandsAndLinksExist(t *testing.T) {
	commandLine, link := regexp.MustCompile(`(?m)(?:^ *|\| )corehours ([a-z][^|>&\n]*)`), regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	pages := manual(t)
	for _, cmd := range (&app{}).root().Commands() {
		pages["help of "+cmd.Name()] = "```sh\n" + cmd.Example + "```"
	}
	for path, page := range pages {
		for _, m := range commandLine.FindAllStringSubmatch(strings.Join(blocks(page, "sh"), "\n"), -1) {
			words, _ := shlex.Split(m[1])
			root := (&app{}).root()
			root.InitDefaultCompletionCmd()
			cmd, rest, err := root.Find(words)
			if err == nil {
				err = cmd.ParseFlags(rest)
			}
			if err != nil {
				t.Errorf("%s: corehours %s: %v", path, m[1], err)
			}
		}
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), m[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

// TestCookbook asks the demo site each question of the manual, and expects an answer.
func TestCookbook(t *testing.T) {
	questions := blocks(manual(t)[filepath.Join(testdataDir, "..", "docs", "sql.md")], "sql")
	if len(questions) < 12 {
		t.Fatalf("the cookbook has %d questions", len(questions))
	}
	dir := t.TempDir()
	mustRun(t, "demo", dir)
	t.Chdir(dir)
	mustRun(t, "grant", queryRows(t, "select min(group_name) from balances")[0][0], "5", "--quarter", "2026Q1", "--reason", "an example")
	for _, question := range questions {
		if len(queryRows(t, question)) == 0 {
			t.Errorf("no answer to\n%s", question)
		}
	}
	if off := queryRows(t, `select (select count(*) from node_utilisation where abs(used + idle + down - capacity) > 1e-6 or idle < 0),
		round((select sum(core_hours) from daily_usage) - (select sum(core_hours) from charges))::integer`)[0]; off[0] != "0" || off[1] != "0" {
		t.Errorf("%s nodes' hours do not add up, and the days are %s off from the charges", off[0], off[1])
	}
}
