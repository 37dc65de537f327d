package operations_test

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/domain/lease"
	"github.com/berth/berth/internal/domain/ledger"
	"github.com/berth/berth/internal/engine"
	"github.com/berth/berth/internal/testdb"
)

func TestMain(m *testing.M) { apitest.Main(m) }

const (
	ownerToken = "the-token-of-the-owner"
	oneNode    = `{"nodes":[{"id":"n1","resources":{"cpus":8}}]}`
)

// series is a scrape's values by name and labels, written without quotes.
type series map[string]float64

func scrape(c *apitest.Client, query string) series {
	c.TB.Helper()
	all := series{}
	for line := range strings.Lines(string(c.Get("/metrics" + query).OK().Body)) {
		if space := strings.LastIndexByte(line, ' '); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			if err != nil {
				c.TB.Fatal(err)
			}
			all[strings.ReplaceAll(line[:space], `"`, "")] = value
		}
	}
	return all
}

func (s series) want(t *testing.T, wanted series) {
	t.Helper()
	for name, want := range wanted {
		if got, found := s[name]; !found || got != want {
			t.Errorf("%s is %v (found: %t), want %v", name, got, found, want)
		}
	}
}

func (s series) with(text string) (names []string) {
	for name := range s {
		if strings.Contains(name, text) {
			names = append(names, name)
		}
	}
	return names
}

// await waits for a series, since a call is counted just after its answer is sent.
func await(t *testing.T, c *apitest.Client, name string, want float64) {
	t.Helper()
	testdb.Eventually(t, name, func() bool {
		got, found := scrape(c, "")[name]
		return found && got == want
	})
}

func mint(s *apitest.Server, grant string) *apitest.Client {
	s.TB.Helper()
	secret := apitest.As[struct {
		Secret string `json:"secret"`
	}](s.Post("/v1/tokens", `{"name":"minted",`+grant+`}`)).Secret
	return &apitest.Client{TB: s.TB, URL: s.URL, Token: secret}
}

func TestGaugesShowWhatAClusterHolds(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Put("/v1/config", `{"queues":[{"name":"root.a","guaranteed":{"cpus":4},"maximum":{"cpus":6}},{"name":"root.b","guaranteed":{"gpus":1}},{"name":"root.idle"}]}`).OK()
		s.Post("/v1/nodes", `{"nodes":[{"id":"n1","resources":{"cpus":8,"disk":100,"gpus":1}},{"id":"n2","resources":{"cpus":4}},
			{"id":"n3","resources":{"cpus":16},"state":"down"},{"id":"n4","resources":{"cpus":2,"fpgas":3},"partition":"odd"}]}`).OK()
		s.Post("/v1/requests", `{"queue":"root.a","node":"n2","resources":{"cpus":1}}`).OK()
		s.Put("/v1/nodes/n2", `{"resources":{"cpus":4},"state":"cordoned"}`).OK()
		for _, id := range []string{"stays", "goes"} {
			s.Post("/v1/requests", `{"id":"`+id+`","queue":"root.a","resources":{"cpus":1.5,"gpus":0.25},"volumes":[{"path":"d","type":"ROOT","size":10}]}`).OK()
		}
		s.Delete("/v1/requests/goes").OK()
		s.Post("/v1/requests", `{"queue":"root.b","resources":{"gpus":1}}`).OK()
		revision := apitest.As[struct {
			Revision float64 `json:"revision"`
		}](s.Get("/v1/nodes")).Revision
		for range 2 {
			s.Get("/readyz").OK()
			all := scrape(&s.Client, "")
			all.want(t, series{
				"berth_cluster_up{cluster=default}":                                             1,
				"berth_cluster_revision{cluster=default}":                                       revision,
				"berth_nodes{cluster=default,state=ready}":                                      2,
				"berth_nodes{cluster=default,state=cordoned}":                                   1,
				"berth_nodes{cluster=default,state=down}":                                       1,
				"berth_tasks{cluster=default}":                                                  2,
				"berth_waiting_requests{cluster=default}":                                       1,
				"berth_volumes{cluster=default,state=attached}":                                 1,
				"berth_volumes{cluster=default,state=kept}":                                     1,
				"berth_volumes{cluster=default,state=releasing}":                                0,
				"berth_resource_capacity{cluster=default,partition=,resource=cpus}":             12,
				"berth_resource_used{cluster=default,partition=,resource=cpus}":                 2.5,
				"berth_resource_free{cluster=default,partition=,resource=cpus}":                 6.5,
				"berth_resource_used{cluster=default,partition=,resource=disk}":                 20,
				"berth_resource_used{cluster=default,partition=,resource=gpus}":                 0.25,
				"berth_resource_free{cluster=default,partition=odd,resource=fpgas}":             3,
				"berth_queue_used{cluster=default,partition=,queue=root,resource=cpus}":         2.5,
				"berth_queue_used{cluster=default,partition=,queue=root.a,resource=cpus}":       2.5,
				"berth_queue_guaranteed{cluster=default,partition=,queue=root.a,resource=cpus}": 4,
				"berth_queue_maximum{cluster=default,partition=,queue=root.a,resource=cpus}":    6,
				"berth_queue_used{cluster=default,partition=,queue=root.b,resource=gpus}":       0,
				"berth_queue_guaranteed{cluster=default,partition=,queue=root.b,resource=gpus}": 1,
				"berth_queue_waiting_requests{cluster=default,partition=,queue=root.b}":         1,
			})
			if idle := all.with("root.idle"); len(idle) > 0 {
				t.Errorf("an idle queue has %q", idle)
			}
			s.Restart()
		}
	})
}

