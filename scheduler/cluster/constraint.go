package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrFeatureCounts marks a constraint such as [a*2&b*4], which is valid for Slurm but is not modelled.
var ErrFeatureCounts = errors.New("counts of nodes for each feature are not modelled")

// maxConstraint bounds the text, and with it the depth of parentheses.
const maxConstraint = 4096

// Constraint is a --constraint expression. Its zero value accepts every node.
type Constraint struct {
	text    string
	terms   []term
	choices int
}

// term is a feature or a group, with the operator that joins it to everything on its left.
type term struct {
	or       bool
	feature  string
	group    []term
	matching bool // the group is in brackets: all of a job's nodes satisfy the same one of its members
}

// ParseConstraint reads features joined by & (or a comma) and |, with parentheses and one matching-or such as [s0|s1].
// As in Slurm, operators apply from left to right.
func ParseConstraint(text string) (Constraint, error) {
	switch {
	case text == "":
		return Constraint{}, nil
	case len(text) > maxConstraint:
		return Constraint{}, fmt.Errorf("a constraint may have at most %d characters", maxConstraint)
	case strings.Contains(text, "*"):
		return Constraint{}, ErrFeatureCounts
	}
	p := constraintParser{rest: text}
	terms, ok := p.terms()
	if !ok || p.rest != "" {
		return Constraint{}, fmt.Errorf("%.60q is not a constraint such as a&b, a|b or [a|b]", text)
	}
	return Constraint{text, terms, p.choices}, nil
}

type constraintParser struct {
	rest    string
	choices int
}

func (p *constraintParser) take(symbol string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, symbol)
	return found
}

func (p *constraintParser) terms() (terms []term, ok bool) {
	for or := false; ; {
		t, ok := p.term()
		t.or = or
		terms = append(terms, t)
		or = p.take("|")
		if !ok || !or && !p.take("&") && !p.take(",") {
			return terms, ok
		}
	}
}

func (p *constraintParser) term() (t term, ok bool) {
	switch {
	case p.take("("):
		t.group, ok = p.terms()
		return t, ok && p.take(")")
	case p.take("["):
		t.group, ok = p.terms()
		t.matching = slices.ContainsFunc(t.group, func(t term) bool { return t.or })
		if t.matching {
			ok, p.choices = ok && p.choices == 0, len(t.group)
		}
		return t, ok && p.take("]")
	}
	end := strings.IndexAny(p.rest+"&", "&,|()[] ")
	t.feature, p.rest = p.rest[:end], p.rest[end:]
	return t, end > 0
}

func (c Constraint) String() string { return c.text }

// Choices counts the members of the matching-or, and is 1 if there is none.
func (c Constraint) Choices() int { return max(1, c.choices) }

// Accepts reports whether a node with these features will do when the matching-or takes the given member.
func (c Constraint) Accepts(features []string, choice int) bool {
	return accepts(c.terms, features, choice)
}

func accepts(terms []term, features []string, choice int) bool {
	result := true
	for _, t := range terms {
		var has bool
		switch {
		case t.matching:
			member := t.group[choice]
			member.or = false
			has = accepts([]term{member}, features, choice)
		case t.group != nil:
			has = accepts(t.group, features, choice)
		default:
			has = slices.Contains(features, t.feature)
		}
		if t.or {
			result = result || has
		} else {
			result = result && has
		}
	}
	return result
}

// Features lists the features that the expression names.
func (c Constraint) Features() []string {
	return strings.FieldsFunc(c.text, func(r rune) bool { return strings.ContainsRune("&,|()[]", r) })
}
