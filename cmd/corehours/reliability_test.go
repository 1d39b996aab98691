package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"corehours/ledger"
	"corehours/ledger/query"
	"corehours/ledger/store"
)

// sameBooks describes the published books, less what differs with how they were reached.
func sameBooks(t *testing.T) string {
	t.Helper()
	return fmt.Sprint(queryRows(t, "select (select count(*) from jobs), (select count(*) from entries where kind = 'charge'), sum(hash(b)) from balances b"))
}

// twoStates sets up a site with one export loaded. It returns the books before and after a second, and a way back to before.
func twoStates(t *testing.T) (before, after string, goBack func()) {
	t.Chdir(t.TempDir())
	writeLargeSite(t, ".")
	writeJobs(t, "first.txt", jobSpec{first: 1, count: 50, seconds: 86400})
	writeJobs(t, "second.txt", jobSpec{first: 100, count: 8000, seconds: 86400})
	mustRun(t, "ingest", "first.txt")
	mustRun(t, "backup", "before.duckdb")
	before = sameBooks(t)
	mustRun(t, "ingest", "second.txt")
	return before, sameBooks(t), func() {
		if err := os.RemoveAll("books"); err != nil {
			t.Fatal(err)
		}
		mustRun(t, "restore", "before.duckdb")
	}
}

func mustRecover(t *testing.T, after string) {
	t.Helper()
	mustRun(t, "ingest", "second.txt")
	if got := sameBooks(t); got != after {
		t.Fatalf("the next run gave %s, want %s", got, after)
	}
	mustRun(t, "verify")
}

// TestKilledAtAnyMoment kills an import as each of its stages leaves a trace on the disk.
func TestKilledAtAnyMoment(t *testing.T) {
	before, after, goBack := twoStates(t)
	for _, moment := range []struct {
		trace string
		delay time.Duration
	}{{"books/lock", 0}, {"books/lock", 300 * time.Millisecond}, {"books/unpublished", 0}, {"books/ledger.duckdb.wal", 20 * time.Millisecond}, {".usage.duckdb.part", 0}} {
		goBack()
		_ = os.Remove("books/lock")
		cmd, done := exec.Command("corehours", "ingest", "second.txt"), make(chan error, 1)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		go func() { done <- cmd.Wait() }()
		for _, err := os.Stat(moment.trace); err != nil && len(done) == 0; _, err = os.Stat(moment.trace) {
			time.Sleep(200 * time.Microsecond)
		}
		time.Sleep(moment.delay)
		_ = cmd.Process.Kill()
		t.Logf("%v: %v", moment, <-done)
		if got := sameBooks(t); got != before && got != after {
			t.Fatalf("killed at %v, the snapshot shows %s: neither %s nor %s", moment, got, before, after)
		}
		mustRecover(t, after)
	}
}

// TestFullDisk gives an import too little room: for its log, for its checkpoint, and for the snapshot's copy.
func TestFullDisk(t *testing.T) {
	before, after, goBack := twoStates(t)
	// The site moves onto a small disk of its own where the system allows one. A limit on the size of files does everywhere.
	scripts := []string{"trap '' XFSZ; ulimit -f 200; corehours ingest second.txt"}
	if exec.Command("unshare", "-rm", "sh", "-c", "mount -t tmpfs none .").Run() == nil {
		for _, spare := range []int{200, 4500} {
			scripts = append(scripts, fmt.Sprintf(`exec unshare -rm sh -c 'mkdir -p small
				mount -t tmpfs -o size=$(( $(du -kc books usage.duckdb | tail -n 1 | cut -f 1) + 24 + %d ))k none small || exit 0
				mv books usage.duckdb small; cp *.toml *.conf small
				corehours ingest --site small/corehours.toml second.txt; status=$?; mv small/books small/usage.duckdb .; exit $status'`, spare))
		}
	} else {
		t.Log("no user namespaces here, so no real disk is filled")
	}
	for _, script := range scripts {
		goBack()
		said, err := exec.Command("sh", "-c", script).CombinedOutput()
		t.Logf("%.300s", said)
		if err == nil || !strings.Contains(string(said), "No space left") && !strings.Contains(string(said), "no space left") && !strings.Contains(string(said), "too large") {
			t.Fatalf("%s\ngave %v: %s", script, err, said)
		}
		if got := sameBooks(t); got != before {
			t.Fatalf("the snapshot shows %s, want %s", got, before)
		}
		mustRecover(t, after)
	}
}

func TestReadersAndWritersDoNotCollide(t *testing.T) {
	before, after, goBack := twoStates(t)
	goBack()
	ask := openShell(t)
	counted := ask()

	holder, err := ledger.Open(t.Context(), ledger.Options{Dir: "."})
	if err != nil {
		t.Fatal(err)
	}
	if got := sameBooks(t); got != before {
		t.Errorf("beside a writer, a reader saw %s", got)
	}
	said, err := exec.Command("corehours", "ingest", "--wait", "0s", "second.txt").CombinedOutput()
	if err == nil || !strings.Contains(string(said), fmt.Sprintf("(process %d on", os.Getpid())) {
		t.Errorf("a second writer gave %v: %s", err, said)
	}

	waiter := exec.Command("corehours", "ingest", "second.txt")
	warnings, _ := waiter.StderrPipe()
	if err := waiter.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(warnings).ReadString('\n'); !strings.Contains(line, "waiting") {
		t.Errorf("the second writer said %q", line)
	}
	errClose := holder.Close()
	_, _ = io.Copy(io.Discard, warnings)
	if err := cmp.Or(errClose, waiter.Wait()); err != nil || sameBooks(t) != after {
		t.Errorf("after waiting: %v", err)
	}
	if again := ask(); again != counted || counted != "50" {
		t.Errorf("the open shell counted %s jobs, then %s", counted, again)
	}
}

// openShell holds the snapshot open in the stock DuckDB shell, or else in this process. ask counts the jobs that it sees.
func openShell(t *testing.T) (ask func() string) {
	shell := exec.Command(cmp.Or(os.Getenv("DUCKDB"), "duckdb"), "-readonly", "-list", "-noheader", "usage.duckdb")
	in, _ := shell.StdinPipe()
	out, _ := shell.StdoutPipe()
	if shell.Start() == nil {
		t.Cleanup(func() { _ = in.Close(); _ = shell.Wait() })
		answers := bufio.NewScanner(out)
		return func() string { fmt.Fprintln(in, "select count(*) from jobs;"); answers.Scan(); return answers.Text() }
	}
	t.Log("no duckdb shell is installed, so the library holds the snapshot open")
	snapshot, err := store.OpenSnapshot(t.Context(), ".")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = snapshot.Close() })
	return func() string {
		var text strings.Builder
		_ = query.Encode(t.Context(), snapshot, "select count(*) as n from jobs", query.CSV, &text)
		return strings.Trim(text.String(), "n\n")
	}
}
