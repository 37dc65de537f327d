// Package stored_test opens what each release has stored. testdata/README.md says how to add a release.
package stored_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/testdb"
)

// release is what one release stored in one store, and said about it.
type release struct {
	recording
	calls  []call
	dump   string
	export []byte
}

func eachRelease(t *testing.T, test func(t *testing.T, r *release, database string)) {
	dumps := must(filepath.Glob("testdata/*/sqlite.sql"))(t)
	if len(dumps) == 0 {
		t.Fatal("testdata has no release")
	}
	for _, dump := range dumps {
		folder := filepath.Dir(dump)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			testdb.Each(t, func(t *testing.T, database string) {
				read := func(suffix string) []byte {
					return must(os.ReadFile(filepath.Join(folder, storeOf(database)+suffix)))(t)
				}
				lines := slices.Collect(bytes.Lines(read("-calls.jsonl")))
				r := &release{recording: decode[recording](t, lines[0]), dump: string(read(".sql")), export: read("-export.jsonl")}
				for _, line := range lines[1:] {
					r.calls = append(r.calls, decode[call](t, line))
				}
				test(t, r, database)
			})
		})
	}
}

func decode[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestADumpOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r *release, database string) {
		db := connect(t, database)
		must(db.Exec(r.dump))(t)
		history := texts(t, db, `SELECT doc FROM events WHERE cluster = 'default' ORDER BY revision`)
		s := apitest.Start(t, database, apitest.Options{Token: owner, At: r.Time})
		if got := revision(s); got != r.Revision {
			t.Fatalf("the revision is %d, want %d", got, r.Revision)
		}
		r.isWholeIn(t, s)
		replays(t, s, history, r.Revision)

		scheduler := apitest.Client{TB: t, URL: s.URL, Token: r.Token}
		scheduler.Get("/v1/services/local/pods").OK()
		scheduler.Get("/v1/services/mesos/pods").Refused(http.StatusForbidden, "", "other_service")
		scheduler.Get("/v1/services/local/pods?cluster=east").Refused(http.StatusForbidden, "", "other_cluster")
		workGoesOn(t, s)
	})
}

func TestAnExportImportsWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r *release, database string) {
		s := apitest.Start(t, database, apitest.Options{Token: owner, At: r.Time})
		s.Post("/v1/import", r.export).OK()
		r.calls = slices.DeleteFunc(r.calls, func(c call) bool { return c.Path == "/v1/tokens" || strings.Contains(c.Path, "cluster=") })
		r.isWholeIn(t, s)
		workGoesOn(t, s)
	})
}

// isWholeIn wants every record as it was stored, every answer as it was given, and every retry to change nothing.
func (r *release) isWholeIn(t *testing.T, s *apitest.Server) {
	before := revision(s)
	got := records(t, s.Get("/v1/export").OK().Body)
	if fault := lost(records(t, r.export), got); fault != "" {
		t.Errorf("the export%s", fault)
	}
	for _, c := range r.calls {
		// An import moves the revision, and messages are for people.
		if fault := lost(decode[any](t, c.Answer), apitest.As[any](s.Do(c.Method, c.Path, c.Body).Want(http.StatusOK)), "revision", "message"); fault != "" {
			t.Errorf("%s %s %.40s: the answer%s", c.Method, c.Path, c.Body, fault)
		}
	}
	if after := revision(s); after != before {
		t.Errorf("the retries took the revision from %d to %d", before, after)
	}
	consistent(t, s)
}

func records(t *testing.T, export []byte) map[string]any {
	lines, tables := slices.Collect(bytes.Lines(export)), map[string]any{}
	for _, line := range lines[1 : len(lines)-1] {
		entry := decode[map[string]any](t, line)
		table := fmt.Sprint(entry["table"])
		list, _ := tables[table].([]any)
		tables[table] = append(list, entry["record"])
	}
	return tables
}

