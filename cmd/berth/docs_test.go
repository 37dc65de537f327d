package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/berth/berth/internal/testdb"
)

func TestThePageRunsAsWritten(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		return string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1])
	}
	_, sh := serve(t, testdb.SQLite(t))
	for _, step := range strings.Split(block("console"), "$ berth ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		if got := sh.do(0, line); got != shown {
			t.Errorf("berth %s prints\n%s", line, got)
		}
	}
	sh.fed(block("yaml")).do(0, "apply -f -", "requests yes placed=1", "service yes cache")
}
