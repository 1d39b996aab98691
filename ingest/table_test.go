package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"corehours/ingest"
	"corehours/internal/event"
)

func TestEachRowIsAccountedFor(t *testing.T) {
	const named = header + "|JobName"
	for _, c := range []struct {
		name, text string
		runs       string  // each job's id and name
		rejects    []int64 // lines
		steps      int64
	}{
		{"a bad value", lines(header, "1"+rest, "7"+who+anHour+"|kp001|cpu=lots", "2"+rest), "1: 2:", []int64{3}, 0},
		{"a name on several lines", lines(named, "1"+rest+"|a", "", "b|c", "d", "2"+rest+"|e"), "1:a\n\nb|c\nd 2:e", nil, 0},
		{"a short row is no part of a name", lines(named, "1"+rest+"|a", "2|u1|smith", "3"+rest+"|c"), "1:a 3:c", []int64{3}, 0},
		{"nor is one with a bad id", lines(named, "1"+rest+"|a", "x"+rest, "3"+rest+"|c"), "1:a 3:c", []int64{3}, 0},
		{"nor an error", lines(named, "1"+rest+"|a", "sacct: error: slurmdbd: timeout", "3"+rest+"|c"), "1:a 3:c", []int64{3}, 0},
		{"an error above the header", lines("sacct: error: cluster b is down", header, "1"+rest), "1:", []int64{1}, 0},
		{"rows above the header", lines("1"+rest, header, "2"+rest), "2:", []int64{1}, 0},
		{"stray text", lines(header, "1"+rest, "Connection closed", "2"+rest), "1: 2:", []int64{3}, 0},
		{"a cut row does not swallow the next", lines("JobID|JobName"+header[5:], "1|a", "2|b"+rest), "2:b", []int64{2}, 0},
		{"a break in the first column", lines("JobName|"+header, "a|1"+rest, "b", "c", "d|2"+rest), "1:a 2:b\nc\nd", nil, 0},
		{"the right count by accident", lines("JobID|User|Partition|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES|JobName|Account",
			"1|u1|shared|"+anHour+where+"|a|jones", "b|smith"), "1:a|jones\nb", nil, 0},
		{"a name that poses as the rest of a row", lines("Account|JobName|JobID|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES",
			"smith|a", "jones|b|1|"+anHour+where, "smith|c|2|"+anHour+where), "2:c", []int64{2}, 0},
		{"an account that can be read in two ways", lines("JobID|JobName|Account|Comment|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES",
			"1|a|b|smith|c|"+anHour+where, "2|a|smith|c|"+anHour+where), "2:a", []int64{2}, 0},
		{"a row run into the last name", lines(named, "1"+rest+"|a2"+rest+"|b", "3"+rest+"|c"), "3:c", []int64{2}, 0},
		{"a cut row run into the next", lines("JobID|JobName"+header[5:], "1|a"+who+anHour[:40]+"2|b"+rest, "3|c"+rest), "3:c", []int64{2}, 0},
		{"quotes are Slurm's text", lines(named, "1"+rest+`|"a`, "2"+rest+`|b"`, "3"+rest+`|"c"`), `1:"a 2:b" 3:"c"`, nil, 0},
		{"an open quote swallows no row", strings.ReplaceAll(lines(named, "1"+rest+`|"a`, "2"+rest+`|b`, "3"+rest+`|c"`), "|", "\t"),
			`1:"a 2:b 3:c"`, nil, 0},
		{"bytes that are no text", lines(named, "1"+rest+"|caf\xe9\x00"), "1:caf\uFFFD", nil, 0},
		{"a name like a header", lines(named, "1"+rest+"|a", "start end", "2"+rest+"|b"), "1:a\nstart end 2:b", nil, 0},
		{"appended exports", lines(named, "1"+rest+"|a", "\uFEFF"+strings.ReplaceAll(header, "|", ";"), strings.ReplaceAll("2"+rest, "|", ";"),
			"JobName|"+header+"|", "c|3"+rest+"|"), "1:a 2: 3:c", nil, 0},
		{"appended, with columns swapped", lines(named, "1"+rest+"|a", "JobName|"+header, "7|2"+rest), "1:a 2:7", nil, 0},
		{"a step that a spreadsheet made a number", lines(header, "1"+rest, "1||smith||"+anHour+where), "1:", nil, 1},
		{"a rounded id is no step", lines(header, "1"+rest, "1.23457E+06"+rest), "1:", []int64{3}, 0},
		{"orphan steps", lines(header, "9.batch"+rest, "1"+rest, "1.0"+rest), "1:", nil, 2},
		{"a row of totals", lines(header, "1"+rest, "Total||||||||3600||"), "1:", []int64{3}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := read(t, c.text)
			var runs []string
			for _, run := range got.runs {
				if runs = append(runs, run.JobID+":"+run.Name); run.Account != "smith" || run.RunSeconds() != 3600 {
					t.Errorf("misread: %+v", run)
				}
			}
			var rejects []int64
			for _, reject := range got.rejects {
				rejects = append(rejects, reject.Line)
			}
			if strings.Join(runs, " ") != c.runs || !slices.Equal(rejects, c.rejects) || got.Steps != c.steps {
				t.Errorf("runs %q, %d steps, rejects %+v", runs, got.Steps, got.rejects)
			}
		})
	}
}

