package constraint

import (
	"slices"

	"github.com/berth/berth/internal/domain/problem"
)

// Scope is the reach over which tagged tasks are counted.
type Scope string

// The scopes. Nodes without a rack or zone count as being in the same one.
const (
	InNode Scope = "node"
	InRack Scope = "rack"
	InZone Scope = "zone"
)

// Limits on one list of affinities.
const (
	MaxAffinities    = 64
	MaxAffinityDepth = 8
)

// Affinity ties a task to, or keeps it from, other work. It is a count of tagged tasks, a
// constraint on the node, or all or any of further affinities.
type Affinity struct {
	// Between Min and Max tasks with Tag must be in the scope before the new task is added.
	Tag   string `json:"tag,omitempty"`
	Scope Scope  `json:"scope,omitempty"` // InNode unless given
	Min   int    `json:"min,omitzero"`
	Max   *int   `json:"max,omitzero"`
	// Except leaves tasks out of the count. Every task with this tag also carries Tag.
	Except string `json:"except,omitempty"`

	Constraint *Rule      `json:"constraint,omitzero"`
	All        []Affinity `json:"all,omitempty"`
	Any        []Affinity `json:"any,omitempty"`
}

// CheckAffinities refuses a malformed list. A fault's field starts with an index.
func CheckAffinities(affinities []Affinity) error {
	var faults problem.Faults
	seen := 0
	var check func(field string, list []Affinity, depth int)
	check = func(field string, list []Affinity, depth int) {
		for i, a := range list {
			at := problem.Item(field, i)
			if seen++; seen > MaxAffinities || depth > MaxAffinityDepth {
				faults.Add(at, "too_many", "is past the limit of %d affinities, %d deep", MaxAffinities, MaxAffinityDepth)
				return
			}
			faults.Include(at, a.check())
			check(at+".all", a.All, depth+1)
			check(at+".any", a.Any, depth+1)
		}
	}
	check("", affinities, 1)
	if len(faults) == 0 {
		rules, _ := flatten(affinities)
		faults.Include("", checkPatterns(rules))
	}
	return faults.Err()
}

// flatten lists the constraints among affinities, and counts the tags.
func flatten(affinities []Affinity) (rules []Rule, tags int) {
	for _, a := range affinities {
		inner, n := flatten(slices.Concat(a.All, a.Any))
		if rules, tags = append(rules, inner...), tags+n; a.Constraint != nil {
			rules = append(rules, *a.Constraint)
		} else if a.Tag != "" {
			tags++
		}
	}
	return rules, tags
}

// Effort is about what testing affinities on one node may cost, as for a Filter.
func Effort(affinities []Affinity) int {
	rules, tags := flatten(affinities)
	return tags + Loosest(rules, nil, true).Effort()
}

func (a *Affinity) check() error {
	var faults problem.Faults
	counts := a.Tag != "" || a.Scope != "" || a.Min != 0 || a.Max != nil || a.Except != ""
	forms := slices.DeleteFunc([]bool{counts, a.Constraint != nil, len(a.All) > 0, len(a.Any) > 0}, func(given bool) bool { return !given })
	switch {
	case len(forms) != 1:
		faults.Add("", "invalid", "needs exactly one of tag, constraint, all and any")
	case a.Constraint != nil && a.Constraint.Counts():
		faults.Add("constraint", "invalid", "must be IS, CLUSTER, LIKE or UNLIKE")
	case !counts:
	case a.Tag == "":
		faults.Add("tag", "required", "is required")
	case a.Scope != "" && a.Scope != InNode && a.Scope != InRack && a.Scope != InZone:
		faults.Add("scope", "invalid", "must be node, rack or zone")
	case a.Min < 0 || a.Max != nil && *a.Max < a.Min:
		faults.Add("min", "invalid", "must be from 0 to max")
	case a.Min == 0 && a.Max == nil:
		faults.Add("", "invalid", "needs a min above 0 (affinity) or a max (0 for anti-affinity)")
	}
	return faults.Err()
}

// Watch is a change in the count of a tag that could let work be placed.
type Watch struct {
	Tag  string
	Rise bool
}

// Watches lists the changes that could make affinities hold.
func Watches(affinities []Affinity) (watches []Watch) {
	for _, a := range affinities {
		if a.Min > 0 {
			watches = append(watches, Watch{a.Tag, true})
		}
		if a.Max != nil {
			watches = append(watches, Watch{a.Tag, false})
		}
		watches = slices.Concat(watches, Watches(a.All), Watches(a.Any))
	}
	return watches
}

// Tags counts the live tasks that carry each tag, in every scope.
type Tags map[tagged]int

type tagged struct {
	tag   string
	scope Scope
	value string
}

func tagAt(tag string, scope Scope, node string, l *Location) tagged {
	switch scope {
	case InRack:
		return tagged{tag, scope, l.Rack}
	case InZone:
		return tagged{tag, scope, l.Zone}
	default:
		return tagged{tag, InNode, node}
	}
}

// Add counts n more tasks with these tags on a node. n may be negative.
func (t Tags) Add(tags []string, node string, l *Location, n int) {
	for _, tag := range tags {
		for _, scope := range [...]Scope{InNode, InRack, InZone} {
			shift(t, tagAt(tag, scope, node, l), n)
		}
	}
}

// Allow reports whether every affinity holds on a node.
func (t Tags) Allow(affinities []Affinity, node string, l *Location) bool {
	for i := range affinities {
		if !t.allow(&affinities[i], node, l) {
			return false
		}
	}
	return true
}

func (t Tags) allow(a *Affinity, node string, l *Location) bool {
	switch {
	case a.Tag != "":
		count := t[tagAt(a.Tag, a.Scope, node, l)]
		if a.Except != "" {
			count = max(count-t[tagAt(a.Except, a.Scope, node, l)], 0)
		}
		return count >= a.Min && (a.Max == nil || count <= *a.Max)
	case a.Constraint != nil:
		return (&Test{Rule: *a.Constraint}).Passes(l)
	case len(a.Any) > 0:
		return slices.ContainsFunc(a.Any, func(part Affinity) bool { return t.allow(&part, node, l) })
	}
	return t.Allow(a.All, node, l)
}
