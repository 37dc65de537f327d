package stored_test

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

func TestMain(m *testing.M) { apitest.Main(m) }

var recordAs = flag.String("record", "", "record what this release stores in a new `folder` of testdata")

const owner = "the-owner"

// call is a call with the answer that the recorded release gave.
type call struct {
	Method string         `json:"method"`
	Path   string         `json:"path"`
	Body   string         `json:"body,omitempty"`
	Answer jsontext.Value `json:"answer"`
}

// recording is what a release said about the database in a dump. Its file has a line for it, and then one for each call.
type recording struct {
	Time     time.Time `json:"time"`
	Revision int64     `json:"revision"`
	Token    string    `json:"token"` // stored, and limited to the service local in the default cluster
}

var reads = []string{
	"config", "queues", "nodes", "nodes?cluster=east", "requests", "requests/part", "requests/urgent", "tasks?ended", "volumes",
	"services", "services/local", "pods", "services/mesos/reservations", "services/local/statuses", "services/grid/task-infos",
	"services/grid/properties", "services/grid/overrides", "services/grid/lock", "services/mesos/versions", "services/moved/framework-id",
	"yarn/applications/etl-7", "storm/topologies/wc-1", "tokens",
	"drains", "drains/retire",
}

func storeOf(database string) string {
	if strings.Contains(database, "://") {
		return "postgres"
	}
	return "sqlite"
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func revision(s *apitest.Server) int64 {
	return apitest.As[struct {
		Revision int64 `json:"revision"`
	}](s.Get("/v1/nodes")).Revision
}

// events reads the stream from its start to a revision, as one list.
func events(s *apitest.Server, query string, until int64) jsontext.Value {
	ctx, cancel := context.WithTimeout(context.Background(), testdb.Patience)
	defer cancel()
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/v1/events?after=0"+query, nil))(s.TB)
	request.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.TB.Fatal(err)
	}
	defer response.Body.Close()
	var list []string
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if event, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			if list = append(list, event); strings.HasPrefix(event, fmt.Sprintf(`{"revision":%d,`, until)) {
				return jsontext.Value("[" + strings.Join(list, ",") + "]")
			}
		}
	}
	s.TB.Fatalf("the stream, with the status %d, ended after %d events", response.StatusCode, len(list))
	return nil
}

func TestRecord(t *testing.T) {
	if *recordAs == "" {
		t.Skip("it writes to testdata, and so needs -record")
	}
	folder := filepath.Join("testdata", *recordAs)
	if err := os.Mkdir(folder, 0o750); err != nil {
		t.Fatal(err)
	}
	testdb.Each(t, func(t *testing.T, database string) {
		f := &fixture{Server: apitest.Start(t, database, apitest.Options{Token: owner})}
		f.fill()
		issue := func(by, grant string) string {
			c := apitest.Client{TB: t, URL: f.URL, Token: by}
			return apitest.As[struct {
				Secret string `json:"secret"`
			}](c.Post("/v1/tokens", grant)).Secret
		}
		token := issue(issue(owner, `{"name":"parent","scope":"admin"}`), `{"name":"child","scope":"write","clusters":["default"],"services":["local"]}`)
		f.Restart()
		r := recording{f.Now().UTC(), revision(f.Server), token}
		calls := f.retries
		for _, path := range reads {
			calls = append(calls, call{Method: http.MethodGet, Path: "/v1/" + path})
		}
		lines := append(must(json.Marshal(r))(t), '\n')
		for _, c := range calls {
			c.Answer = f.Do(c.Method, c.Path, c.Body).Want(http.StatusOK).Body
			lines = append(append(lines, must(json.Marshal(c))(t)...), '\n')
		}
		export := f.Get("/v1/export").OK().Body
		if now := revision(f.Server); now != r.Revision {
			t.Fatalf("the retries took the revision from %d to %d", r.Revision, now)
		}
		f.Stop()
		dump := map[string]func(*testing.T, string) string{"sqlite": dumpSQLite, "postgres": dumpPostgres}[storeOf(database)]
		for suffix, text := range map[string][]byte{".sql": []byte(dump(t, database)), "-calls.jsonl": lines, "-export.jsonl": export} {
			if err := os.WriteFile(filepath.Join(folder, storeOf(database)+suffix), text, 0o600); err != nil {
				t.Error(err)
			}
		}
		t.Log("the stored fields that the fixture does not reach:", unreached(t, export))
	})
}

func connect(t *testing.T, database string) *sql.DB {
	db := must(sql.Open(strings.Replace(storeOf(database), "postgres", "pgx", 1), database))(t)
	t.Cleanup(func() { db.Close() })
	return db
}

// texts returns the one column of a query.
func texts(t *testing.T, db *sql.DB, query string, args ...any) (column []string) {
	rows, err := db.Query(query, args...)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		column = append(column, "")
		err = rows.Scan(&column[len(column)-1])
	}
	return must(column, cmp.Or(err, rows.Err()))(t)
}

func dumpSQLite(t *testing.T, path string) string {
	db := connect(t, path)
	statements := texts(t, db, `SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid`)
	for _, table := range texts(t, db, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`) {
		values := strings.Join(texts(t, db, `SELECT 'quote(' || name || ')' FROM pragma_table_info($1)`, table), ` || ', ' || `)
		statements = append(statements, texts(t, db, fmt.Sprintf(`SELECT 'INSERT INTO %s VALUES (' || %s || ')' FROM %[1]s`, table, values))...)
	}
	return "BEGIN;\n" + strings.Join(statements, ";\n") + ";\nCOMMIT;\n"
}

// dumpPostgres leaves out the schema's name and the session's settings, so that the dump loads wherever the search path points.
func dumpPostgres(t *testing.T, database string) string {
	address := must(url.Parse(database))(t)
	query := address.Query()
	schema := query.Get("search_path")
	query.Del("search_path")
	address.RawQuery = query.Encode()
	dump := must(exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", "--schema", schema, address.String()).Output())(t)
	noise := regexp.MustCompile(`(?m)^(--|\\|SET |SELECT pg_catalog.set_config|CREATE SCHEMA ).*\n|^\n|` + schema + `\.`)
	return noise.ReplaceAllString(string(dump), "")
}
