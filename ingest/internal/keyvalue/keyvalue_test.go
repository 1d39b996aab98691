package keyvalue

import (
	"strings"
	"testing"
)

const twoLayouts = "$ scontrol show nodes\r\nNodeName=a CPUTot=4\r\n   OS=Linux 5.10 #1 SMP \r\n   Gres=(null)\r\n" +
	"   Reason=disk load=9 CPUTot=1\r\n\r\nNodeName=b OS=Linux 6.1 CfgTRES=cpu=8,mem=1G CPUTot=8"

func TestRecordsInBothLayouts(t *testing.T) {
	var got []string
	for r, err := range Records(strings.NewReader(twoLayouts), "NodeName") {
		if err != nil {
			t.Fatal(err)
		}
		for _, key := range []string{"NodeName", "CPUTot", "OS", "Gres", "Reason", "CfgTRES"} {
			got = append(got, r.Get(key))
		}
	}
	if got, want := strings.Join(got, "|"), "a|4|Linux 5.10 #1 SMP||disk load=9||b|8|Linux 6.1|||cpu=8,mem=1G"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOverlongRecordIsRefused(t *testing.T) {
	var last error
	for _, last = range Records(strings.NewReader("NodeName="+strings.Repeat("a", MaxRecord)), "NodeName") {
	}
	if last == nil || !strings.Contains(last.Error(), "limit") {
		t.Errorf("got %v", last)
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(twoLayouts)
	f.Fuzz(func(t *testing.T, text string) {
		for r, err := range Records(strings.NewReader(text), "NodeName") {
			if err == nil && r[0].Key != "NodeName" {
				t.Errorf("a record starts with %q", r[0].Key)
			}
		}
	})
}