func TestCallsAreCountedByPatternAndNotByWhatACallerSends(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	s.Post("/v1/nodes", oneNode).OK()
	s.Get("/v1/nodes/n1").OK()
	for i := range 3 {
		name := "made-up-" + strconv.Itoa(i)
		s.Get("/v1/nodes/" + name + "?cluster=" + name).Want(404)
		s.Get("/" + name).Want(404)
		s.Do(name, "/v1/nodes", nil).Want(405)
		s.Do(http.MethodGet, "/v1/nodes", nil, "Host", name).Want(403)
	}
	all := scrape(&s.Client, "")
	all.want(t, series{
		"berth_http_requests_total{method=GET,route=/v1/nodes/{id},status=200}":      1,
		"berth_http_requests_total{method=GET,route=/v1/nodes/{id},status=404}":      3,
		"berth_http_request_duration_seconds_count{method=GET,route=/v1/nodes/{id}}": 4,
		"berth_http_requests_total{method=other,route=other,status=403}":             3,
		"berth_http_requests_total{method=other,route=other,status=404}":             3,
		"berth_http_requests_total{method=other,route=other,status=405}":             3,
		"berth_commit_batch_size_sum":                                                1,
		"berth_commits_total{outcome=committed}":                                     1,
		"berth_commits_total{outcome=unknown}":                                       0,
	})
	if made := all.with("made-up"); len(made) > 0 {
		t.Errorf("a caller made the series %q", made)
	}
	for _, name := range []string{"berth_build_info{", "go_goroutines", "process_cpu_seconds_total"} {
		if len(all.with(name)) != 1 {
			t.Errorf("there is no %s", name)
		}
	}
}

func TestWatchersAreCountedWhileTheyWatch(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{})
	s.Get("/v1/events?after=9").Want(410)
	stream, err := http.Get(s.URL + "/v1/events")
	if err != nil {
		t.Fatal(err)
	}
	scrape(&s.Client, "").want(t, series{"berth_watchers{cluster=default}": 1})
	stream.Body.Close()
	await(t, &s.Client, "berth_watchers{cluster=default}", 0)
}

// stalling is a store whose commits, once it is armed, wait for the error to end with.
type stalling struct {
	engine.Store
	armed   atomic.Bool
	entered chan struct{}
	outcome chan error
}

func (s *stalling) Commit(ctx context.Context, held lease.Lease, changes []ledger.Change, events []event.Event) error {
	if !s.armed.Swap(false) {
		return s.Store.Commit(ctx, held, changes, events)
	}
	close(s.entered)
	return <-s.outcome
}

