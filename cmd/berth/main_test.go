package main

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/client"
	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// shell runs commands with one environment.
type shell struct {
	t                 *testing.T
	url, token, stdin string
	plainHTTP         string
}

// want runs a command line that must exit with a code, and returns what it printed.
func (sh shell) want(code int, args ...string) (stdout, stderr string) {
	sh.t.Helper()
	var out, errs bytes.Buffer
	if got := run(sh.t.Context(), args, sh.getenv, strings.NewReader(sh.stdin), &out, &errs); got != code {
		sh.t.Fatalf("berth %q exits with %d, want %d:\n%s%s", args, got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

// shows runs a command line that must exit with a code and print some text.
func (sh shell) shows(code int, text string, args ...string) {
	sh.t.Helper()
	if stdout, stderr := sh.want(code, args...); !strings.Contains(strings.Join(strings.Fields(stdout+stderr), " "), text) {
		sh.t.Errorf("berth %q does not print %q:\n%s%s", args, text, stdout, stderr)
	}
}

// do is shows for a command line without quotes.
func (sh shell) do(code int, line string, texts ...string) string {
	sh.t.Helper()
	stdout, stderr := sh.want(code, strings.Fields(line)...)
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(stdout+stderr), " "), text) {
			sh.t.Errorf("berth %s does not print %q:\n%s%s", line, text, stdout, stderr)
		}
	}
	return stdout
}

// fed returns the shell with something on standard input.
func (sh shell) fed(input string) shell {
	sh.stdin = input
	return sh
}

// jsonOf runs a command line with -o json.
func jsonOf[T any](sh shell, code int, line string) (decoded T) {
	sh.t.Helper()
	if stdout := sh.do(code, line+" -o json"); json.Unmarshal([]byte(stdout), &decoded) != nil {
		sh.t.Fatalf("berth %s prints no JSON of its kind: %s", line, stdout)
	}
	return decoded
}

// background starts a command line. Its lines can be read as they come, and the function waits for its exit code.
func (sh shell) background(ctx context.Context, line string) (*bufio.Scanner, func() int) {
	in, out := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer out.Close()
		code <- run(ctx, strings.Fields(line), sh.getenv, strings.NewReader(""), out, out)
	}()
	return bufio.NewScanner(in), func() int {
		_, _ = io.Copy(io.Discard, in)
		return <-code
	}
}

func (sh shell) getenv(name string) string {
	return map[string]string{"BERTH_URL": sh.url, "BERTH_TOKEN": sh.token, "BERTH_PLAIN_HTTP": sh.plainHTTP}[name]
}

// wantLine reads the next line, which must hold some text.
func wantLine(t *testing.T, lines *bufio.Scanner, text string) {
	t.Helper()
	if !lines.Scan() || !strings.Contains(lines.Text(), text) {
		t.Fatalf("the next line is %q, and lacks %q", lines.Text(), text)
	}
}

func serve(t *testing.T, database string) (*apitest.Server, shell) {
	s := apitest.Start(t, database, apitest.Options{Token: "owner"})
	return s, shell{t: t, url: s.URL, token: s.Token}
}

func TestUsage(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	sh.shows(0, "BERTH_URL", "--help")
	for _, args := range [][]string{{"frob"}, {"tokens", "frob"}, {"export"}, {"check", "--frob"}, {"check", "-o", "xml"}, {"check", "--cluster="}} {
		sh.shows(exitUsage, "--help", args...)
	}
	sh.do(0, "--version", "berth version ")
	for line, fault := range map[string]string{
		"nodes get": "NODE is missing", "nodes get a b": `"b" is one argument too many`, "pods delete store .. --yes": `POD cannot be ".."`,
		"place": "size", "place --cpus 1 --resource cpus=2": "cpus is given twice", "place --resource seats": "NAME=VALUE",
		"place --cpus 1 --port 8080": "NAME=NUMBER", "place --cpus 1 --port a=b": "NAME=NUMBER", "place --cpus 1 --volume data": "PATH:SIZE",
		"place --cpus 1 --ttl 1ms": "whole seconds", "place --cpus 1 --timeout 1s": "needs --wait", "place --cpus 1 --wait --no-wait": "no-wait",
		"place --cpus 1 -f -": "file", "nodes put a --cpus 1 --mount /a": "ROOT:SIZE", "apply": "file",
		"export": "FILE is missing", "import a b": `"b" is one argument too many`, "tokens create": "NAME is missing",
		"nodes cordon": "NODE is missing", "tasks release a ..": `TASK cannot be ".."`, "queues show": `queues has no command "show"; it has list`,
		"tasks list --node=": "empty", "watch --service= --count 1": "empty", "nodes drain --rack r --zone=": "empty", "nodes drain a --id=": "empty",
		"place --cpus 1 --id=": "empty", "place --cpus 1 --node=": "empty",
	} {
		sh.do(exitUsage, line, fault, "--help")
	}
	sh.url = "localhost"
	sh.shows(exitUsage, "BERTH_URL", "check")
}

func TestSeveralAtOnce(t *testing.T) {
	_, sh := serve(t, testdb.SQLite(t))
	for _, id := range []string{"a", "b", "c"} {
		sh.do(0, "nodes put "+id+" --cpus 2")
		sh.do(0, "place --count 2 --cpus 1 --id "+id)
	}
	if table := sh.do(0, "nodes cordon a b", "a cordoned", "b cordoned"); strings.Count(table, "STATE") != 1 {
		t.Errorf("the nodes are not in one table:\n%s", table)
	}
	sh.do(exitNotFound, "nodes uncordon a typo b", "a ready", `no node "typo"`)
	sh.do(0, "nodes list --partition=", "b cordoned")
	sh.do(0, "nodes down a b -o json", `"id": "a"`, `"id": "b"`)
	sh.do(0, "tasks release a.0 a.1", "task a.0", "task a.1")
	sh.do(exitNotFound, "requests release b c typo", "request b", "request c")
	sh.do(0, "nodes delete a b c", "node a", "node b", "node c")
}

