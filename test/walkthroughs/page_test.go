// Package walkthroughs_test runs the commands in the docs, and compares what they print with what the pages show.
package walkthroughs_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/berth/berth/internal/apitest"
)

var update = flag.Bool("update", false, "write what the commands print into the pages")

const root = "../.."

// step is one thing that a reader types: a command of a console block, or a whole sh block of curl lines.
type step struct {
	command string
	curl    bool
	shown   string // the lines beneath a command, or the json block after curl lines
	at      int    // where a command's lines begin in the page
}

var (
	codeBlock = regexp.MustCompile("(?s)```(console|sh|json)\n(.*?)```")
	// A command goes on to the next line after a backslash.
	prompt = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	// random is what differs from run to run: ids and times.
	random = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\dZ?`)
)

func parse(page string) (steps []step) {
	for _, block := range codeBlock.FindAllStringSubmatchIndex(page, -1) {
		switch language, code := page[block[2]:block[3]], page[block[4]:block[5]]; {
		case language == "sh" && strings.HasPrefix(code, "curl "):
			steps = append(steps, step{command: code, curl: true})
		case language == "json" && len(steps) > 0 && steps[len(steps)-1].curl:
			steps[len(steps)-1].shown = code
		case language == "console":
			outputs := prompt.Split(code, -1)[1:]
			for i, found := range prompt.FindAllStringSubmatchIndex(code, -1) {
				steps = append(steps, step{command: code[found[2]:found[3]], shown: outputs[i], at: block[4] + found[1]})
			}
		}
	}
	return steps
}

// follow runs a page in one shell at the top of the repository. addresses are those of the page, each with the test's after it.
func follow(t *testing.T, name string, s *apitest.Server, addresses ...string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	page := string(text)
	steps := parse(page)
	if len(steps) == 0 {
		t.Fatal("the page has nothing to run")
	}
	outputs := run(t, steps, s.URL, strings.NewReplacer(append(addresses, "localhost:8080/", s.URL+"/")...))
	for i, step := range steps {
		switch got := outputs[i]; {
		case step.curl && step.shown != "":
			answers := strings.Split(strings.TrimSpace(got), "\n")
			if last := answers[len(answers)-1]; !includes(decoded(t, last), decoded(t, step.shown)) {
				t.Errorf("%sthe page shows %sbut the answer is %s", step.command, step.shown, last)
			}
		case step.curl:
		default:
			diff := cmp.Diff(random.ReplaceAllString(step.shown, "*"), random.ReplaceAllString(got, "*"))
			if diff != "" && *update {
				at := step.at + len(page) - len(text)
				page = page[:at] + got + page[at+len(step.shown):]
			} else if diff != "" {
				t.Errorf("$ %s (-shown +printed)\n%s", step.command, diff)
			}
		}
	}
	if page != string(text) {
		if err := os.WriteFile(filepath.Join(root, name), []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// run returns what each step printed. A command may fail only with berth's exit code for an answer of no.
func run(t *testing.T, steps []step, server string, addresses *strings.Replacer) []string {
	t.Helper()
	script := `set -e -o pipefail; curl() { command curl --disable --silent --show-error --fail --noproxy '*' "$@"; }` + "\n"
	for _, step := range steps {
		if strings.Count(step.command, "curl ") != strings.Count(step.command, "localhost:8080/") {
			t.Fatalf("not every curl calls localhost:8080: %s", step.command)
		}
		if command := addresses.Replace(step.command); step.curl {
			script += command
		} else {
			script += fmt.Sprintf("{ %s\n} || test $? = 3\n", command)
		}
		script += "printf '\\0'\n"
	}
	shell := exec.CommandContext(t.Context(), "bash", "-c", script)
	shell.Dir = root
	shell.Env = append(os.Environ(), "PATH="+programs(t)+":"+os.Getenv("PATH"), "BERTH_URL="+server, "BERTH_TOKEN=", "TZ=UTC")
	printed, err := shell.CombinedOutput()
	outputs := strings.Split(string(printed), "\x00")
	if last := len(outputs) - 1; err != nil {
		t.Fatalf("$ %s\n%s%v", steps[min(last, len(steps)-1)].command, outputs[last], err)
	}
	return outputs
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
