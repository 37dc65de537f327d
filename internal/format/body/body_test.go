package body_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/domain/problem"
	"github.com/berth/berth/internal/domain/resource"
	"github.com/berth/berth/internal/format/body"
)

func wantProblem(t *testing.T, input string, err error, kind problem.Kind, fault string) {
	t.Helper()
	got, ok := errors.AsType[*problem.Error](err)
	if !ok {
		t.Errorf("%.60q: got %v, want a problem", input, err)
		return
	}
	summary := got.Code
	if len(got.Faults) > 0 {
		summary = got.Faults[0].Field + " " + got.Faults[0].Code
	}
	if got.Kind != kind || !strings.HasSuffix(summary, fault) {
		t.Errorf("%.60q: got kind %d and %q (%v), want kind %d and %q", input, got.Kind, summary, err, kind, fault)
	}
}

func TestDecodeNamesTheField(t *testing.T) {
	for _, test := range []struct {
		input string
		kind  problem.Kind
		fault string
	}{
		{`{"nodes":[{},{"id":7}]}`, problem.Invalid, "nodes[1].id wrong_type"},
		{`{"nodes":[{"name":"a"}]}`, problem.Invalid, "nodes[0].name unknown_field"},
		{`{"nodes":[{"id":"a","id":"b"}]}`, problem.Invalid, "nodes[0].id duplicate"},
		{`{"nodes":[{"cpus":1e99}]}`, problem.Invalid, "nodes[0].cpus overflow"},
		{`{"nodes":[`, problem.Unreadable, "unreadable"},
	} {
		var out struct {
			Nodes []struct {
				ID   string          `json:"id"`
				CPUs resource.Amount `json:"cpus"`
			} `json:"nodes"`
		}
		wantProblem(t, test.input, body.Decode([]byte(test.input), &out, body.Strict), test.kind, test.fault)
	}
}

func TestFromYAML(t *testing.T) {
	for input, want := range map[string]string{
		"b: 1\r\na: [x, ~, True, no]\r\n":                        `{"b":1,"a":["x",null,true,"no"]}`,
		"[2027-01-02, 2027-01-02T03:04:05Z, '1', !!str 2]":       `["2027-01-02","2027-01-02T03:04:05Z","1","2"]`,
		"[9223372036854775.807, 123456789012345678901234567890]": `[9223372036854775.807,123456789012345678901234567890]`,
		"[1.10, 010, 00, +1, -.5, 2., 1e3, 1_000, 0x1F, 0o17]":   `[1.10,10,0,1,-0.5,2,1e3,1000,31,15]`,
		"[.inf, .nan, !!int x, !!bool x]":                        `[".inf",".nan","x","x"]`,
		"{1: a, 1.50: b, true: c, ~: d, 2027-01-02: e}":          `{"1":"a","1.50":"b","true":"c","~":"d","2027-01-02":"e"}`,
		"[&a {x: &k y}, *a, {*k : 1}]":                           `[{"x":"y"},{"x":"y"},{"y":1}]`,
		"[&a {x: 1, y: 1}, {<<: *a, x: 2}, {'<<': 1}]":           `[{"x":1,"y":1},{"x":2,"y":1},{"<<":1}]`,
		"[&a {x: 1}, {<<: [*a, {x: 2, y: 2, <<: *a}, *a]}]":      `[{"x":1},{"x":1,"y":2}]`,
		"---\n": `null`,
	} {
		if got, err := body.FromYAML([]byte(input)); string(got) != want || err != nil {
			t.Errorf("%q: got %s, %v; want %s", input, got, err, want)
		}
	}
}