// lost describes the first thing in old that now lacks or has otherwise. An object may have gained fields.
func lost(old, now any, ignored ...string) string {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(old)) {
			if fault := lost(old[name], fields[name], ignored...); fault != "" && !slices.Contains(ignored, name) {
				return "." + name + fault
			}
		}
	case []any:
		items, _ := now.([]any)
		if len(items) != len(old) {
			return fmt.Sprintf(" has %d items, want %d", len(items), len(old))
		}
		for i := range old {
			if fault := lost(old[i], items[i], ignored...); fault != "" {
				return fmt.Sprintf("[%d]%s", i, fault)
			}
		}
	default:
		if old != now {
			return fmt.Sprintf(" is %v, want %v", now, old)
		}
	}
	return ""
}

func consistent(t *testing.T, s *apitest.Server) {
	t.Helper()
	if report := s.Get("/v1/check"); apitest.As[map[string]any](report)["consistent"] != true {
		t.Errorf("the check says %s", report.Body)
	}
}

// replays wants the stored events from a stream, and a filter to know every kind in them.
func replays(t *testing.T, s *apitest.Server, rows []string, last int64) {
	var stored []any
	kinds := map[string]bool{}
	for _, row := range rows {
		stored = append(stored, decode[[]any](t, []byte(row))...)
		for _, e := range decode[[]event.Event](t, []byte(row)) {
			for _, change := range e.Changes {
				kinds[change.Kind] = true
			}
		}
	}
	for _, query := range []string{"", "&kind=" + strings.Join(slices.Collect(maps.Keys(kinds)), ",")} {
		if fault := lost(stored, decode[any](t, events(s, query, last))); fault != "" {
			t.Errorf("with %q, the events%s", query, fault)
		}
	}
}

func workGoesOn(t *testing.T, s *apitest.Server) {
	shows := func(answer *apitest.Response, want string) {
		t.Helper()
		if fault := lost(decode[any](t, []byte(want)), apitest.As[any](answer)); fault != "" {
			t.Errorf("%s\nin %s", fault, answer.Body)
		}
	}
	s.Post("/v1/requests", `{"id":"train","resources":{"cpus":1}}`).Refused(http.StatusConflict, "id", "id_in_use")
	shows(s.Post("/v1/requests", `{"id":"next","node":"n1","resources":{"cpus":1},"ports":[{"name":"http","port":32000}]}`), `{"state":"waiting"}`)
	s.Delete("/v1/requests/pinned").OK()
	shows(s.Get("/v1/requests/next"), `{"tasks":[{"ports":{"http":32000}}]}`)
	s.Delete("/v1/tasks/filler.0").OK()
	shows(s.Get("/v1/requests/urgent"), `{"state":"placed"}`)
	shows(s.Post("/v1/services/local/pods/db-1/place", nil), `{"placed":true}`)

	// The drain is under way already, unless the release had none.
	s.Put("/v1/nodes/edge2", spareEdge).OK()
	shows(s.Post("/v1/drains", retire), `{"state":"draining","remaining":2}`)
	old := apitest.As[struct {
		Tasks []named `json:"tasks"`
	}](s.Get("/v1/services/local/pods/web-0")).Tasks[0]
	shows(s.Post("/v1/services/local/pods/web-0/place", `{"replace":true}`), `{"node":"edge2"}`)
	(&fixture{Server: s}).report("local", old.ID, "TASK_KILLED")
	s.Delete("/v1/tasks/part.0").OK()
	shows(s.Get("/v1/drains/retire"), `{"state":"drained"}`)

	const reuse = `{"id":"gone","resources":{"cpus":1}}`
	s.Post("/v1/requests", reuse).Refused(http.StatusConflict, "id", "id_in_use")
	s.Advance(61 * time.Minute)
	s.Get("/v1/tasks/hold.0").Want(http.StatusNotFound)
	s.Post("/v1/requests", reuse).Want(http.StatusCreated)
	s.Restart()
	consistent(t, s)
}
