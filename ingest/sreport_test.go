package ingest_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"corehours/ingest/sreport"
)

func rollupFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "testdata", "accounting", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func rollupOf(text string) (r sreport.Rollup, err error) {
	err = sreport.Read("report.txt", strings.NewReader(text), time.UTC, &r)
	return r, err
}

func TestRollupIsTheSameInEveryLayout(t *testing.T) {
	parsable := rollupFile(t, "sreport-account-user-q3")
	want, err := rollupOf(parsable)
	if err != nil || len(want.Reports) != 1 || len(want.Reports[0].Accounts) != 6 || want.Reports[0].Span.Length() != 86400 {
		t.Fatalf("got %+v, %v", want, err)
	}
	if bio := want.Reports[0].Accounts[1]; bio.Name != "bio" || bio.Total != 609252 || bio.Users != 349980 {
		t.Errorf("bio is %+v", bio)
	}
	for name, text := range map[string]string{
		"fixed width, as a tree": rollupFile(t, "sreport-account-user-default"),
		"from Windows":           "\uFEFF" + strings.ReplaceAll(parsable, "\n", "\r\n"),
		"commas":                 strings.ReplaceAll(parsable, "|", ","),
		"under a prompt":         "$ sreport cluster AccountUtilizationByUser\n" + parsable + "\n",
	} {
		got, err := rollupOf(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for i := range got.Reports[0].Accounts {
			got.Reports[0].Accounts[i].Indent = 0
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEveryListingGivesTheSameReservations(t *testing.T) {
	for _, name := range []string{"sacctmgr-reservation", "sreport-reservation", "scontrol-show-reservation"} {
		got, err := rollupOf(rollupFile(t, name))
		if err != nil || len(got.Reservations) != 2 {
			t.Fatalf("%s: %+v, %v", name, got, err)
		}
		if r := got.Reservations[0]; r.Name != "class" || r.CPUs != 24 || r.Span.Length() != 4*3600 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestRollupRefusals(t *testing.T) {
	good, fixed := rollupFile(t, "sreport-account-user-q3"), rollupFile(t, "sreport-account-user-default")
	for want, text := range map[string]string{
		"lacks the title":      strings.Replace(good, "TRES Seconds", "Percentage of Total", 1),
		"no rows for cpu":      strings.ReplaceAll(good, "|cpu|", "|energy|"),
		"line 14: \"many\" is": strings.Replace(good, "609252", "many", 1),
		"no total of account":  strings.Replace(good, "lab|bio|||cpu|609252\n", "", 1),
		"has cut":              strings.Replace(fixed, "lab  bio                ", "lab biology-and-medicin+", 1),
		"the command failed":   "sreport: error: Problem talking to the database\n",
		"is neither `sreport":  rollupFile(t, "sacct-short-P-X"),
		"has two totals":       good + "lab|bio|||cpu|1\n",
	} {
		if _, err := rollupOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzRollup(f *testing.F) {
	for _, name := range []string{
		"sreport-account-user-october", "sreport-account-user-default", "sreport-reservation",
		"sacctmgr-reservation", "scontrol-show-reservation", "sacctmgr-assoc-tree",
	} {
		f.Add(rollupFile(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := rollupOf(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "report.txt: ") {
				t.Errorf("the refusal does not name the file: %v", err)
			}
			return
		}
		for _, report := range got.Reports {
			for _, a := range report.Accounts {
				if a.Name == "" || a.Total < 0 || a.Users < 0 || report.Unit <= 0 || report.Span.From <= 0 {
					t.Errorf("unsound: %+v in %+v", a, report.Span)
				}
			}
		}
		for _, r := range got.Reservations {
			if r.CPUs <= 0 || r.Span.From <= 0 {
				t.Errorf("unsound: %+v", r)
			}
		}
	})
}