func TestTokens(t *testing.T) {
	_, owner := serve(t, testdb.SQLite(t))
	owner.shows(0, `"tokens": []`, "tokens", "list", "-o", "json")
	holder := owner
	holder.token, _ = owner.want(0, "tokens", "create", "team", "--scope", "Admin", "--clusters", "east, west", "--services", "/data/kafka")
	holder.shows(0, "team admin east,west data__kafka", "tokens", "list", "--cluster", "east")
	holder.shows(exitDenied, "limited to the clusters", "tokens", "list")
	owner.shows(exitRefused, "services: must name at least one", "tokens", "create", "a", "--services", "")
	owner.shows(exitRefused, "clusters[0]: must not contain", "tokens", "create", "a", "--scope", "root", "--clusters", "a/b")
	owner.shows(0, `"clusters": [ "north" ]`, "tokens", "create", "a", "--cluster", "north", "-o", "json")

	var list client.TokenList
	stdout, _ := owner.want(0, "tokens", "list", "-o", "json")
	if err := json.Unmarshal([]byte(stdout), &list); err != nil || len(list.Tokens) != 2 {
		t.Fatalf("%v: %s", err, stdout)
	}
	owner.want(0, "tokens", "revoke", list.Tokens[0].ID)
	owner.want(exitNotFound, "tokens", "revoke", list.Tokens[0].ID)
	holder.shows(exitDenied, "BERTH_TOKEN", "tokens", "list", "--cluster", "east")
}

func TestExportAndImport(t *testing.T) {
	source, from := serve(t, testdb.SQLite(t))
	source.Put("/v1/nodes/n1", `{"resources":{"cpus":4}}`).OK()
	source.Post("/v1/requests", `{"id":"job","count":2,"resources":{"cpus":1}}`).OK()
	file := filepath.Join(t.TempDir(), "backup.jsonl")
	if err := os.WriteFile(file, []byte("older"), 0o644); err != nil {
		t.Fatal(err)
	}
	from.shows(0, "CLUSTER REVISION RECORDS default 2 ", "export", file)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the export must be its owner's alone: %v, %v", info, err)
	}
	from.want(exitNotFound, "export", file, "--cluster", "typo")
	from.shows(exitFailed, "not a regular file", "export", filepath.Dir(file))

	target, to := serve(t, testdb.Postgres(t))
	to.shows(0, "nothing changed", "import", file, "--dry-run")
	to.shows(0, "requests 1 tasks 2", "import", file)
	target.Get("/v1/tasks/job.1").OK()
	to.shows(0, "No differences", "check")
	to.shows(exitRefused, "must be empty", "import", file)
	to.want(exitFailed, "import", file+".absent")

	from.stdin, _ = to.want(0, "export", "-")
	from.shows(0, `"tasks": 2`, "import", "-", "--cluster", "back", "-o", "json")
	from.stdin = from.stdin[:len(from.stdin)/2]
	from.shows(exitRefused, "cut short", "import", "-", "--cluster", "half")
}

func TestAnExportThatIsCutShortReplacesNothing(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	s.Put("/v1/nodes/n1", `{"resources":{"cpus":4}}`).OK()
	folder := t.TempDir()
	file := filepath.Join(folder, "backup.jsonl")
	sh.want(0, "export", file)
	good, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	cutting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(good[:bytes.LastIndex(good, []byte(`{"records"`))])
	}))
	defer cutting.Close()
	sh.url = cutting.URL
	sh.shows(exitFailed, "cut short", "export", file)
	sh.shows(exitFailed, "not Berth's", "check")
	kept, _ := os.ReadFile(file)
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || !bytes.Equal(kept, good) {
		t.Errorf("the folder has %v, and the file %q", entries, kept)
	}
}

func TestCheckSaysNo(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	s.Put("/v1/nodes/n1", `{"resources":{"cpus":4}}`).OK()
	db, err := sql.Open("sqlite", s.Database+"?_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`DELETE FROM nodes`); err != nil {
		t.Fatal(err)
	}
	sh.shows(exitNo, "nodes n1 missing", "check")
	sh.shows(exitNo, `"consistent": false`, "check", "-o", "json")
}

func TestAServerThatIsAway(t *testing.T) {
	for _, handler := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no upstream", http.StatusBadGateway) },
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		proxy := httptest.NewServer(handler)
		t.Cleanup(proxy.Close)
		shell{t: t, url: proxy.URL}.want(exitUnavailable, "check")
		proxy.Close()
		shell{t: t, url: proxy.URL}.shows(exitUnavailable, "berthd is running", "check")
	}
}

// A script must take none of these for an outage, a refusal or a missing node.
func TestAWrongURL(t *testing.T) {
	s, sh := serve(t, testdb.SQLite(t))
	secure := httptest.NewTLSServer(http.NotFoundHandler())
	defer secure.Close()
	for url, hint := range map[string]string{
		s.URL + "/v1": "Check BERTH_URL", strings.Replace(s.URL, "http", "https", 1): "Check BERTH_URL",
		strings.Replace(secure.URL, "https", "http", 1): "https://", secure.URL: "SSL_CERT_FILE",
	} {
		sh.url = url
		sh.do(exitFailed, "nodes get n1", hint)
	}
}
