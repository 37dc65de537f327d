package sheet

import (
	"regexp"
	"strings"

	"github.com/berth/berth/internal/domain/problem"
)

// Decimal is the mark before a fraction. With none, each number must show which it uses.
type Decimal string

// The marks.
const (
	Point Decimal = "point"
	Comma Decimal = "comma"
)

// Set reads a flag's value.
func (d *Decimal) Set(text string) error {
	if *d = Decimal(strings.ToLower(text)); *d != Point && *d != Comma {
		return problem.New(problem.Invalid, "invalid", "must be point or comma")
	}
	return nil
}

func (d *Decimal) String() string { return string(*d) }

// Type names a flag's value.
func (*Decimal) Type() string { return "mark" }

var (
	numberPattern = regexp.MustCompile(`^([-+]?)([\d.,](?:[\d.,'’\pZ]*\d)?)\pZ*(.*)$`)
	withPoint     = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[,'’\pZ]\d{3})+)(?:\.(\d+))?$`)
	withComma     = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[.'’\pZ]\d{3})+)(?:,(\d+))?$`)
)

// Number returns a cell with any number at its start respelled: a decimal point, and no marks between thousands.
func (r Row) Number(c *Column) string {
	text := r.Text(c)
	if strings.Trim(text, "0123456789") == "" {
		return text
	}
	parts := numberPattern.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	point, comma := respell(withPoint, parts[2]), respell(withComma, parts[2])
	switch decimal := r.sheet.decimal; {
	case decimal == Comma:
		point = comma
	// Where commas part the cells, a point is taken at its word.
	case decimal == Point, comma == "", comma == point, point != "" && r.sheet.reader.Comma == ',' && strings.Contains(parts[2], "."):
	case point == "":
		point = comma
	default:
		r.Fail(c, problem.New(problem.Invalid, "ambiguous_number", "%.32q could be %s or %s; give --decimal point for the first, or --decimal comma", text, point, comma))
		return ""
	}
	if point == "" {
		r.Fail(c, problem.New(problem.Invalid, "invalid_amount", "%.32q has its points, commas or spaces in places that make no number", text))
		return ""
	}
	return parts[1] + point + parts[3]
}

// respell returns "" if the number does not follow the pattern.
func respell(pattern *regexp.Regexp, number string) string {
	parts := pattern.FindStringSubmatch(number)
	if parts == nil {
		return ""
	}
	whole := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, parts[1])
	if parts[2] == "" {
		return whole
	}
	return whole + "." + parts[2]
}
