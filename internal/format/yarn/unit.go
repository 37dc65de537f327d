// Package yarn translates Hadoop YARN's requests, files, names and units to and from the domain.
package yarn

import (
	"cmp"
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
)

// quantity is YARN's amount: a whole number of some unit.
type quantity struct {
	value int64
	unit  resource.Unit
}

var quantityPattern = regexp.MustCompile(`^\s*([-+]?\d+)\s*([A-Za-z]*)\s*$`)

func parseQuantity(text string) (quantity, error) {
	parts := quantityPattern.FindStringSubmatch(text)
	if parts == nil {
		return quantity{}, invalid("invalid_amount", "%.64q is not a whole number with an optional unit, such as 2048 or 2Gi", text)
	}
	value, err := strconv.ParseInt(parts[1], 10, 64)
	if err != nil {
		return quantity{}, resource.ErrOverflow
	}
	return quantity{value, resource.Unit(parts[2])}, nil
}

// parseWhole reads a number that may have no unit.
func parseWhole(text string) (int64, error) {
	value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0, invalid("invalid_amount", "%.64q is not a whole number", text)
	}
	return value, nil
}

func (q quantity) exact(unit resource.Unit) *big.Rat {
	return q.unit.Convert(new(big.Rat).SetInt64(q.value), unit)
}

// rounding says what becomes of the fraction that a conversion leaves.
type rounding bool

const (
	capacity rounding = false // cut toward zero
	demand   rounding = true  // raised, so that an ask never shrinks
)

// in converts to a whole number of another unit.
func (q quantity) in(unit resource.Unit, mode rounding) (int64, error) {
	if err := cmp.Or(q.unit.Check(), unit.Check()); err != nil {
		return 0, err
	}
	exact := q.exact(unit)
	whole, rest := new(big.Int).QuoRem(exact.Num(), exact.Denom(), new(big.Int))
	if mode == demand && rest.Sign() > 0 {
		whole.Add(whole, big.NewInt(1))
	}
	if !whole.IsInt64() {
		return 0, resource.ErrOverflow
	}
	return whole.Int64(), nil
}

// compare is exact. Both units pass Check.
func (q quantity) compare(other quantity) int { return q.exact("").Cmp(other.exact("")) }

func invalid(code, format string, args ...any) error {
	return problem.New(problem.Invalid, code, format, args...)
}

// renamed respells the fields of invalid input, so that a fault which the domain found names what the caller wrote.
func renamed(err error, rename func(field string) string) error {
	if cause, ok := errors.AsType[*problem.Error](err); !ok || cause.Kind != problem.Invalid {
		return err
	}
	var faults problem.Faults
	faults.Include("", err)
	for i := range faults {
		faults[i].Field = rename(faults[i].Field)
	}
	return faults.Err()
}

// items splits a comma list, and drops blanks.
func items(list string) []string {
	found := []string{}
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			found = append(found, item)
		}
	}
	return found
}
