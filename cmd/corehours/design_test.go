package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// mayImport holds the import graph of docs/architecture.md. A package goes by the longest name here that it is, or is under.
// Each may also import what is under its own name, and the leaves.
var (
	leaves    = []string{"internal/hostlist", "internal/slurmvalue"}
	mayImport = map[string][]string{
		"internal/calendar": {},
		"internal/event":    {"internal/calendar"},
		"ledger":            {"internal/calendar", "internal/event"},
		"pricing":           {"internal/calendar", "internal/event"},
		"scheduler/cluster": {},
		"scheduler/alloc":   {"scheduler/cluster"},
		"scheduler":         {"internal/calendar", "internal/event", "scheduler/alloc", "scheduler/cluster"},
		"ingest":            {"internal/calendar", "internal/event", "scheduler/cluster"},
		"reports":           {"internal/calendar", "internal/event", "ledger"},
		"internal/site":     {"internal/calendar", "internal/event", "pricing"},
		"internal":          {},
	}
)

func layerOf(pkg string) string {
	for ; pkg != "." && mayImport[pkg] == nil; pkg = path.Dir(pkg) {
	}
	return pkg
}

func TestImportGraph(t *testing.T) {
	root, checked := os.DirFS(testdataDir+"/.."), 0
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, _ := fs.ReadFile(root, name)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from := layerOf(path.Dir(name))
		for _, spec := range file.Imports {
			target, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "corehours/")
			switch checked++; {
			case !own && strings.Contains(target, "duckdb") && from != "ledger":
				t.Errorf("%s imports %s, but only the ledger talks to DuckDB", name, target)
			case !own, strings.HasPrefix(name, "cmd/"), slices.Contains(leaves, target):
			case layerOf(target) != from && !slices.Contains(mayImport[from], layerOf(target)):
				t.Errorf("%s may not import %s", name, target)
			}
		}
		return nil
	})
	if err != nil || checked < 100 {
		t.Fatal(checked, err)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range (&app{}).root().Commands() {
		if !strings.Contains(cmd.Example, "corehours "+cmd.Name()) && !cmd.Hidden || cmd.Short == "" {
			t.Errorf("the help of %s lacks a summary or an example", cmd.Name())
		}
	}
}
