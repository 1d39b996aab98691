package cluster

import (
	"strings"
	"testing"
)

func TestConstraint(t *testing.T) {
	// For each choice, the nodes among a, b, c, ab, bc that it accepts.
	for text, want := range map[string]string{
		"":          "a b c ab bc",
		"a&b":       "ab",
		"a,b":       "ab",
		"a|c":       "a c ab bc",
		"a|b&c":     "bc",
		"a|(b&c)":   "a ab bc",
		"[a|c]":     "a ab / c bc",
		"b&[a|c]":   "ab / bc",
		"[(a&b)|c]": "ab / c bc",
	} {
		c, err := ParseConstraint(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for choice := range c.Choices() {
			for node := range strings.FieldsSeq("a b c ab bc") {
				if c.Accepts(strings.Split(node, ""), choice) {
					got = append(got, node)
				}
			}
			got = append(got, "/")
		}
		if got := strings.Join(got, " "); got != want+" /" {
			t.Errorf("%s accepts %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"a&", "(a", "a)", "[a|b]&[c|d]", "[a|[b|c]]", "a b", "a*2"} {
		if _, err := ParseConstraint(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func FuzzIDs(f *testing.F) {
	f.Add("12,0-3,2")
	f.Fuzz(func(t *testing.T, text string) {
		if ids, err := ParseIDs(text, 256); err == nil {
			if again, err := ParseIDs(ids.String(), 256); err != nil || again.String() != ids.String() || len(again) != len(ids) {
				t.Errorf("%q is written %q, which reads as %v, %v", text, ids, again, err)
			}
		}
	})
}
