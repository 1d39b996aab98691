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

// vocabulary is what every package may import. Each word imports only those before it.
var vocabulary = []string{
	"internal/calendar", "internal/glob", "internal/hostlist", "internal/slurmvalue", "internal/textfile", "internal/wholefile",
	"internal/sheet", "internal/money", "internal/event", "internal/words",
}

// mayImport holds the import graph of docs/architecture.md. A package goes by the longest name here that it is,
// or is under, and may also import what else goes by that name.
var mayImport = map[string][]string{
	"scheduler/cluster":         {},
	"scheduler/internal/bitset": {},
	"scheduler/alloc":           {"scheduler/cluster", "scheduler/internal/bitset"},
	"scheduler":                 {"scheduler/alloc", "scheduler/cluster", "scheduler/internal/bitset"},
	"pricing":                   {},
	"ingest":                    {"scheduler/cluster"},

	"ledger/internal":   {},
	"ledger/store/duck": {},
	"ledger/store":      {"ledger/store/duck", "ledger/internal"},
	"ledger/records":    {"ledger/store", "ledger/store/duck"},
	"ledger/figures":    {"ledger/store", "ledger/store/duck"},
	"ledger/query":      {"ledger/store", "ledger/store/duck"},
	"ledger":            {"ledger/store", "ledger/store/duck", "ledger/records", "ledger/internal"},
	"reports":           {"ledger/store", "ledger/figures", "ledger/records"},

	"internal/site":   {"pricing"},
	"internal/slurm":  {"internal/site"},
	"internal/output": {},
	"internal/web":    {"internal/site", "ledger/store", "ledger/figures", "ledger/records", "reports"},
	"internal/app": {
		"internal/site", "internal/slurm", "internal/output", "internal/web", "reports", "ingest", "pricing",
		"ledger", "ledger/store", "ledger/figures", "ledger/query", "ledger/records",
		"scheduler", "scheduler/alloc", "scheduler/cluster",
	},
	"cmd/corehours": {
		"internal/app", "internal/site", "internal/slurm", "internal/output", "reports", "ingest", "pricing",
		"ledger", "ledger/store", "ledger/figures", "ledger/query", "ledger/records",
		"scheduler", "scheduler/alloc", "scheduler/cluster",
	},
}

func layerOf(pkg string) string {
	for pkg != "." && mayImport[pkg] == nil {
		pkg = path.Dir(pkg)
	}
	return pkg
}

func allowed(from, target string) bool {
	own, word := slices.Index(vocabulary, from), slices.Index(vocabulary, target)
	switch {
	case own >= 0:
		return word >= 0 && word < own
	case layerOf(from) == ".":
		return false // a new package must be given its place above
	case word >= 0:
		return true
	}
	return layerOf(target) == layerOf(from) || slices.Contains(mayImport[layerOf(from)], layerOf(target))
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
		from := path.Dir(name)
		for _, spec := range file.Imports {
			checked++
			target, own := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "corehours/")
			if own && !allowed(from, target) {
				t.Errorf("%s may not import %s", name, target)
			}
			if !own && strings.Contains(target, "duckdb") && !strings.HasPrefix(from, "ledger/") {
				t.Errorf("%s imports %s, but only the packages under ledger talk to DuckDB", name, target)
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
