// Package body turns JSON and YAML into values, and their errors into faults that name a field.
package body

import (
	"encoding"
	"errors"
	"reflect"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/problem"
)

// Strict refuses unknown fields, as Berth's own bodies do.
var Strict = json.RejectUnknownMembers(true)

// To JSON Schema 2.0 is an integer, and programs that count in floats write it so.
var (
	zeroFraction = regexp.MustCompile(`^(-?\d+)\.0+$`)
	wholeNumbers = json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFunc(readWhole[int]), json.UnmarshalFunc(readWhole[int32]), json.UnmarshalFunc(readWhole[int64])))
)

func readWhole[N int | int32 | int64](data []byte, n *N) error {
	if json.Unmarshal(zeroFraction.ReplaceAll(data, []byte("$1")), n) != nil {
		return problem.New(problem.Invalid, "wrong_type", "must be %s", describe(reflect.TypeFor[N]()))
	}
	return nil
}

// Decode reads JSON into out. Its error is a *problem.Error.
func Decode(data []byte, out any, options ...json.Options) error {
	err := json.Unmarshal(data, out, options...)
	// Only a body that needs it pays for the slower reading.
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && zeroFraction.Match(semantic.JSONValue) {
		err = json.Unmarshal(data, out, json.JoinOptions(options...), wholeNumbers)
	}
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return duplicate(syntax)
		}
		return problem.At(problem.Unreadable, path(syntax.JSONPointer), "unreadable", "is not JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return problem.New(problem.Unreadable, "unreadable", "the body is not JSON: %v", err)
	}
	var faults problem.Faults
	field := path(semantic.JSONPointer)
	if cause, ok := errors.AsType[*problem.Error](err); ok {
		faults.Include(field, cause)
	} else if errors.Is(err, json.ErrUnknownName) {
		faults.Add(field, "unknown_field", "is not a known field")
	} else {
		faults.Add(field, "wrong_type", "must be %s", describe(semantic.GoType))
	}
	return faults.Err()
}

func duplicate(syntax *jsontext.SyntacticError) error {
	return problem.At(problem.Invalid, path(syntax.JSONPointer), "duplicate", "is given twice")
}

// path spells a JSON pointer as a fault's field.
func path(pointer jsontext.Pointer) (field string) {
	const longest = 512
	for token := range pointer.Tokens() {
		if len(field)+len(token) > longest {
			break
		}
		if i, err := strconv.Atoi(token); err == nil {
			field = problem.Item(field, i)
		} else {
			field = problem.Join(field, token)
		}
	}
	return field
}

func describe(t reflect.Type) string {
	switch {
	case t == nil:
		return "of another type"
	case t.Kind() == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t == reflect.TypeFor[[]byte]():
		return "a string in base64"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "a list"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "an object"
	case t.Kind() == reflect.Float64:
		return "a number"
	}
	return "a whole number, without quotes, and within range"
}
