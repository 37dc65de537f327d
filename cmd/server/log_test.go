//go:build linux

package main

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

type logLine struct {
	Level   string `json:"level"`
	Message string `json:"msg"`
	Path    string `json:"path"`
	Status  int    `json:"status"`
	Code    string `json:"code"`
	Cluster string `json:"cluster"`
	Caller  string `json:"caller"`
}

func TestTheLogHasRefusalsWithTheirIDsAndNoSecrets(t *testing.T) {
	const token, secret = "the-token-of-the-owner", "hunter2"
	p := berthd(t, []string{"BERTH_TOKEN=" + token, "BERTH_LOG_FORMAT=JSON"})
	c := &apitest.Client{TB: t, URL: p.URL(), Token: token}
	call := func(id, method, path string, body any) *apitest.Response {
		return c.Do(method, path, body, "X-Request-Id", id)
	}
	call("quiet", http.MethodPost, "/v1/nodes", oneNode).OK()
	call("minted", http.MethodPost, "/v1/tokens", `{"name":"ci","scope":"read"}`).OK()
	call("invalid", http.MethodPost, "/v1/requests?cluster=east", `{"`+secret+`":1}`).Want(422)
	call("query", http.MethodGet, "/v1/nodes?token="+secret, nil).Want(422)
	call("mistaken", http.MethodDelete, "/v1/tokens/"+secret, nil).Want(404)
	call("long", http.MethodGet, "/"+strings.Repeat("x", 9000), nil).Want(404)
	c.Token = secret
	call("stranger", http.MethodGet, "/v1/nodes/a%0Ab", nil).Want(401)
	for id, want := range map[string]logLine{
		"minted":   {Level: "INFO", Message: "created a token"},
		"invalid":  {"INFO", "refused", "/v1/requests", 422, "invalid", "east", "BERTH_TOKEN"},
		"mistaken": {"INFO", "refused", "/v1/tokens/{id}", 404, "not_found", "", "BERTH_TOKEN"},
		"long":     {"INFO", "refused", "/" + strings.Repeat("x", 511), 404, "no_route", "", ""},
		"stranger": {"INFO", "refused", "/v1/nodes/a\nb", 401, "unauthorized", "", ""},
	} {
		var got logLine
		if err := json.Unmarshal([]byte(p.Await(`\{.*"request_id":"` + id + `"\}`)[0]), &got); err != nil || got != want {
			t.Errorf("%s: got %+v (%v), want %+v", id, got, err, want)
		}
	}
	for _, hidden := range []string{token, secret, "quiet"} {
		if strings.Contains(p.Output(), hidden) {
			t.Errorf("the output has %q", hidden)
		}
	}
}

func TestLogLevels(t *testing.T) {
	for level, want := range map[string]string{"debug": "answered refused", "info": "refused", "WARN": ""} {
		p := berthd(t, nil, "--log-level", level)
		c := &apitest.Client{TB: t, URL: p.URL()}
		c.Get("/v1/nodes").OK()
		c.Get("/v1/nodes/none").Want(404)
		if p.Send(syscall.SIGTERM); p.Wait() != 0 {
			t.Error("the server did not end well")
		}
		var got []string
		for _, match := range regexp.MustCompile(`msg=(\w+) method=GET .* request_id=\w+\n`).FindAllStringSubmatch(p.Output(), -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s logs %q, want %q", level, got, want)
		}
	}
}

func TestAForwardedCallHasOneIDInBothLogs(t *testing.T) {
	database := testdb.Postgres(t)
	leader, c := serve(t, database)
	c.Post("/v1/nodes", oneNode).OK()
	follower, c := serve(t, database)
	line := `status=404 .* request_id=` + c.Get("/v1/nodes/none").Want(404).Header.Get("X-Request-Id") + `\n`
	leader.Await(line)
	follower.Await(line)
}

func TestVersionNeedsNoSettingsAndLeavesNoFile(t *testing.T) {
	p := berthd(t, []string{"BERTH_LISTEN=0.0.0.0:0"}, "--version")
	code := p.Wait()
	if files, err := os.ReadDir(p.Dir); code != 0 || p.Output() != "berthd (devel)\n" || len(files) > 0 || err != nil {
		t.Errorf("exit code %d, output %q, files %v (%v)", code, p.Output(), files, err)
	}
}
