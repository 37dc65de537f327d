package durability_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/testdb"
)

// stream reads server-sent events, and only when asked to.
type stream struct {
	t     *testing.T
	lines *bufio.Reader
}

// watch takes headers as names and values in turn.
func watch(t *testing.T, s *apitest.Server, query string, headers ...string) *stream {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testdb.Patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/v1/events"+query, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	answer, err := http.DefaultClient.Do(request) //nolint:bodyclose // the end of its context does
	if err != nil {
		t.Fatal(err)
	}
	if answer.StatusCode != http.StatusOK || answer.Header.Get("Content-Type") != "text/event-stream" {
		t.Fatalf("got %s, %v", answer.Status, answer.Header)
	}
	return &stream{t, bufio.NewReader(answer.Body)}
}

// next returns the fields of the next message, passing over comments.
func (s *stream) next() (fields map[string]string, open bool) {
	for fields = map[string]string{}; ; {
		line, err := s.lines.ReadString('\n')
		if name, value, ok := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); err != nil || line == "\n" && len(fields) > 0 {
			return fields, err == nil
		} else if ok {
			fields[name] = value
		}
	}
}

func (s *stream) event() (e event.Event) {
	s.t.Helper()
	fields, open := s.next()
	for open && fields["data"] == "" {
		fields, open = s.next()
	}
	if err := json.Unmarshal([]byte(fields["data"]), &e); err != nil || fields["id"] != strconv.FormatInt(e.Revision, 10) {
		s.t.Fatalf("got %.300v: %v", fields, err)
	}
	return e
}

// want reads the events from one revision to another, and counts their changes.
func (s *stream) want(first, last int64) (changes int) {
	s.t.Helper()
	for revision := first; revision <= last; revision++ {
		e := s.event()
		if changes += len(e.Changes); e.Revision != revision {
			s.t.Fatalf("got revision %d, want %d", e.Revision, revision)
		}
	}
	return changes
}

func TestListThenWatchMissesNothing(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		const clients, each = 8, 25
		s.Post("/v1/nodes", oneNode).OK()
		live := watch(t, s, "")
		var writers sync.WaitGroup
		defer writers.Wait()
		for client := range clients {
			writers.Go(func() {
				for i := range each {
					book(s, fmt.Sprint(client, "-", i), 0.01)()
				}
			})
		}
		live.want(2, 50)
		list := apitest.As[listing](s.Get("/v1/tasks"))
		known, rest := map[string]int{}, watch(t, s, fmt.Sprint("?kind=task&after=", list.Revision))
		for _, task := range list.Tasks {
			known[task.ID]++
		}
		for range clients*each - len(list.Tasks) {
			known[rest.event().Changes[0].ID]++
		}
		if len(known) != clients*each {
			t.Errorf("the list and the events name %d tasks", len(known))
		}
		live.want(51, 1+clients*each)
		// Now they come from the store, where a cursor can point into the middle of a commit.
		writers.Wait()
		s.Restart()
		for after := int64(0); after < clients*each; after += 37 {
			watch(t, s, fmt.Sprint("?after=", after)).want(after+1, 1+clients*each)
		}
	})
}

func TestFilters(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Post("/v1/nodes", oneNode).OK()
		book(s, "a", 8)().OK()
		s.Put("/v1/nodes/n2", `{"resources":{"cpus":1}}`).OK()
		book(s, "b", 1)().OK()
		s.Delete("/v1/requests/a").OK()
		s.Put("/v1/services/team__db/properties/a", "b").OK()
		s.Get("/v1/events?kind=node,tasks").Refused(http.StatusUnprocessableEntity, "kind", "invalid")
		for query, want := range map[string][]string{
			"kind=node":              {"1 node n1 created", "3 node n2 created"},
			"kind=Node,+drain":       {"1 node n1 created", "3 node n2 created"},
			"service=/team/db":       {"6 property a created", "6 service team__db created"},
			"node=n2":                {"3 node n2 created", "4 task b.0 created"},
			"request=a":              {"2 request a created", "2 task a.0 created", "5 request a updated", "5 task a.0 deleted"},
			"kind=task,node&node=n1": {"1 node n1 created", "2 task a.0 created", "5 task a.0 deleted"},
		} {
			var got []string
			for events := watch(t, s, "?after=0&"+query); len(got) < len(want); {
				e := events.event()
				for _, c := range e.Changes {
					got = append(got, fmt.Sprint(e.Revision, " ", c.Kind, " ", c.ID, " ", c.Action))
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
	})
}

func TestReaderWithNoEventStillGetsACursor(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Post("/v1/nodes", oneNode).OK()
		for _, query := range []string{"", "?after=0&service=none"} {
			if fields, _ := watch(t, s, query).next(); len(fields) != 1 || fields["id"] != "1" {
				t.Errorf("%q: got %v", query, fields)
			}
		}
	})
}

