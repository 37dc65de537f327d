package constraint

import (
	"regexp"
	"regexp/syntax"
	"sync"
)

// Limits on the patterns of one list of rules, with each counted repeat such as {10} written out.
// A pattern is tested on every node, in a time that grows with its choices.
const (
	MaxChoices = 256     // uses of *, +, ? and {m,n}
	MaxLength  = 1 << 17 // characters and classes
)

// pattern is a regular expression that matches whole values.
type pattern struct {
	compiled        func() *regexp.Regexp // nil in a rule without a pattern
	choices, length int
}

func newPattern(text string) (pattern, error) {
	// The pattern must stand alone before it is anchored, or "a)|(b" would escape the anchors.
	anchored := `^(?:` + text + `)$`
	tree, err := syntax.Parse(text, syntax.Perl)
	if err == nil {
		_, err = syntax.Parse(anchored, syntax.Perl)
	}
	if err != nil {
		return pattern{}, err
	}
	// What parses compiles. Most stored rules are never tested again, so that is left until one is.
	p := pattern{compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(anchored) })}
	p.measure(tree, 1)
	return p, nil
}

func (p *pattern) measure(tree *syntax.Regexp, times int) {
	switch tree.Op {
	case syntax.OpLiteral:
		p.length += times * len(tree.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		p.length += times
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		p.choices += times
	case syntax.OpAlternate:
		p.choices += times - 1
	case syntax.OpRepeat:
		if tree.Min != tree.Max {
			p.choices += times
		}
		times *= max(tree.Min, tree.Max, 1)
	}
	for _, part := range tree.Sub {
		p.measure(part, times)
	}
}

// checkPatterns is not applied to stored rules, so that whatever was once accepted loads.
func checkPatterns(rules []Rule) error {
	choices, length := 0, 0
	for _, rule := range rules {
		choices, length = choices+rule.choices, length+rule.length
	}
	switch {
	case choices > MaxChoices:
		return invalid("the patterns have %d choices (*, +, ? and {m,n}, with repeats written out); the limit is %d", choices, MaxChoices)
	case length > MaxLength:
		return invalid("the patterns are %d characters long with repeats written out; the limit is %d", length, MaxLength)
	}
	return nil
}