func TestFromYAMLVerbatim(t *testing.T) {
	const want = `{"a":[1.10,"007","True",true,"0x1F",".5",null],"a":2}`
	if got, err := body.FromYAMLVerbatim([]byte("a: [1.10, 007, True, true, 0x1F, .5, Null]\na: 2")); string(got) != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestFromYAMLRefuses(t *testing.T) {
	doubling := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for _, test := range []struct {
		input string
		kind  problem.Kind
		fault string
	}{
		{"", problem.Unreadable, "unreadable"},
		{"a: [b", problem.Unreadable, "unreadable"},
		{"a: *b", problem.Unreadable, "unreadable"},
		{"a: \xff", problem.Unreadable, "unreadable"},
		{"a: 1\n---\nb: 2", problem.Unreadable, "unreadable"},
		{strings.Repeat("[", 100) + strings.Repeat("]", 100), problem.Unreadable, "unreadable"},
		{"nodes:\n- {}\n- id: a\n  id: b", problem.Invalid, "nodes[1].id duplicate"},
		{"a: {1: x, '1': y}", problem.Invalid, "a[1] duplicate"},
		{"a: {<<: {b: 1, b: 2}}", problem.Invalid, "a.b duplicate"},
		{"a: {[b]: c}", problem.Invalid, "a invalid_key"},
		{"a: {<<: 1}", problem.Invalid, "a invalid_merge"},
		{"cmd: !secret word", problem.Invalid, "cmd unknown_tag"},
		{"&a [*a]", problem.Invalid, "too_deep"},
		{"{<<: &a [*a]}", problem.Invalid, "too_deep"},
		{doubling, problem.Invalid, "too_many_aliases"},
		{"[&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 300) + "]", problem.Invalid, "too_many_aliases"},
	} {
		_, err := body.FromYAML([]byte(test.input))
		wantProblem(t, test.input, err, test.kind, test.fault)
	}
}

func TestYAMLErrorsGiveThePlaceAndTheCause(t *testing.T) {
	for input, want := range map[string]string{
		"a: 1\nb: c: d":   "line 2, column 5: mapping values are not allowed in this context",
		"a: [b\nc: d":     "line 2, column 2: did not find expected ',' or ']', while parsing a flow sequence from line 1",
		"a: *password":    "line 1, column 4: unknown anchor; quote a value that starts with *",
		"a: 1\n---\nb: 2": "expected single document, found multiple",
		"# nothing":       "no documents in stream",
		"a: \xff":         "invalid leading UTF-8 octet (value: 255)",
	} {
		if _, err := body.FromYAML([]byte(input)); fmt.Sprint(err) != "the body is not YAML: "+want {
			t.Errorf("%q: got %v, want %s", input, err, want)
		}
	}
}

func TestAWholeNumberMayHaveAPoint(t *testing.T) {
	var got struct {
		A    *int
		B    []int32
		C    int64
		Data []byte
	}
	if err := body.Decode([]byte(`{"A":2.0,"B":[1,-3.00],"C":9007199254740993.0}`), &got, body.Strict); err != nil ||
		*got.A != 2 || fmt.Sprint(got.B) != "[1 -3]" || got.C != 9007199254740993 {
		t.Errorf("got %+v, %v", got, err)
	}
	for input, want := range map[string]string{
		`{"A":2.0,"B":[1.5]}`:  "B[0]: must be a whole number, without quotes, and within range",
		`{"B":[2147483648.0]}`: "B[0]: must be a whole number, without quotes, and within range",
		`{"A":2.0,"Z":1}`:      "Z: is not a known field",
		`{"Data":"not this!"}`: "Data: must be a string in base64",
	} {
		if err := body.Decode([]byte(input), &got, body.Strict); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", input, err, want)
		}
	}
}

func wideMapping(keys int) []byte {
	var document []byte
	for i := range keys {
		document = fmt.Appendf(document, "key%d: %[1]d\n", i)
	}
	return document
}

func TestFromYAMLFindsADuplicateAmongManyKeys(t *testing.T) {
	_, err := body.FromYAML(append(wideMapping(100_000), "key7: again"...))
	wantProblem(t, "100,000 keys", err, problem.Invalid, "key7 duplicate")
}

func BenchmarkFromYAML(b *testing.B) {
	for _, keys := range []int{1000, 100_000} {
		for _, before := range []string{"", "first\n---\n"} {
			document := append([]byte(before), wideMapping(keys)...)
			b.Run(fmt.Sprintf("keys=%d/second-document=%t", keys, before != ""), func(b *testing.B) {
				b.SetBytes(int64(len(document)))
				for b.Loop() {
					if _, err := body.FromYAML(document); (err != nil) != (before != "") {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func FuzzFromYAML(f *testing.F) {
	f.Add("a: &a {b: [1.5, 0x1, !!float 2, ~]}\nc: {<<: *a, ? d : |\n}")
	f.Add("- &a\n  b: >\n    text\n- <<: [*a]\n  c: 007")
	f.Fuzz(func(t *testing.T, input string) {
		out, err := body.FromYAML([]byte(input))
		if _, known := errors.AsType[*problem.Error](err); !known && !jsontext.Value(out).IsValid() {
			t.Errorf("got %q, %v; want JSON or a problem", out, err)
		}
	})
}