func TestARejectNamesItsRun(t *testing.T) {
	for _, row := range []string{"kp|7" + who + anHour + "|kp001|cpu=lots\n", "kp|7" + who + anHour + "|kp0"} {
		got := read(t, lines("Cluster|"+header)+row).rejects[0]
		if got.Source != "jobs.txt" || got.Cluster != "kp" || got.JobID != "7" || got.Submit != utc(t, "2026-02-02 08:00:00") {
			t.Errorf("%+v", got)
		}
	}
}

var cells = map[string]string{
	"JobID": "20_1", "JobIDRaw": "2345", "Cluster": "kp", "User": "u12", "Account": "smith-kp", "Partition": "shared-guest", "QOS": "normal",
	"State": "CANCELLED by 7", "Submit": "2026-02-02T07:00:10", "Start": "2026-02-02T08:00:10", "End": "2026-02-02T09:00:10",
	"ElapsedRaw": "3000", "Suspended": "00:10:00", "Timelimit": "1-00:00:00", "NodeList": "kp[001-011,020]",
	"AllocTRES": "billing=24,cpu=24,gres/gpu=12,mem=96G,node=12", "JobName": "plain",
}

// shuffled returns the headings of cells in some order, and one row under them.
func shuffled(random *rand.Rand) (headings, row []string) {
	for heading := range cells {
		headings = append(headings, heading)
	}
	slices.Sort(headings)
	random.Shuffle(len(headings), func(i, j int) { headings[i], headings[j] = headings[j], headings[i] })
	for _, heading := range headings {
		row = append(row, cells[heading])
	}
	return headings, row
}

func TestAnyNameInAnyColumnUnderAnyDelimiter(t *testing.T) {
	delimiters := []string{"|", ";", "\t", "\x1f", "^|^", "|#", "~~", "XYZ", "§", "@"}
	setAside := 0
	const trials = 300
	for seed := range uint64(trials) {
		random := rand.New(rand.NewPCG(seed, 0))
		headings, row := shuffled(random)
		delimiter := delimiters[random.IntN(len(delimiters))]
		head, plain := strings.Join(headings, delimiter), strings.Join(row, delimiter)
		want := read(t, lines(head, plain)).runs[0]
		parts := []string{delimiter, delimiter, "\n", "run", "x y", "é", ",", "'", "=", "a-b"}
		name := "n"
		for range random.IntN(6) {
			name += parts[random.IntN(len(parts))]
		}
		name += "z"
		got := read(t, lines(head, plain, strings.Replace(plain, "plain", name, 1), plain))
		if len(got.runs) != 3 || len(got.rejects) > 0 {
			setAside++
			if !strings.Contains(name, "\n") || !strings.Contains(name, delimiter) {
				t.Errorf("seed %d: %q under %q: %+v", seed, name, head, got.rejects)
			}
		}
		for _, run := range got.runs {
			if run.Name = want.Name; run != want || len(got.runs) < 3 && len(got.rejects) == 0 {
				t.Fatalf("seed %d: name %q under %q\ngot  %+v\nwant %+v", seed, name, head, run, want)
			}
		}
	}
	// Only a name with both a line break and the delimiter can make a row ambiguous, and only in a few column orders.
	if setAside > trials/50 {
		t.Errorf("%d of %d names were set aside", setAside, trials)
	}
}

