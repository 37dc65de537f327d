package whatif_test

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/domain/event"
	"github.com/berth/berth/internal/testdb"
)

const replicas = `{"id":"web","count":2,"resources":{"cpus":1},"constraints":[["hostname","UNIQUE"]]}`

// pair puts web.0 on n1 and web.1 on n2.
func (c *cluster) pair() {
	c.TB.Helper()
	c.add("n1", 4, "")
	c.add("n2", 4, "")
	c.submit(replicas)
}

// changes returns those of the first event after a revision.
func (c *cluster) changes(t *testing.T, after int64, kinds string) []event.Change {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("%s/v1/events?after=%d&kind=%s", c.URL, after, kinds), nil)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := (&http.Client{Timeout: testdb.Patience}).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	for lines := bufio.NewScanner(answer.Body); lines.Scan(); {
		var e event.Event
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && json.Unmarshal([]byte(data), &e) == nil {
			return e.Changes
		}
	}
	t.Fatal("no event came")
	return nil
}

func TestTwoDrainsNeverMoveBothReplicasAtOnce(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pair()
		c.add("n3", 4, "")
		c.add("n4", 4, "")
		before := c.revision()
		equal(t, "the first", c.start(`{"id":"a","nodes":["n1"]}`).brief(), []string{"web.0 moving n3"})
		equal(t, "the event", c.changes(t, before, "task,drain"), []event.Change{
			{Kind: "drain", Action: "created", ID: "a", State: "draining"},
			{Kind: "task", Action: "created", ID: "web.0-1", Node: "n3", Request: "web", State: "placed", Replaces: "web.0"},
			{Kind: "task", Action: "updated", ID: "web.0", Node: "n1", Request: "web", State: "placed"},
		})
		equal(t, "the second", c.start(`{"id":"b","nodes":["n2"]}`).brief(), []string{"web.1 queued"})
		size := map[string]float64{"cpus": 1}
		equal(t, "the request", c.request("web"), result{Placed: 2, Tasks: []task{
			{ID: "web.0", Request: "web", Node: "n1", Resources: size, ReplacedBy: "web.0-1"},
			{ID: "web.1", Request: "web", Node: "n2", Resources: size},
			{ID: "web.0-1", Request: "web", Node: "n3", Resources: size, Replaces: "web.0"},
		}})
		equal(t, "both are held", c.node("n1").Used["cpus"]+c.node("n3").Used["cpus"], 2)

		c.Restart()
		equal(t, "after a restart", c.drain("b").brief(), []string{"web.1 queued"})
		for _, c := range []*cluster{c.copy("restored"), c} {
			c.release("web.0")
			equal(t, "the first at its end", c.drain("a").State, "drained")
			equal(t, "the second in its turn", c.drain("b").brief(), []string{"web.1 moving n4"})
			c.release("web.1")
			equal(t, "the second at its end", c.drain("b").State, "drained")
			equal(t, "its node", c.node("n2"), node{State: "cordoned", Used: map[string]float64{"cpus": 0, "disk": 0, "mem": 0}})
			c.sound()
		}
		equal(t, "a replacement that moves on", c.start(`{"nodes":["n3"]}`).brief(), []string{"web.0-1 blocked constraint"})
		c.post("/v1/nodes/n1/uncordon", nil).OK()
		equal(t, "its replacement", c.request("web").Tasks[1], task{ID: "web.0-2", Request: "web", Node: "n1", Resources: size, Replaces: "web.0-1"})
		c.Advance(25 * time.Hour)
		c.get("/v1/drains/a").Want(404)
	})
}

func TestWhatHasNowhereToGoStaysUntilThereIsRoom(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.add("n1", 4, "")
		c.submit(`{"id":"job","resources":{"cpus":3}}`)
		c.add("n2", 4, "")
		c.submit(`{"id":"other","resources":{"cpus":3}}`)
		c.submit(`{"id":"waiter","resources":{"cpus":4}}`)
		stuck := []string{"job.0 blocked insufficient"}
		preview := c.preview(`{"nodes":["n1"]}`)
		equal(t, "the preview", preview.brief(), stuck)
		equal(t, "drainable", preview.Drainable, false)
		equal(t, "the drain", c.start(`{"id":"d","nodes":["n1"]}`).brief(), stuck)
		equal(t, "the tasks", len(c.request("job").Tasks), 1)
		c.release("other.0")
		equal(t, "once there is room", c.drain("d").brief(), []string{"job.0 moving n2"})
		equal(t, "the waiter", c.request("waiter").Pending, 1)
	})
}

