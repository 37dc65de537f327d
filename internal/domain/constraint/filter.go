package constraint

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/berth/berth/internal/domain/resource"
)

// Test is a rule bound to the peers of one placement.
type Test struct {
	Rule
	peers   map[string]int
	ceiling int // the most peers that a value may have and pass
	// matched is what the pattern made of the first few values. Most attributes have no more.
	matched []match
}

type match struct {
	value   string
	matches bool
}

// Filter is the tests that must all pass.
type Filter []Test

// Filters binds rules to peers, strictest first; a caller goes on to the next when nothing fits.
// SPREAD loosens step by step until it passes anything. GROUP_BY's balance loosens likewise, but only
// for a caller that sees the whole fleet: it alone knows that the emptier values have no room, and so
// keeps a full or dead zone from stalling the others. Caps, and GROUP_BY's least number of values, never loosen.
func Filters(rules []Rule, peers *Peers, wholeFleet bool) []Filter {
	if len(rules) == 0 {
		return []Filter{nil}
	}
	steps := make([][]int, len(rules))
	n := 1
	for i, rule := range rules {
		steps[i] = rule.ceilings(peers.tally(rule.Field()), wholeFleet)
		n += len(steps[i]) - 1
	}
	filter := make(Filter, len(rules))
	for i, rule := range rules {
		filter[i] = Test{Rule: rule, peers: peers.tally(rule.Field()).byValue, ceiling: steps[i][0]}
	}
	// The last rule gives way first.
	filters := append(make([]Filter, 0, n), filter)
	for i := range slices.Backward(rules) {
		for _, ceiling := range steps[i][1:] {
			filter = slices.Clone(filter)
			filter[i].ceiling = ceiling
			filters = append(filters, filter)
		}
	}
	return filters
}

// anything is the ceiling of a SPREAD that has given way entirely.
const anything = math.MaxInt

// ceilings lists the most peers that a passing value may have, strictest first.
func (r Rule) ceilings(t tally, wholeFleet bool) []int {
	switch {
	case r.op == spread:
		return slices.Concat([]int{0}, slices.Sorted(maps.Keys(t.levels)), []int{anything})
	case r.op != groupBy:
		return []int{r.count - 1}
	case len(t.byValue) < max(r.count, 1):
		return []int{0}
	case wholeFleet:
		return slices.Sorted(maps.Keys(t.levels))
	}
	return slices.Sorted(maps.Keys(t.levels))[:1]
}

// Loosest returns the last of the filters: what it fails, nothing passes.
func Loosest(rules []Rule, peers *Peers, wholeFleet bool) Filter {
	filters := Filters(rules, peers, wholeFleet)
	return filters[len(filters)-1]
}

// Passes reports whether a location meets the rule.
func (t *Test) Passes(l *Location) bool {
	present := false
	for attribute := range l.values(t.Field()) {
		present = true
		if t.Counts() {
			if t.peers[attribute.Value] > t.ceiling {
				return false
			}
		} else if t.matches(attribute) {
			return t.op != unlike
		}
	}
	return t.op == unlike || t.Counts() && (present || t.ceiling == anything)
}

func (t *Test) matches(attribute Attribute) bool {
	if t.compiled != nil {
		for _, known := range t.matched {
			if known.value == attribute.Value {
				return known.matches
			}
		}
		matches := t.compiled().MatchString(attribute.Value)
		if len(t.matched) < fewValues {
			t.matched = append(t.matched, match{attribute.Value, matches})
		}
		return matches
	}
	return attribute.Value == t.row[2] || attribute.Kind == resource.KindScalar && attribute.Value == t.scalar
}

// Failing returns the first test that a location fails, or nil.
func (f Filter) Failing(l *Location) *Test {
	if i := f.FirstFailing(l); i >= 0 {
		return &f[i]
	}
	return nil
}

// FirstFailing is Failing as an index, or -1.
func (f Filter) FirstFailing(l *Location) int {
	for i := range f {
		if !f[i].Passes(l) {
			return i
		}
	}
	return -1
}

// Effort is about what testing one location may cost, counting a plain look at a node as 1.
func (f Filter) Effort() int {
	choices := 0
	for i := range f {
		choices += 1 + f[i].choices
	}
	return 1 + choices/4
}

// NoLooser reports whether f passes nothing that earlier failed, given that peers have only been
// added since. Both come from the same rules.
func (f Filter) NoLooser(earlier Filter) bool {
	return slices.EqualFunc(f, earlier, func(a, b Test) bool { return a.ceiling <= b.ceiling })
}

// Lasting returns f without the tests that loosen every few tasks: those that balance over groups of nodes.
// It reports false unless f has tests of both kinds.
func (f Filter) Lasting() (Filter, bool) {
	balances := func(t Test) bool { return (t.op == groupBy || t.op == spread) && t.Field() != Hostname }
	if len(f) < 2 || !slices.ContainsFunc(f, balances) {
		return nil, false
	}
	lasting := slices.DeleteFunc(slices.Clone(f), balances)
	return lasting, len(lasting) > 0
}

// Hostname returns the one hostname that the filter allows, if it names one.
func (f Filter) Hostname() (string, bool) {
	for _, t := range f {
		if t.Field() == Hostname && (t.op == is || t.op == cluster) {
			return t.row[2], true
		}
	}
	return "", false
}

// fewValues bounds the counts that Snapshot copies: enough for zones, too few for hosts.
const fewValues = 16

// Snapshot returns the tests whose outcome can be fixed cheaply, cut loose from the peers, and a key
// that is equal for equal snapshots. Whatever passes f passes its snapshot.
func (f Filter) Snapshot() (snapshot Filter, key string) {
	var text []byte
	for _, t := range f {
		switch {
		case !t.Counts():
			text = t.AppendKey(text)
			t.peers = nil
		case t.ceiling != anything && t.Field() != Hostname && len(t.peers) <= fewValues:
			closed := map[string]int{}
			for value, count := range t.peers {
				if count > t.ceiling {
					closed[value] = 1
				}
			}
			text = fmt.Appendf(text, "%q%q", t.Field(), slices.Sorted(maps.Keys(closed)))
			t.peers, t.ceiling = closed, 0
		default:
			continue
		}
		snapshot = append(snapshot, t)
	}
	return snapshot, string(text)
}