func TestACutFileNeverGivesAnotherCharge(t *testing.T) {
	for seed := range uint64(17) {
		headings, row := shuffled(rand.New(rand.NewPCG(seed, 1)))
		// Each column takes its turn at the end.
		at, end := slices.Index(headings, slices.Sorted(slices.Values(headings))[seed]), len(headings)-1
		headings[at], headings[end], row[at], row[end] = headings[end], headings[at], row[end], row[at]
		last := strings.Join(row, "|")
		whole := lines(strings.Join(headings, "|"), last)
		want := read(t, whole).runs[0]
		for size := 1; size <= len(last); size++ {
			if size < len(last)-len(row[end])-2 && size%17 != int(seed) {
				continue
			}
			got := read(t, whole+last[:size])
			if len(got.runs)+len(got.rejects) != 2 && !got.warns("cut short") {
				t.Fatalf("%q vanished from under %q", last[:size], headings)
			}
			for _, run := range got.runs {
				if run.Name = want.Name; run != want {
					t.Fatalf("%q under %q\ngot  %+v\nwant %+v", last[:size], headings, run, want)
				}
			}
		}
	}
}

func TestHeaderlessTables(t *testing.T) {
	want := read(t, lines(header, "1"+rest, "2"+rest)).runs
	opts := ingest.Options{Columns: strings.Split(strings.ToLower(strings.Replace(header, "NodeList", "NodeList%40", 1)), "|")}
	for _, delimiter := range []string{"|", ",", "\t", "^|^", "\x1f", " "} {
		for _, end := range []string{"", "|"} {
			sameRuns(t, readWith(t, strings.ReplaceAll(lines("1"+rest+end, "2"+rest+end), "|", delimiter), opts), want)
		}
	}
	sameRuns(t, readWith(t, lines("1"+rest, header, "2"+rest), opts), want)
	if _, err := tryRead(lines("1|extra"+rest), opts); err == nil || !strings.Contains(err.Error(), "--columns") {
		t.Errorf("the wrong columns: %v", err)
	}
}

func fixedWidth(tresWidth int, rows ...string) string {
	widths := []int{12, 9, 10, 10, 10, 10, 19, 19, 19, 10, 15, tresWidth}
	var text strings.Builder
	for n, row := range append([]string{"JobID|JobName" + header[5:], ""}, rows...) {
		for i, width := range widths {
			cell := strings.Repeat("-", width)
			if n != 1 {
				cell = strings.Split(row, "|")[i]
			}
			if len(cell) > width {
				cell = cell[:width-1] + "+"
			}
			text.WriteString(strings.Repeat(" ", width-len(cell)) + cell + " ")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestFixedWidth(t *testing.T) {
	rows := []string{"1|ééééééé" + rest, "1.batch|batch" + rest, "2|a\nb" + strings.Replace(rest, "COMPLETED", "OUT_OF_MEMORY", 1), "3|a b" + rest}
	got := read(t, fixedWidth(40, rows...)+fixedWidth(30, "4|"+rest))
	summary := ""
	for _, run := range got.runs {
		summary += fmt.Sprintf("%s %q %s %d;", run.JobID, run.Name, run.State, run.Allocated.MemMiB)
	}
	want := `1 "éééé+" COMPLETED 98304;2 "a\nb" OUT_OF_MEMORY 98304;3 "a b" COMPLETED 98304;4 "" ` + string(event.Completed) + ` 98304;`
	if summary != want || got.Steps != 1 || got.rejects != nil {
		t.Errorf("got %s %+v", summary, got.rejects)
	}
	for text, column := range map[string]string{
		fixedWidth(10, rows...): "AllocTRES", fixedWidth(40, "1|a"+strings.Replace(rest, "smith", "smith-and-co", 1)): "Account",
	} {
		if _, err := tryRead(text, ingest.Options{}); err == nil || !strings.Contains(err.Error(), "cut "+column+" short") {
			t.Errorf("with %s cut: %v", column, err)
		}
	}
}