func TestBadCursors(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Get("/v1/events?after=1").Refused(http.StatusGone, "after", "cursor_expired")
		s.Get("/v1/events?after=-1").Refused(http.StatusUnprocessableEntity, "after", "out_of_range")
		s.Do(http.MethodGet, "/v1/events", nil, "Last-Event-ID", "x").Refused(http.StatusUnprocessableEntity, "Last-Event-ID", "invalid")
	})
}

func TestWatchingAClusterDoesNotCreateIt(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		events := watch(t, s, "?cluster=later")
		if n := number(t, connect(t, s.Database), `SELECT count(*) FROM clusters WHERE name = 'later'`); n != 0 {
			t.Error("the cluster exists")
		}
		s.Post("/v1/nodes?cluster=later", oneNode).OK()
		events.want(1, 1)
	})
}

func TestReaderThatStopsHoldsNobodyBackAndMissesNothing(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		// This is more than sockets buffer, and more than the leader keeps in memory.
		const rounds, size = 30, 1000
		stopped := watch(t, s, "")
		for round := range rounds {
			nodes := make([]string, size)
			for i := range nodes {
				nodes[i] = fmt.Sprintf(`{"id":"%0250d","hostname":"h%[1]d","resources":{"cpus":%d}}`, i, round+1)
			}
			s.Post("/v1/nodes", `{"nodes":[`+strings.Join(nodes, ",")+`]}`).OK()
		}
		// If that took long, the reader has been cut off, and comes back with its cursor.
		for last := 0; last < rounds; {
			fields, open := stopped.next()
			switch {
			case !open:
				stopped = watch(t, s, "", "Last-Event-ID", strconv.Itoa(last))
			case fields["data"] != "":
				if last++; fields["id"] != strconv.Itoa(last) || strings.Count(fields["data"], `"kind"`) != size {
					t.Fatalf("want revision %d, got %.200v", last, fields)
				}
			}
		}
	})
}

func TestOldEventsArePruned(t *testing.T) {
	apitest.Each(t, func(t *testing.T, s *apitest.Server) {
		s.Post("/v1/nodes", oneNode).OK()
		book(s, "old", 1)().OK()
		s.Advance(23 * time.Hour)
		book(s, "young", 1)().OK()
		s.Advance(2 * time.Hour)
		s.Restart()
		db := connect(t, s.Database)
		testdb.Eventually(t, "pruning", func() bool { return number(t, db, `SELECT count(*) FROM events`) == 1 })
		s.Get("/v1/events?after=1").Refused(http.StatusGone, "after", "cursor_expired")
		watch(t, s, "?after=2").want(3, 3)
		s.Advance(24 * time.Hour)
		s.Restart()
		testdb.Eventually(t, "pruning", func() bool { return number(t, db, `SELECT count(*) FROM events`) == 0 })
		s.Get("/v1/events?after=2").Refused(http.StatusGone, "after", "cursor_expired")
		caughtUp := watch(t, s, "?after=3")
		book(s, "new", 1)().OK()
		caughtUp.want(4, 4)
		wantTasks(t, s.Get("/v1/tasks"), "new.0 old.0 young.0")
	})
}

func TestPitfall21WatcherResumesOnAnyReplicaOrIsTold(t *testing.T) {
	leader, follower := replicas(t)
	events := watch(t, follower, "?after=0")
	book(leader, "a", 1)().OK()
	events.want(1, 2)
	leader.Stop()
	if fields, open := events.next(); open {
		t.Errorf("the stream outlived its leader, with %v", fields)
	}
	book(follower, "b", 1)().OK()
	book(follower, "c", 1)().OK()
	leader.Restart()
	// A browser comes back with its first URL, and the header.
	watch(t, leader, "?after=0", "Last-Event-ID", "2").want(3, 4)

	leader.Stop()
	follower.Advance(25 * time.Hour)
	follower.Restart()
	db := connect(t, leader.Database)
	testdb.Eventually(t, "pruning", func() bool { return number(t, db, `SELECT count(*) FROM events`) == 0 })
	leader.Restart()
	leader.Do(http.MethodGet, "/v1/events", nil, "Last-Event-ID", "2").Refused(http.StatusGone, "after", "cursor_expired")
}
