package constraint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// Limits on one list of rules.
const (
	MaxRules    = 32
	MaxArgument = 4096
)

type operator string

const (
	is      operator = "IS"
	cluster operator = "CLUSTER"
	like    operator = "LIKE"
	unlike  operator = "UNLIKE"
	unique  operator = "UNIQUE"
	maxPer  operator = "MAX_PER"
	groupBy operator = "GROUP_BY"
	spread  operator = "SPREAD" // a preference: it orders the values, and rules out none
)

// Rule is one checked row of field, operator and argument.
type Rule struct {
	row    []string // canonical; the stored form
	op     operator
	scalar string // IS and CLUSTER: the argument as a scalar attribute would read, if it is a number
	pattern
	count int // MAX_PER: the cap. GROUP_BY: the least number of values
}

// NewRule checks a row.
func NewRule(row []string) (Rule, error) {
	if len(row) < 2 || len(row) > 3 {
		return Rule{}, invalid("a constraint is a field, an operator and at most one argument, not %d items", len(row))
	}
	rule := Rule{row: slices.Clone(row), op: operator(strings.ToUpper(row[1]))}
	rule.row[1] = string(rule.op)
	if field := row[0]; field == "hostname" {
		rule.row[0] = Hostname
	} else if field == "" || problem.CheckText(field) != nil ||
		field[0] == '@' && field != Hostname && field != Rack && field != Zone && field != Region {
		return Rule{}, invalid("%.64q is not a field; use @hostname, @rack, @zone, @region or an attribute's name", field)
	}
	err := rule.readArgument(row[2:])
	return rule, err
}

func (r *Rule) readArgument(arguments []string) (err error) {
	switch r.op {
	case unique, spread:
		if len(arguments) > 0 {
			return invalid("%s takes no argument; MAX_PER takes a count", r.op)
		}
		r.count = 1
		return nil
	case is, cluster, like, unlike, maxPer, groupBy:
	default:
		return invalid("%.32q is not an operator; use IS, CLUSTER, LIKE, UNLIKE, UNIQUE, MAX_PER, GROUP_BY or SPREAD", r.op)
	}
	if len(arguments) == 0 {
		if r.op == groupBy {
			return nil
		}
		return invalid("%s needs an argument", r.op)
	}
	switch argument := arguments[0]; {
	case len(argument) > MaxArgument:
		return invalid("the argument is %d bytes long; the limit is %d", len(argument), MaxArgument)
	case r.op == like || r.op == unlike:
		if r.pattern, err = newPattern(argument); err != nil {
			return invalid("%s needs an RE2 pattern: %.200v", r.op, err)
		}
	case r.Counts():
		if r.count, err = strconv.Atoi(argument); err != nil || r.count < 1 {
			return invalid("%s needs a whole number of 1 or more, not %.32q", r.op, argument)
		}
	default:
		if amount, err := resource.Round(argument); err == nil {
			r.scalar = amount.Fixed()
		}
	}
	return nil
}

// Field is the attribute or built-in field that the rule reads.
func (r Rule) Field() string { return r.row[0] }

// Counts reports whether the rule depends on where the peers are.
func (r Rule) Counts() bool {
	return r.op == unique || r.op == maxPer || r.op == groupBy || r.op == spread
}

// Values lists the only values that pass the rule, or nil if it does not name them.
func (r Rule) Values() []string {
	switch {
	case r.op != is && r.op != cluster:
		return nil
	case r.scalar != "":
		return []string{r.row[2], r.scalar}
	}
	return []string{r.row[2]}
}

// Row returns the canonical row, which the caller must not change.
func (r Rule) Row() []string { return r.row }

// AppendKey appends a spelling that no other rule or run of rules has. String is not one: a field may hold spaces.
func (r Rule) AppendKey(key []byte) []byte { return fmt.Appendf(key, "%q", r.row) }

func (r Rule) String() string { return strings.Join(r.row, " ") }

// MarshalJSON writes the row.
func (r Rule) MarshalJSON() ([]byte, error) { return json.Marshal(r.row) }

// UnmarshalJSON reads and checks a row.
func (r *Rule) UnmarshalJSON(data []byte) (err error) {
	var row []string
	if err = json.Unmarshal(data, &row); err == nil {
		*r, err = NewRule(row)
	}
	return err
}

// NewRules checks rows. A fault's field is the row's index.
func NewRules(rows [][]string) ([]Rule, error) { return new(Known).Rules(rows) }

// Known remembers rules that were checked lately, so that requests share them and their compiled patterns.
type Known struct{ rules map[[3]string]Rule }

const maxKnown = 1024

func (k *Known) rule(row []string) (Rule, error) {
	var key [3]string
	copy(key[:], row)
	if rule, known := k.rules[key]; known && len(rule.row) == len(row) {
		return rule, nil
	}
	rule, err := NewRule(row)
	if len(k.rules)%maxKnown == 0 {
		k.rules = map[[3]string]Rule{}
	}
	if err == nil {
		k.rules[key] = rule
	}
	return rule, err
}

// Rules is NewRules.
func (k *Known) Rules(rows [][]string) ([]Rule, error) {
	if len(rows) > MaxRules {
		return nil, problem.New(problem.Invalid, "too_many", "has %d constraints; the limit is %d", len(rows), MaxRules)
	}
	var rules []Rule
	var faults problem.Faults
	wide := 0
	for i, row := range rows {
		if len(row) == 3 && len(row[2]) <= MaxArgument && strings.HasSuffix(strings.ToUpper(row[1]), string(like)) {
			wide += countWide(row[2])
		}
		if err := checkWide(wide); err != nil {
			return rules, err
		}
		rule, err := k.rule(row)
		if err != nil {
			faults.Include(problem.Item("", i), err)
		}
		rules = append(rules, rule)
	}
	faults.Include("", checkPatterns(rules))
	return rules, faults.Err()
}

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, "invalid_constraint", format, args...)
}