func TestAFollowerTakesADrainOver(t *testing.T) {
	leader := &cluster{Server: apitest.Start(t, testdb.Postgres(t), apitest.Options{})}
	leader.pair()
	follower := &cluster{Server: apitest.Start(t, leader.Database, apitest.Options{})}
	follower.add("n3", 4, "")
	follower.add("n4", 4, "")
	equal(t, "the preview", follower.preview(`{"nodes":["n1","n2"]}`).Drainable, true)
	follower.start(`{"id":"d","nodes":["n1","n2"]}`)
	leader.Stop()
	testdb.Eventually(t, "the follower leads", func() bool { return follower.Delete("/v1/tasks/web.0").Status == 204 })
	equal(t, "the drain", follower.drain("d").brief(), []string{"web.1 moving n4"})
}

func TestParallel(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.add("n1", 4, `"rack":"r",`)
		c.submit(`{"id":"a","count":3,"gang":true,"resources":{"cpus":1}}`)
		c.submit(`{"id":"b","resources":{"cpus":1},"ttl_seconds":60}`)
		c.add("n2", 8, "")
		equal(t, "the start", c.start(`{"id":"d","rack":"r","parallel":2}`).brief(), []string{"a.0 moving n2", "a.1 moving n2", "b.0 moving n2", "a.2 queued"})
		c.release("a.1")
		c.Advance(time.Minute)
		d := c.drain("d")
		equal(t, "after a release, and the end of the hold", d.brief(), []string{"a.0 moving n2", "a.2 moving n2"})
		equal(t, "progress", []int{d.Remaining, d.Total}, []int{2, 4})
		equal(t, "held on n2", c.node("n2").Used["cpus"], 3)
	})
}

func TestAReplacementTakesThePlaceOfItsTask(t *testing.T) {
	const web = `{"id":"web","count":2,"resources":{"cpus":1},`
	for name, request := range map[string]string{
		"UNIQUE":        web + `"constraints":[["zone","UNIQUE"]]}`,
		"anti-affinity": web + `"tags":["w"],"affinity":[{"tag":"w","scope":"zone","max":0}]}`,
		"full queue":    web + `"constraints":[["zone","UNIQUE"]],"queue":"small"}`,
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, c *cluster) {
				c.Put("/v1/config", `{"queues":[{"name":"small","maximum":{"cpus":2}}]}`).OK()
				c.add("a1", 4, `"zone":"a",`)
				c.add("b1", 4, `"zone":"b",`)
				c.submit(request)
				c.add("b2", 1, `"zone":"b",`)
				c.add("a2", 8, `"zone":"a",`)
				equal(t, "the move", c.start(`{"nodes":["a1"]}`).brief(), []string{"web.0 moving a2"})
			})
		})
	}
}

func TestAReplacementHasTheSizeOfItsTask(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		const machine = `{"resources":{"cpus":3,"mem":512,"gpus":2},"ports":"%d"}`
		c.Put("/v1/nodes/n1", fmt.Sprintf(machine, 80)).OK()
		c.submit(`{"id":"a","count":2,"resources":{"cpus":2,"gpus":0.5},"ports":[{"name":"p"}],"shared":[{"name":"s","resources":{"mem":100}}]}`)
		c.Do(http.MethodPatch, "/v1/requests/a", `{"resources":{"cpus":9}}`).OK()
		c.Put("/v1/nodes/n2", fmt.Sprintf(machine, 81)).OK()
		c.start(`{"nodes":["n1"]}`)
		c.release("a.0")
		equal(t, "the request", c.request("a"), result{Placed: 1, Pending: 1, Tasks: []task{{
			ID: "a.0-1", Request: "a", Node: "n2", Replaces: "a.0",
			Resources: map[string]float64{"cpus": 2, "gpus": 0.5, "mem": 100}, Devices: []int{0}, Ports: map[string]int{"p": 81},
		}}})
		c.sound()
	})
}

func TestALostReplacementIsMadeAgain(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pair()
		c.add("n3", 4, "")
		c.start(`{"id":"d","nodes":["n1"]}`)
		c.release("web.0-1")
		equal(t, "after its release", c.request("web").Tasks[0].ReplacedBy, "web.0-2")
		c.add("n4", 4, "")
		equal(t, "a drain of the replacement", c.start(`{"id":"e","nodes":["n3"],"parallel":5}`).brief(), []string{"web.0-2 queued"})
		c.add("n3", 4, `"state":"down",`)
		c.post("/v1/nodes/n3/write-off", nil).OK()
		equal(t, "after its node is lost", c.drain("d").brief(), []string{"web.0 moving n4"})
		equal(t, "the drain of that node", c.drain("e").State, "drained")
		c.Delete("/v1/requests/web").OK()
		equal(t, "after the request's release", c.drain("d").State, "drained")
		equal(t, "tasks", c.tasks(), nil)
	})
}

