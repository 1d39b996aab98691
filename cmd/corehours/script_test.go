package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

// TestMain lets scripts and tests run this test binary as corehours.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"corehours": main}) }

// TestScripts runs the real command in the scripts of testdata/script.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(testdataDir, "script"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdataDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "default-site": defaultSite},
	})
}

// status runs a command and checks its exact exit status: status 3 corehours ingest bad.txt
func status(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// defaultSite writes the site file and slurm.conf that the cases use.
func defaultSite(ts *testscript.TestScript, _ bool, _ []string) {
	archive, err := txtar.ParseFile(filepath.Join(testdataDir, "cases", "default-site.case"))
	ts.Check(err)
	ts.Check(txtar.Write(archive, ts.MkAbs(".")))
}
