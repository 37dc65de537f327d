package http

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/go-playground/validator/v10"
	"golang.org/x/text/transform"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/format/body"
)

// Limits on a body whose values may take far more memory than their text. YAML is held whole as a tree.
const (
	maxValues = 2_000_000
	maxYAML   = 4 << 20
)

// text returns the body as UTF-8, without a byte order mark.
func (c *call) text() ([]byte, error) {
	text, err := c.body, error(nil)
	// No mark starts with ASCII, and transforming copies.
	if len(text) > 0 && text[0] >= utf8.RuneSelf {
		text, _, err = transform.Bytes(body.UTF8(), text)
	}
	switch {
	case err != nil:
		return nil, problem.New(problem.Unreadable, "unreadable", "the body is not text: %v", err)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, problem.New(problem.Unreadable, "unreadable", "the body is empty")
	}
	return text, nil
}

// json returns the body as JSON. It is YAML if its content type says so.
func (c *call) json() ([]byte, error) {
	text, err := c.text()
	if err != nil {
		return nil, err
	}
	switch yaml := strings.Contains(strings.ToLower(c.Header.Get("Content-Type")), "yaml"); {
	case yaml && len(text) > maxYAML:
		return nil, problem.New(problem.TooLarge, "too_large", "the body is past the limit of %d bytes for YAML; send JSON", maxYAML)
	case yaml:
		text, err = body.FromYAML(text)
	case jsontext.Value(text).Kind() != '{' && !jsontext.Value(text).IsValid():
		return nil, problem.New(problem.Unreadable, "unreadable", "the body is not a JSON object; for YAML, send Content-Type: application/yaml")
	}
	if len(text) > maxValues && bytes.Count(text, []byte(",")) > maxValues {
		return nil, problem.New(problem.TooLarge, "too_large", "the body has more than %d values", maxValues)
	}
	return text, cmp.Or(err, body.CheckLists(text))
}

// decode reads one of Berth's own bodies, in which an unknown field is a fault.
func (c *call) decode(out any) error { return c.decodeWith(out, body.Strict) }

// decodeOptional is decode for a body that may be left out.
func (c *call) decodeOptional(out any) error {
	if len(c.body) == 0 {
		return nil
	}
	return c.decode(out)
}

func (c *call) decodeWith(out any, options ...json.Options) error {
	if err := c.unmarshal(out, options...); err != nil {
		return err
	}
	return checkRules(out)
}

// unmarshal is decodeWith for a type that has no validate tags, on a path where looking for them would show.
func (c *call) unmarshal(out any, options ...json.Options) error {
	text, err := c.json()
	if err != nil {
		return err
	}
	if bytes.Equal(bytes.TrimSpace(text), []byte("null")) {
		return problem.At(problem.Invalid, "", "wrong_type", "the body must be an object")
	}
	return body.Decode(text, out, options...)
}

// decodeEach decodes the items of a list that was counted first, and reports the faults of them all.
func decodeEach[T any](field string, texts []jsontext.Value) ([]*T, error) {
	var faults problem.Faults
	items := make([]*T, len(texts))
	for i, text := range texts {
		items[i] = new(T)
		if err := body.Decode(text, items[i], body.Strict); err != nil {
			faults.Include(problem.Item(field, i), err)
		}
	}
	return items, faults.Err()
}

// rules checks what the validate tags say of a body's outline. What its contents must be is for the domain to say.
var rules = func() *validator.Validate {
	v := validator.New(validator.WithRequiredStructEnabled())
	v.RegisterTagNameFunc(func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return name
	})
	if err := v.RegisterValidation("id", func(field validator.FieldLevel) bool { return problem.CheckID(field.Field().String()) == nil }); err != nil {
		panic(err)
	}
	return v
}()

func checkRules(value any) error {
	broken, ok := errors.AsType[validator.ValidationErrors](rules.Struct(value))
	if !ok {
		return nil
	}
	var faults problem.Faults
	for _, rule := range broken {
		switch field := rule.Field(); rule.Tag() {
		case "required":
			faults.Add(field, "required", "is required")
		case "id":
			faults.Include(field, problem.CheckID(reflect.ValueOf(rule.Value()).String()))
		case "max":
			faults.Add(field, "too_many", "is past the limit of %s", rule.Param())
		case "gte":
			faults.Add(field, "out_of_range", "must be at least %s", rule.Param())
		case "lte":
			faults.Add(field, "out_of_range", "must be at most %s", rule.Param())
		default:
			faults.Add(field, "invalid", "must meet the rule %s %s", rule.Tag(), rule.Param())
		}
	}
	return faults.Err()
}
