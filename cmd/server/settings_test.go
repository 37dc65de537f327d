//go:build linux

package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
	"github.com/berth/berth/internal/testdb/process"
)

func TestMain(m *testing.M) { process.Main(m) }

// berthd runs the daemon on a free port, unless args name another.
func berthd(t *testing.T, env []string, args ...string) *process.Process {
	t.Helper()
	return process.Start(t, process.Build(t, process.Berthd), append([]string{"BERTH_LISTEN=127.0.0.1:0"}, env...), args...)
}

func serve(t *testing.T, database string) (*process.Process, *apitest.Client) {
	t.Helper()
	p := berthd(t, nil, "--database", database)
	return p, &apitest.Client{TB: t, URL: p.URL()}
}

func refused(t *testing.T, p *process.Process, want string) {
	t.Helper()
	if code := p.Wait(); code != 1 || !strings.Contains(p.Output(), want) {
		t.Errorf("exit code %d, want 1 and %q in:\n%s", code, want, p.Output())
	}
}

func TestBadSettingsAreRefusedAndLeaveNoFile(t *testing.T) {
	for args, want := range map[string]string{
		"--listen 0.0.0.0:0":                    "needs a token",
		"--listen :0":                           "needs a token",
		"--listen [::]:0":                       "needs a token",
		"--listen 8080":                         "host:port",
		"--advertise ftp://127.0.0.1":           "--advertise must be a URL",
		"--tls-cert cert.pem":                   "go together",
		"--tls-cert cert.pem --tls-key key.pem": "read --tls-cert",
		"--retention 0s":                        "above 0",
		"--log-format xml":                      "text or json",
		"--log-level loud":                      "debug, info, warn or error",
		"--database mysql://127.0.0.1/berth":    "postgres:// URL",
		"--database :memory:":                   "postgres:// URL",
		"--database postgres:/127.0.0.1/berth":  "postgres:// URL",
		"--database 127.0.0.1:5432/berth":       "postgres:// URL",
		"--database=":                           "--database is empty",
		"--tls-cert= --tls-key=":                "is empty",
		"--tls-cert c --tls-key k --advertise http://127.0.0.1": "https:// URL",
		"--port 1": "not defined: -port",
		"serve":    "only flags",
	} {
		p := berthd(t, []string{"BERTH_TOKEN= "}, strings.Fields(args)...)
		refused(t, p, want)
		if files, err := os.ReadDir(p.Dir); len(files) > 0 || err != nil {
			t.Errorf("%s left %v behind (%v)", args, files, err)
		}
	}
}

func TestFlagsOverrideTheEnvironment(t *testing.T) {
	env := map[string]string{"BERTH_LISTEN": "127.0.0.1:1", "BERTH_DATABASE": "env.db", "BERTH_ADVERTISE": "berth-1:8080"}
	s, err := readSettings([]string{"--database", "flag.db"}, func(name string) string { return env[name] }, t.Output())
	if err != nil || s.listen != "127.0.0.1:1" || s.database != "flag.db" || s.advertise != "http://berth-1:8080" {
		t.Errorf("got %+v, %v", s, err)
	}
	s, err = readSettings(nil, func(string) string { return "" }, t.Output())
	if err != nil || s.listen != "127.0.0.1:8080" || s.database != "data/berth.db" {
		t.Errorf("the defaults are %+v, %v", s, err)
	}
}

func TestTheDefaultDatabaseIsTheSameFromEveryDirectory(t *testing.T) {
	home := t.TempDir()
	first := berthd(t, []string{"HOME=" + home})
	(&apitest.Client{TB: t, URL: first.URL()}).Post("/v1/nodes", oneNode).OK()
	first.Kill()
	second := berthd(t, []string{"XDG_STATE_HOME=" + filepath.Join(home, ".local", "state")})
	(&apitest.Client{TB: t, URL: second.URL()}).Get("/v1/nodes/n1").OK()

	homeless := berthd(t, nil)
	homeless.URL()
	t.Chdir(homeless.Dir)
	if got := defaultDatabase(func(string) string { return home }); got != "data/berth.db" {
		t.Errorf("beside a file that is there, the default is %s", got)
	}
}

func TestSecondServerOnOneFileIsRefused(t *testing.T) {
	path, link := testdb.SQLite(t), filepath.Join(t.TempDir(), "link.db")
	first, c := serve(t, path)
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{path, link} {
		refused(t, berthd(t, nil, "--database", name), "another server is using this file")
	}
	c.Post("/v1/nodes", oneNode).OK()
	first.Kill()
	_, c = serve(t, link)
	c.Get("/v1/nodes/n1").OK()
}

func TestFileOfAnotherKindIsLeftAlone(t *testing.T) {
	path, text := testdb.SQLite(t), strings.Repeat("not a database\n", 100)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	refused(t, berthd(t, nil, "--database", path), "not a database")
	if after, err := os.ReadFile(path); string(after) != text {
		t.Errorf("the file changed (%v)", err)
	}
}

func TestNoOutputHoldsThePassword(t *testing.T) {
	// Nothing speaks Postgres here.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	for _, database := range []string{
		"postgres://berth:hunter2@HOST/berth",
		"postgres://berth@HOST/berth?password=hunter2",
		"postgres://berth:hunter2@HOST/berth?sslmode=wrong",
		"postgres://berth:hunter2%zz@HOST/berth",
		"postgres://berth:x@hunter2@HOST/berth",
		"postgres://HOST/hunter2@HOST/berth",
		"postgre://berth:hunter2@HOST/berth",
		"host=HOST password=hunter2",
	} {
		database = strings.ReplaceAll(database, "HOST", listener.Addr().String())
		env := []string{"BERTH_DATABASE=" + database, "BERTH_TOKEN=hunter2"}
		for _, args := range [][]string{nil, {"--help"}, {database}, {"--databse=" + database}} {
			p := berthd(t, env, args...)
			if p.Wait(); p.Output() == "" || strings.Contains(p.Output(), "hunter2") {
				t.Errorf("%s with %q printed:\n%s", database, args, p.Output())
			}
		}
	}
}
