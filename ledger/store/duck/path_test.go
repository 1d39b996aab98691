package duck

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACommitLastsWhereAPathHasAQuestionMark(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "why?")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.Mkdir(dir, 0o700))
	opts := Options{TempDir: dir, MemoryMB: 200}
	c, err := Open(t.Context(), filepath.Join(dir, "a.duckdb"), opts)
	check(err)
	defer c.Close()
	check(c.Exec(t.Context(), "create table t (n int)"))
	check(c.Exec(t.Context(), "begin; insert into t values (7); commit"))

	// The file and its log, as a kill would leave them.
	left := t.TempDir()
	check(os.CopyFS(left, os.DirFS(dir)))
	after, err := Open(t.Context(), filepath.Join(left, "a.duckdb"), opts)
	check(err)
	defer after.Close()
	if n, err := Value[int](t.Context(), after, "select n from t"); n != 7 {
		t.Errorf("got %d, %v", n, err)
	}
}
