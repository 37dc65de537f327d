package access_test

import (
	"bufio"
	"bytes"
	"fmt"
	"iter"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

// secret is in the command and the environment of every spec.
const secret = "hunter2hunter2"

func specOf(name string) string {
	return fmt.Sprintf(`name: %s
pods:
  db:
    count: 1
    tasks:
      server:
        goal: RUNNING
        cmd: ./db --password %[2]s
        env: {PASSWORD: %[2]s}
        cpus: 1
        memory: 256
        volume: {path: data, type: ROOT, size: 100}
`, name, secret)
}

func install(c *apitest.Client, name string) {
	c.TB.Helper()
	c.Put("/v1/services/"+name, specOf(name)).Want(201)
	c.Post("/v1/services/"+name+"/pods/db-0/place", nil).OK()
}

var parameter = regexp.MustCompile(`\{\w+\}`)

// operations yields the method and path of every /v1 route that the API has, about one service.
func operations(t *testing.T, service string) iter.Seq2[string, string] {
	document, err := apitest.Document()
	if err != nil {
		t.Fatal(err)
	}
	return func(yield func(string, string) bool) {
		for path, item := range document.Paths.Map() {
			filled := parameter.ReplaceAllString(strings.NewReplacer("{service}", service, "{pod}", "db-0").Replace(path), "x")
			for method := range item.Operations() {
				if strings.HasPrefix(path, "/v1/") && !yield(method, filled) {
					return
				}
			}
		}
	}
}

func TestEveryRouteNeedsATokenForItsCluster(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), closed)
	stranger, east := apitest.Client{TB: t, URL: s.URL}, mint(&s.Client, `"scope":"admin","clusters":["east"]`)
	for method, path := range operations(t, "a") {
		stranger.Do(method, path, nil).Want(401)
		for _, query := range []string{"", "?cluster=", "?cluster=west", "?cluster=west&cluster=east", "?cluster=east;"} {
			east.Do(method, path+query, nil).Refused(403, "", "other_cluster")
		}
		east.Do(method, path+"?cluster=east&cluster=west", nil).Refused(422, "cluster", "duplicate")
	}
	east.Post("/v1/nodes?cluster=east", oneNode).OK()
}

func TestAServiceTokenIsRefusedEverywhereElse(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), closed)
	mine := mint(&s.Client, `"scope":"admin","services":["mine"]`)
	for method, path := range operations(t, "theirs") {
		if strings.HasPrefix(path, "/v1/tokens") {
			continue
		}
		queries := []string{"", "?service=", "?service=/", "?service=theirs", "?service=mine/"}
		if method != http.MethodGet || strings.Count(path, "/") > 2 {
			queries = append(queries, "?service=mine")
		}
		for _, query := range queries {
			mine.Do(method, path+query, nil).Refused(403, "", "other_service")
		}
	}
	for _, list := range []string{"nodes", "requests", "services", "queues", "config", "export", "fleet", "drains"} {
		mine.Get("/v1/"+list+"?service=mine").Refused(403, "", "other_service")
	}
	for _, path := range []string{"/metrics", "/debug/pprof/heap"} {
		mine.Get(path+"?service=mine").Refused(403, "", "other_service")
	}
	mine.Get("/v1/tasks?service=mine&service=theirs").Want(422)
	mine.Put("/v1/services/mine", specOf("theirs")).Refused(422, "name", "name_mismatch")
}

func TestAServiceTokenSeesOnlyItsOwn(t *testing.T) {
	each(t, func(t *testing.T, s *apitest.Server) {
		s.Post("/v1/nodes", oneNode).OK()
		s.Post("/v1/requests", `{"id":"theirs","resources":{"cpus":1},"volumes":[{"path":"d","type":"ROOT","size":1}]}`).OK()
		install(&s.Client, "theirs")
		install(&s.Client, "mine-and-theirs")
		mine := mint(&s.Client, `"scope":"write","services":["mine"]`)
		install(mine.Client, "mine")

		for _, list := range []string{"tasks", "volumes", "pods", "reservations"} {
			for _, query := range []string{"", "&node=n1", "&after=a", "&limit=1"} {
				body := mine.Get("/v1/" + list + "?service=mine" + query).OK().Body
				if bytes.Contains(body, []byte("theirs")) || query != "&after=a" && !bytes.Contains(body, []byte(`"mine"`)) {
					t.Errorf("%s%s: %s", list, query, body)
				}
			}
		}
		for _, path := range []string{"/v1/tasks?service=mine&request=theirs", "/v1/volumes?service=mine&request=theirs", "/v1/services/mine/reservations?node=n1"} {
			if body := mine.Get(path).OK().Body; bytes.Contains(body, []byte("theirs")) {
				t.Errorf("%s: %s", path, body)
			}
		}
		before := s.Get("/v1/services/theirs/reservations").Body
		for _, id := range regexp.MustCompile(`\{"id":"([^"]+)","service"`).FindAllSubmatch(before, -1) {
			mine.Delete("/v1/services/mine/reservations/" + string(id[1])).Want(404)
		}
		mine.Get("/v1/services/mine/pods/..%2Ftheirs%2Fdb-0").Want(404)

		mine.Delete("/v1/services/mine").OK()
		lines := bufio.NewScanner(watch(mine.Client, "after=0&service=mine"))
		for !strings.Contains(lines.Text(), `"releasing"`) {
			if !lines.Scan() || strings.Contains(lines.Text(), "theirs") || strings.Contains(lines.Text(), `"kind":"node"`) {
				t.Fatalf("the stream has %q, %v", lines.Text(), lines.Err())
			}
		}
	})
}

func TestAReadTokenSeesNoSecret(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), closed)
	s.Post("/v1/nodes", oneNode).OK()
	install(&s.Client, "db")
	version := apitest.As[struct {
		Version string `json:"version"`
	}](s.Get("/v1/services/db")).Version
	reader, writer := mint(&s.Client, `"scope":"read"`), mint(&s.Client, `"scope":"write"`)
	task := regexp.MustCompile(`"id":"([^"]*db-0-server[^"]*)"`).FindStringSubmatch(string(s.Get("/v1/tasks").Body))[1]
	s.Post("/v1/services/db/statuses", fmt.Sprintf(`{"task_id":{"value":%q},"state":"TASK_RUNNING","message":"ran ./db --password %s",
		"labels":{"labels":[{"key":"password","value":%[2]q}]}}`, task, secret)).OK()
	s.Put("/v1/services/db/properties/x", secret).OK()
	names := strings.NewReplacer("/versions/x", "/versions/"+version, "/v1/tasks/x", "/v1/tasks/"+task, "/db/tasks/x", "/db/tasks/db-0-server")
	for method, path := range operations(t, "db") {
		path = names.Replace(path)
		if path != "/v1/events" && bytes.Contains(reader.Do(method, path, nil).Body, []byte(secret)) {
			t.Errorf("%s %s shows a secret to a read token", method, path)
		}
	}
	for _, path := range []string{"", "/properties/x", "/statuses", "/tasks/db-0-server", "/pods"} {
		if !bytes.Contains(writer.Get("/v1/services/db"+path).Body, []byte(secret)) {
			t.Errorf("%q hides it from a write token", path)
		}
	}
	if statuses := reader.Get("/v1/services/db/statuses").Body; !bytes.Contains(statuses, []byte("TASK_RUNNING")) {
		t.Errorf("a read token must see the state: %s", statuses)
	}
}
