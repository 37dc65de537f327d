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
	MaxWide    = 64      // Unicode classes, and ranges that end beyond ASCII
)

// pattern is a regular expression that matches whole values.
type pattern struct {
	compiled              func() *regexp.Regexp // nil in a rule without a pattern
	choices, length, wide int
}

// widePart matches what may take the parser a millisecond, so it is counted before a pattern is parsed.
var widePart = regexp.MustCompile(`\\[pP]|-(?:\\x\{|[^[:ascii:]])`)

func countWide(text string) int { return len(widePart.FindAllStringIndex(text, -1)) }

// SetUp is about what parsing and compiling the patterns of a request may cost, counting a look at a node as 1.
func SetUp(rules []Rule, affinities []Affinity) (effort int) {
	const wideEffort = 40_000
	inner, _ := flatten(affinities)
	for _, rule := range append(inner, rules...) {
		effort += rule.length + wideEffort*rule.wide
	}
	return effort
}

func newPattern(text string) (pattern, error) {
	// The pattern must stand alone before it is anchored, or "a)|(b" would escape the anchors.
	anchored := `^(?:` + text + `)$`
	tree, err := syntax.Parse(text, syntax.Perl)
	if err == nil {
		_, err = syntax.Parse(anchored, syntax.Perl)
	}
	p := pattern{wide: countWide(text)}
	if err != nil {
		return p, err
	}
	// What parses compiles. Most stored rules are never tested again, so that is left until one is.
	p.compiled = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(anchored) })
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
	choices, length, wide := 0, 0, 0
	for _, rule := range rules {
		choices, length, wide = choices+rule.choices, length+rule.length, wide+rule.wide
	}
	switch {
	case choices > MaxChoices:
		return invalid("the patterns have %d choices (*, +, ? and {m,n}, with repeats written out); the limit is %d", choices, MaxChoices)
	case length > MaxLength:
		return invalid("the patterns are %d characters long with repeats written out; the limit is %d", length, MaxLength)
	}
	return checkWide(wide)
}

func checkWide(wide int) error {
	if wide > MaxWide {
		return invalid(`the patterns have more than %d Unicode classes (\p) and ranges beyond ASCII`, MaxWide)
	}
	return nil
}
