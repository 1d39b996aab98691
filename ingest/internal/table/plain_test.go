package table

import (
	"slices"
	"strings"
	"testing"
)

func FuzzCutAtByte(f *testing.F) {
	for _, seed := range []string{"a|b|c|ddddd", "|||}~\x7f{}", "aaaaaaa|bbbbbbb|c|", "aaaaaaaa|é||", `aaaaaaaa|"||`, "aaaaaaaa|||\x00", "a|b|c|d|eeeeee"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cells, want := make([]string, 4), strings.Split(text, "|")
		cut, ascii := cutAtByte(text, "|", cells)
		simple := len(text) >= 8 && !strings.ContainsFunc(text, func(r rune) bool { return r > 127 || r == 0 || r == '"' })
		if cut != (simple && len(want) == 4) || simple && !ascii || cut && !slices.Equal(cells, want) {
			t.Errorf("cut %v, ascii %v: %q", cut, ascii, cells)
		}
	})
}
