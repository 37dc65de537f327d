package constraint_test

import (
	"errors"
	"fmt"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/constraint"
	"github.com/berth/berth/internal/domain/problem"
)

func isProblem(err error) bool {
	cause, ok := errors.AsType[*problem.Error](err)
	return ok && cause.Kind == problem.Invalid
}

func FuzzPlacement(f *testing.F) {
	for _, text := range []string{`hostname:UNIQUE,@zone:group_by:3`, `a:LIKE:x\:y{1\,2}|\Qz\E`, `[["a","IS","1.5"],["b","MAX_PER","2"]]`, `["a","UNLIKE","(?i).*"]`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("a placement comes out of JSON or YAML")
		}
		rules, err := constraint.Parse(text)
		if err != nil {
			if !isProblem(err) {
				t.Errorf("%v is not a problem with the input", err)
			}
			return
		}
		stored, err := json.Marshal(rules)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := constraint.Parse(string(stored))
		if err != nil || fmt.Sprintf("%q", loaded) != fmt.Sprintf("%q", rules) {
			t.Fatalf("%s loads as %q, %v", stored, loaded, err)
		}
		at := &constraint.Location{Hostname: "h", Attributes: []constraint.Attribute{constraint.Text("a", "z")}}
		if constraint.Loosest(rules, nil, true).FirstFailing(at) != constraint.Loosest(loaded, nil, true).FirstFailing(at) {
			t.Errorf("%s judges a node otherwise once it is loaded", stored)
		}
	})
}

func FuzzAttribute(f *testing.F) {
	for _, text := range []string{`"T4"`, `true`, `-1.50`, `1e2`, `["b","a"]`, `[[1,5],[-3,-2]]`, `[]`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var value jsontext.Value
		if json.Unmarshal([]byte(text), &value) != nil || len(text) > 512 {
			t.Skip("an attribute comes out of JSON, and a long one may be spelled longer when it is shown")
		}
		attribute, err := constraint.ReadAttribute("a", value)
		if err != nil {
			if !isProblem(err) {
				t.Errorf("%v is not a problem with the input", err)
			}
			return
		}
		if again, err := constraint.ReadAttribute("a", attribute.JSON()); err != nil || again != attribute || !attribute.JSON().IsValid() {
			t.Errorf("%+v is shown as %s, which reads as %+v, %v", attribute, attribute.JSON(), again, err)
		}
	})
}