func TestADrainMovesRequestsThatAreOnlyNamedLikeAnAdapters(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.add("n1", 4, "")
		c.submit(`{"id":"storm:wc","resources":{"cpus":1}}`)
		c.submit(`{"id":"yarn:build:1","resources":{"cpus":1}}`)
		c.add("n2", 4, "")
		equal(t, "the drain", c.start(`{"id":"d","nodes":["n1"]}`).brief(), []string{"storm:wc.0 moving n2", "yarn:build:1.0 moving n2"})
	})
}

func TestWhatADrainDoesNotMove(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.Put("/v1/config", `{"queues":[{"name":"q","preemption":true,"maximum":{"cpus":1}}]}`).OK()
		c.add("n1", 16, `"ports":"6700-6703",`)
		c.submit(`{"id":"db","resources":{"cpus":1},"volumes":[{"path":"data","size":10}]}`)
		c.submit(`{"id":"agent","node":"n1","resources":{"cpus":1}}`)
		c.submit(`{"id":"low","queue":"q","resources":{"cpus":1}}`)
		c.submit(`{"id":"high","queue":"q","priority":1,"resources":{"cpus":1}}`)
		c.post("/v1/yarn/applications", `{"id":"etl"}`).OK()
		c.post("/v1/yarn/applications/etl/allocate", `{"responseId":0,"ask":[{"priority":1,"resourceName":"*","numContainers":1,"capability":{"memory":1024,"vCores":1}}]}`).OK()
		c.Put("/v1/storm/topologies/wc", `{"components":[{"id":"spout","parallelism":1}]}`).OK()
		c.add("n2", 16, `"ports":"6700-6703",`)
		want := []string{"db.0 tied", "agent.0 stays pinned", "low.0 stays preempted", "storm:wc.0 stays owner_moves", "yarn:etl:1:-1:1.0 stays owner_moves"}
		equal(t, "the preview", c.preview(`{"nodes":["n1"]}`).brief(), want)
		d := c.start(`{"id":"d","nodes":["n1"]}`)
		equal(t, "the drain", d.brief(), want)
		equal(t, "the volumes of db.0", len(d.Moves[0].Volumes), 1)

		c.Delete("/v1/requests/high").OK()
		c.Advance(time.Second)
		testdb.Eventually(t, "the victim that was spared moves", func() bool { return slices.Contains(c.drain("d").brief(), "low.0 moving n2") })
		for _, m := range d.Moves {
			c.release(m.Task)
		}
		d = c.drain("d")
		equal(t, "at the end", []any{d.State, d.Volumes}, []any{"drained", 1})
	})
}

func TestNothingIsPreemptedForWhatAMoveHoldsTwice(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.Put("/v1/config", `{"queues":[{"name":"q","preemption":true,"maximum":{"cpus":3}}]}`).OK()
		c.add("n1", 1, "")
		c.submit(`{"id":"moved","queue":"q","priority":9,"resources":{"cpus":1}}`)
		c.add("n2", 8, "")
		c.submit(`{"id":"low","queue":"q","resources":{"cpus":1}}`)
		c.start(`{"nodes":["n1"]}`)
		equal(t, "pending", c.submit(`{"id":"high","queue":"q","priority":5,"resources":{"cpus":1}}`).Pending, 1)
		equal(t, "victims", apitest.As[result](c.Get("/v1/tasks?victims")).Tasks, nil)
		c.release("moved.0")
		equal(t, "pending once the move is over", c.request("high").Pending, 0)
	})
}

func TestCancel(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pair()
		c.add("n3", 4, "")
		c.add("n4", 4, "")
		c.start(`{"id":"d","nodes":["n1","n2"]}`)
		for range 2 {
			equal(t, "the state", apitest.As[report](c.Delete("/v1/drains/d")).State, "cancelled")
		}
		equal(t, "the node", c.node("n2").State, "cordoned")
		equal(t, "a later drain, while the move is open", c.start(`{"id":"e","nodes":["n2"]}`).brief(), []string{"web.1 queued"})
		c.Delete("/v1/drains/d?uncordon").OK()
		equal(t, "the nodes", []string{c.node("n1").State, c.node("n2").State}, []string{"ready", "cordoned"})
		c.release("web.0-1")
		equal(t, "the task that stays", c.request("web").Tasks[0].ReplacedBy, "")
		equal(t, "the later drain", c.drain("e").Counts["moving"], 1)
		equal(t, "listed", len(apitest.As[struct {
			Drains []report `json:"drains"`
		}](c.Get("/v1/drains?state=cancelled")).Drains), 1)
	})
}

