package api_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

var codeBlock = regexp.MustCompile("(?s)```(sh|json)\n(.*?)```")

// Each block of curl lines must succeed, and a JSON block must be part of the last answer before it.
func TestCurlLinesInTheDocsWork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	for _, name := range []string{"README.md", "docs/api.md", "docs/nodes.md", "docs/requests.md", "docs/what-if.md"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile("../../" + name)
			if err != nil {
				t.Fatal(err)
			}
			s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
			var answer any
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				switch code := block[2]; {
				case block[1] == "json" && !includes(answer, decoded(t, code)):
					t.Errorf("the page shows %s but the answer is %v", code, answer)
				case strings.HasPrefix(code, "curl "):
					answer = runCurl(t, s, code)
				}
			}
			if answer == nil {
				t.Error("the page has no curl lines")
			}
		})
	}
}

// runCurl points a script at the test's server, and returns the last answer.
func runCurl(t *testing.T, s *apitest.Server, script string) any {
	t.Helper()
	const address = "localhost:8080/"
	if strings.Count(script, "curl ") != strings.Count(script, address) {
		t.Fatalf("not every line calls %s: %s", address, script)
	}
	const prelude = `curl() { command curl --disable --silent --show-error --fail --noproxy '*' "$@"; }` + "\n"
	output, err := exec.CommandContext(t.Context(), "sh", "-ec", prelude+strings.ReplaceAll(script, address, s.URL+"/")).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	answers := strings.Split(strings.TrimSpace(string(output)), "\n")
	return decoded(t, answers[len(answers)-1])
}

func decoded(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// includes reports whether part is whole, with some fields of its objects left out.
func includes(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, same := whole.(map[string]any)
		for name, value := range part {
			same = same && includes(fields[name], value)
		}
		return same
	case []any:
		list, same := whole.([]any)
		same = same && len(list) == len(part)
		for i, value := range part {
			same = same && includes(list[i], value)
		}
		return same
	}
	return whole == part
}