func TestAStuckStoreStopsNeitherAScrapeNorHealth(t *testing.T) {
	store := &stalling{entered: make(chan struct{}), outcome: make(chan error, 1)}
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Store: func(real engine.Store) engine.Store {
		store.Store = real
		return store
	}})
	s.Post("/v1/nodes?cluster=sound", oneNode).OK()
	store.armed.Store(true)
	answered := make(chan *apitest.Response)
	go func() { answered <- s.Post("/v1/nodes", oneNode) }()
	<-store.entered
	s.Get("/healthz").OK()
	all := scrape(&s.Client, "")
	all.want(t, series{"berth_cluster_up{cluster=default}": 0, "berth_nodes{cluster=sound,state=ready}": 1})
	if shown := all.with("cluster=default"); len(shown) != 1 {
		t.Errorf("what is not committed shows in %q", shown)
	}
	store.outcome <- errors.New("the disk is gone")
	(<-answered).Want(503)
	scrape(&s.Client, "").want(t, series{"berth_commits_total{outcome=unknown}": 1, "berth_commit_duration_seconds_count": 2})
}

func TestATokenSeesTheMetricsOfItsClusters(t *testing.T) {
	s := apitest.Start(t, testdb.SQLite(t), apitest.Options{Token: ownerToken})
	for _, cluster := range []string{"default", "east", "west"} {
		s.Post("/v1/nodes?cluster="+cluster, oneNode).OK()
	}
	(&apitest.Client{TB: t, URL: s.URL}).Get("/metrics").Want(401)
	mint(s, `"scope":"read","services":["db"]`).Get("/metrics").Refused(403, "", "other_service")
	reader, narrow := mint(s, `"scope":"read"`), mint(s, `"scope":"read","clusters":["default","east"]`)
	narrow.Get("/metrics?cluster=west").Refused(403, "", "other_cluster")
	for _, c := range []struct {
		client   *apitest.Client
		query    string
		clusters int
	}{{reader, "", 3}, {reader, "?cluster=west", 1}, {reader, "?cluster=none", 0}, {narrow, "", 2}, {narrow, "?cluster=east", 1}} {
		all := scrape(c.client, c.query)
		if got := all.with("berth_cluster_up"); len(got) != c.clusters {
			t.Errorf("%q shows %q, want %d clusters", c.query, got, c.clusters)
		}
		if own := len(all) - len(all.with("{cluster=")); (own == 0) != (c.client == narrow) || c.client == narrow && all.with("west") != nil {
			t.Errorf("%q shows %d series of the replica, and %q", c.query, own, all.with("west"))
		}
	}
}

func TestAFollowerForwardsIDsAndKeepsItsOwnMetrics(t *testing.T) {
	database := testdb.Postgres(t)
	leader := apitest.Start(t, database, apitest.Options{})
	leader.Post("/v1/nodes", oneNode).OK()
	follower := apitest.Start(t, database, apitest.Options{})
	answer := follower.Do(http.MethodGet, "/v1/nodes/n2", nil, "X-Request-Id", "mine").Want(404)
	if ids := answer.Header.Values("X-Request-Id"); len(ids) != 1 || ids[0] != "mine" || answer.Header.Get("Berth-Leader") == "" {
		t.Errorf("the answer has %v", answer.Header)
	}
	follower.Do(http.MethodHead, "/readyz", nil).OK()
	for _, s := range []*apitest.Server{leader, follower} {
		await(t, &s.Client, "berth_http_requests_total{method=GET,route=/v1/nodes/{id},status=404}", 1)
	}
	if shown := scrape(&follower.Client, "").with("cluster="); len(shown) > 0 {
		t.Errorf("the follower shows %q", shown)
	}
}

func TestTheConsolesFilesAreCountedByTheirStatus(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		response, err := http.Get(s.URL + "/ui")
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		await(t, &s.Client, "berth_http_requests_total{method=other,route=other,status=302}", 1)
		await(t, &s.Client, "berth_http_requests_total{method=other,route=other,status=200}", 1)
	})
}
