package reports_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"corehours/reports"
)

func TestWhatIfWorkbook(t *testing.T) {
	figures := func(recorded, unchanged, changed float64) reports.WhatIfFigures {
		return reports.WhatIfFigures{Recorded: &recorded, Unchanged: unchanged, Changed: changed}
	}
	var file bytes.Buffer
	err := reports.WhatIf{
		Cluster: "kp", Quarters: "2026Q1", Changes: []string{"the policy were fcfs"}, Trust: []string{"Not far."},
		Overall: []reports.WhatIfMeasure{{Name: "Mean wait", Unit: reports.WhatIfSeconds, WhatIfFigures: figures(60, 120, 600)}},
		Groups: []reports.WhatIfGroup{
			{Group: "calm", Jobs: 1, MeanWait: figures(0, 0, 60), Preemptions: figures(0, 0, 0)},
			{Group: "=moved", Jobs: 2, MeanWait: figures(540, 600, 120), Preemptions: figures(1, 2, 5)},
		},
		Pools: []reports.WhatIfPool{{Group: "calm", Pool: "owner", Unit: "core-hours", Charge: figures(9, 10, 25), Balance: figures(11, 10, -5)}},
	}.WriteWorkbook(&file)
	if err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(bytes.NewReader(file.Bytes()), excelize.Options{RawCellValue: true})
	if err != nil {
		t.Fatal(err)
	}
	for sheet, want := range map[string]string{
		"Summary": "Mean wait (minutes)|1|2|10|8\n",
		"Waits":   "=moved|2|9|10|2|-8|1|2|5|3\ncalm|1|0|0|1|1|0|0|0|0\n",
		"Bills":   "calm (owner)|owner|core-hours|9|10|25|15|11|10|-5|-15\n",
	} {
		rows, err := book.GetRows(sheet)
		text := ""
		for _, row := range rows {
			text += strings.Join(row, "|") + "\n"
		}
		if err != nil || !strings.Contains(text, want) {
			t.Errorf("%s (%v) lacks %q:\n%s", sheet, err, want, text)
		}
	}
	for cell, want := range map[string]string{"G4": "15", "K4": "-15"} {
		if got, err := book.CalcCellValue("Bills", cell, excelize.Options{RawCellValue: true}); err != nil || got != want {
			t.Errorf("the formula in %s gives %s (%v), want %s", cell, got, err, want)
		}
	}
	parts, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	for part, values := range map[string]string{"xl/charts/chart1.xml": "$E$4:$E$5", "xl/charts/chart2.xml": "$F$4:$F$4"} {
		if chart, err := fs.ReadFile(parts, part); err != nil || !bytes.Contains(chart, []byte(values)) {
			t.Errorf("%s (%v) does not chart %s", part, err, values)
		}
	}
}