func TestACordonOutlastsAReport(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pair()
		c.add("n3", 4, `"zone":"z",`)
		c.post("/v1/nodes/n3/cordon", nil).OK()
		equal(t, "the description", c.node("n3").Zone, "z")
		c.start(`{"id":"d","nodes":["n1"]}`)
		c.Restart()
		before := c.revision()
		c.add("n1", 4, "")
		c.add("n3", 4, `"zone":"z",`)
		c.post("/v1/nodes/n3/cordon", nil).OK()
		c.Put("/v1/nodes/n1", c.get("/v1/nodes/n1").Body).OK()
		c.Put("/v1/nodes/n1", `{"state":"ready","resources":{}}`).Refused(409, "", "node_draining")
		c.post("/v1/nodes/n1/uncordon", nil).Refused(409, "", "node_draining")
		equal(t, "the revision", c.revision(), before)

		c.add("n1", 4, `"state":"down",`)
		equal(t, "a cordon of a node that is down", apitest.As[node](c.post("/v1/nodes/n1/cordon", nil)).State, "down")
		c.add("n1", 4, "")
		equal(t, "a node that comes back", []string{c.node("n1").State, c.node("n1").Drain}, []string{"cordoned", "d"})
		c.add("n3", 4, `"state":"ready",`)
		equal(t, "once n3 is said to be ready", c.drain("d").brief(), []string{"web.0 moving n3"})
		c.release("web.0")
		c.add("n1", 4, "")
		equal(t, "a drained node", c.node("n1").State, "cordoned")

		c.add("n2", 4, `"state":"cordoned",`)
		c.add("n2", 4, "")
		equal(t, "a state that was only described", c.node("n2").State, "ready")
	})
}

func TestRetriesAndBadDrains(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pair()
		c.start(`{"id":"d","nodes":["n1"]}`)
		unnamed := c.start(`{"nodes":["n2"]}`)
		before := c.revision()
		c.post("/v1/drains", `{"id":"d","nodes":["n1","n1"],"parallel":1}`).Want(200)
		equal(t, "a retry without an id", apitest.As[report](c.post("/v1/drains", `{"nodes":["n2"]}`).Want(200)).ID, unnamed.ID)
		c.post("/v1/drains", `{"id":"d","nodes":["n2"]}`).Refused(409, "id", "id_in_use")
		c.post("/v1/drains", `{"id":"e","nodes":["n1"]}`).Refused(409, "", "node_draining")
		for _, path := range []string{"/v1/drains", "/v1/what-if/drain"} {
			c.post(path, `{}`).Refused(422, "nodes", "required")
			c.post(path, `{"nodes":[]}`).Refused(422, "nodes", "no_nodes")
			c.post(path, `{"zone":"nowhere"}`).Refused(422, "zone", "no_nodes")
			c.post(path, `{"nodes":["n1","n9"]}`).Refused(422, "nodes[1]", "unknown_node")
			c.post(path, `{"nodes":["n1"],"parallel":0}`).Refused(422, "parallel", "out_of_range")
			c.post(path, `{"nodes":["n1"`+strings.Repeat(`,"n1"`, 5000)+`]}`).Refused(422, "nodes", "too_many")
		}
		c.post("/v1/nodes/n9/cordon", nil).Want(404)
		c.Delete("/v1/drains/none").Want(404)
		equal(t, "the revision", c.revision(), before)
	})
}

func TestALargeDrainGoesOnByItself(t *testing.T) {
	const n = 1500
	c := &cluster{Server: apitest.Start(t, testdb.SQLite(t), apitest.Options{})}
	c.add("n1", n, "")
	c.post("/v1/requests/batch", `{"requests":[{"resources":{"cpus":1}}`+strings.Repeat(`,{"resources":{"cpus":1}}`, n-1)+`]}`).OK()
	c.add("n2", n, "")
	equal(t, "the preview", c.preview(`{"nodes":["n1"]}`).Counts["moving"], n)
	if d := c.start(`{"id":"d","nodes":["n1"]}`); d.Counts["queued"] == 0 || d.Remaining != n {
		t.Fatalf("one call must start only some of the moves, and count all: %v", d.Counts)
	}
	testdb.Eventually(t, "every task has a replacement", func() bool { return c.node("n2").Used["cpus"] == n })
}
