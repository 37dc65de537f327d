// Package resource is the exact arithmetic of amounts, ranges, sets and vectors.
package resource

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
)

// Amount counts thousandths of a resource's base unit.
type Amount int64

// One is one base unit: a core, a MiB, a device.
const One Amount = 1000

// ErrOverflow reports a result that an Amount cannot hold.
var ErrOverflow = problem.New(problem.Invalid, "overflow", "is too large: the limit is %s", Amount(math.MaxInt64))

// Add returns a + b, or ErrOverflow.
func (a Amount) Add(b Amount) (Amount, error) {
	sum := a + b
	if (sum > a) != (b > 0) {
		return 0, ErrOverflow
	}
	return sum, nil
}

// Times returns a × n, or ErrOverflow. n is not negative.
func (a Amount) Times(n int64) (Amount, error) {
	product := a * Amount(n)
	if n != 0 && product/Amount(n) != a {
		return 0, ErrOverflow
	}
	return product, nil
}

// Whole reports whether a has no fraction.
func (a Amount) Whole() bool { return a%One == 0 }

// Fixed writes a with exactly three decimals, as Mesos writes a scalar attribute.
func (a Amount) Fixed() string { return string(a.appendFixed(nil)) }

// String writes a as the shortest exact decimal.
func (a Amount) String() string { return string(a.append(nil)) }

func (a Amount) appendFixed(out []byte) []byte {
	whole, fraction := int64(a/One), int64(a%One)
	if a < 0 {
		out, whole, fraction = append(out, '-'), -whole, -fraction
	}
	const digits = "0123456789"
	return append(strconv.AppendInt(out, whole, 10), '.', digits[fraction/100], digits[fraction/10%10], digits[fraction%10])
}

func (a Amount) append(out []byte) []byte {
	if a.Whole() {
		return strconv.AppendInt(out, int64(a/One), 10)
	}
	return bytes.TrimRight(a.appendFixed(out), "0")
}

// MarshalJSON writes a number in the base unit, without passing through a float.
func (a Amount) MarshalJSON() ([]byte, error) { return a.append(nil), nil }

// UnmarshalJSON reads a number in the base unit, with or without quotes.
func (a *Amount) UnmarshalJSON(data []byte) (err error) {
	*a, err = Round(strings.Trim(string(data), `"`))
	return err
}
