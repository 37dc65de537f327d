package mutation_test

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// noise returns letters that do not compress, since Postgres limits a key after compressing it.
func noise(n int) string {
	random, text := rand.New(rand.NewPCG(1, 1)), make([]byte, n)
	for i := range text {
		text[i] = byte('a' + random.IntN(26))
	}
	return string(text)
}

var (
	oddNumbers = []string{"0", "-1", "0.0004", "1.5", "2147483647", "-2147483648", "9223372036854775", "9223372036854775807", "1e999"}
	oddTexts   = []string{"", " ", "*", "a/b", "..", "é\u2028", "9223372036854775807", noise(255), noise(3000)}
	oddShapes  = []string{"null", "[]", "{}", "[null]", "[{}]", strings.Repeat("[", 9990) + strings.Repeat("]", 9990)}
)

// mutants returns the calls that differ from one in a single value, name or part of the path.
func (c call) mutants() (all []call) {
	for _, span := range parameter.FindAllStringIndex(c.path, -1) {
		for _, text := range append([]string{"a\x00", "\xff", "a-2147483648", noise(250) + "-0"}, oddTexts[1:]...) {
			all = append(all, call{c.method, c.path[:span[0]] + url.PathEscape(text) + c.path[span[1]:], c.body})
		}
	}
	spans := textSpans
	if jsontext.Value(c.body).IsValid() {
		spans = jsonSpans
	}
	spans(c.body, func(from, to int, others []string) {
		for _, other := range others {
			all = append(all, call{c.method, c.path, c.body[:from] + other + c.body[to:]})
		}
	})
	return all
}

var word = regexp.MustCompile(`<value>([^<]*)|(?:^|,)(\w+)`)

func textSpans(body string, vary func(from, to int, others []string)) {
	for _, span := range word.FindAllStringSubmatchIndex(body, -1) {
		vary(max(span[2], span[4]), span[1], append(append([]string{"a\x00", "\xff", "a,a", "a.b"}, oddNumbers...), oddTexts...))
	}
}

func jsonSpans(body string, vary func(from, to int, others []string)) {
	decoder := jsontext.NewDecoder(strings.NewReader(body))
	var open []int
	for {
		from := len(body) - len(strings.TrimLeft(body[decoder.InputOffset():], " \t\n,:"))
		token, err := decoder.ReadToken()
		if err != nil {
			return
		}
		if token.Kind() == '{' || token.Kind() == '[' {
			open = append(open, from)
			continue
		} else if token.Kind() == '}' || token.Kind() == ']' {
			from, open = open[len(open)-1], open[:len(open)-1]
		}
		to := int(decoder.InputOffset())
		within, items := decoder.StackIndex(decoder.StackDepth())
		vary(from, to, alternatives(body[from:to], within == '{' && items%2 == 1, within == '['))
	}
}

func alternatives(value string, isName, isItem bool) (others []string) {
	switch kind := jsontext.Value(value).Kind(); {
	case isName:
		return []string{`""`, `"a\u0000"`, strconv.Quote(noise(3000))}
	case kind == '"':
		others = []string{"null", value[:len(value)-1] + `\u0000"`, `"\ud800"`}
		for _, text := range oddTexts {
			others = append(others, strconv.Quote(text))
		}
	case kind == '0':
		others = append([]string{"null", `"NaN"`}, oddNumbers...)
	case kind == 't' || kind == 'f':
		others = []string{"null", strconv.FormatBool(kind == 'f')}
	default:
		others = append(others, oddShapes...)
	}
	if isItem {
		others = append(others, value+","+value)
	}
	return others
}
