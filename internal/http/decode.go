package http

import (
	"bytes"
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

// admit waits for room to decode text. The call keeps that share, in place of any that it had, until its handler returns.
func (c *call) admit(text []byte) (err error) {
	c.dismiss()
	c.share, err = body.Admit(c.Context(), text)
	return err
}

func (c *call) dismiss() {
	c.share.Release()
	c.share = 0
}

// text returns the body for a handler that parses it itself.
func (c *call) text() ([]byte, error) {
	text, err := c.utf8()
	if err != nil {
		return nil, err
	}
	return text, c.admit(text)
}

// utf8 returns the body as UTF-8, without a byte order mark.
func (c *call) utf8() ([]byte, error) {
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
	text, err := c.utf8()
	switch {
	case err != nil:
		return nil, err
	case strings.Contains(strings.ToLower(c.Header.Get("Content-Type")), "yaml"):
		return c.fromYAML(text)
	case jsontext.Value(text).Kind() != '{' && !jsontext.Value(text).IsValid():
		return nil, problem.New(problem.Unreadable, "unreadable", "the body is not a JSON object; for YAML, send Content-Type: application/yaml")
	}
	return text, nil
}

// fromYAML takes a share for the tree alone. The JSON takes its own, since aliases can make it far larger.
func (c *call) fromYAML(text []byte) ([]byte, error) {
	if err := body.CheckYAML(text); err != nil {
		return nil, err
	}
	if err := c.admit(text); err != nil {
		return nil, err
	}
	return body.FromYAML(text)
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
	if err := body.CheckJSON(text); err != nil {
		return err
	}
	if err := c.admit(text); err != nil {
		return err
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
