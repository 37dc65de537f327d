package whatif_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

type fit struct {
	Fits      int      `json:"fits"`
	Reasons   []reason `json:"reasons"`
	Truncated bool     `json:"truncated"`
}

type loss struct {
	Survives  bool     `json:"survives"`
	Scenarios []report `json:"scenarios"`
}

type growth struct {
	Nodes     int        `json:"nodes"`
	Clears    bool       `json:"clears"`
	Placed    int        `json:"placed"`
	Unplaced  []unplaced `json:"unplaced"`
	Truncated bool       `json:"truncated"`
}

type unplaced struct {
	Request string   `json:"request"`
	Pending int      `json:"pending"`
	Reasons []reason `json:"reasons"`
}

type explanation struct {
	Cause    string   `json:"cause"`
	Remedies []remedy `json:"remedies"`
}

type remedy struct {
	Kind      string  `json:"kind"`
	Message   string  `json:"message"`
	Places    int     `json:"places"`
	Resource  string  `json:"resource"`
	Amount    float64 `json:"amount"`
	Count     int     `json:"count"`
	Priority  int     `json:"priority"`
	Index     int     `json:"index"`
	Partition string  `json:"partition"`
	Queue     string  `json:"queue"`
	Node      string  `json:"node"`
	Request   string  `json:"request"`
}

func (c *cluster) fit(body any) fit {
	c.TB.Helper()
	return apitest.As[fit](c.post("/v1/what-if/fit", body))
}

func (c *cluster) lose(body any) loss {
	c.TB.Helper()
	return apitest.As[loss](c.post("/v1/what-if/loss", body))
}

func (c *cluster) grow(body any) growth {
	c.TB.Helper()
	return apitest.As[growth](c.post("/v1/what-if/growth", body))
}

func (c *cluster) explain(id string) explanation {
	c.TB.Helper()
	return apitest.As[explanation](c.get("/v1/requests/" + id + "/explanation"))
}

func TestFit(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		const one = `"resources":{"cpus":1}`
		equal(t, "in no cluster", c.fit(`{`+one+`}`), fit{Reasons: []reason{{"no_nodes"}}})
		c.Put("/v1/config", `{"queues":[{"name":"small","maximum":{"cpus":3}}]}`).OK()
		c.add("n1", 4, `"ports":"80-82",`)
		c.add("n2", 5, "")
		for body, want := range map[string]fit{
			one + `,"count":2`:                                 {Fits: 9, Reasons: []reason{{"insufficient"}}},
			one + `,"queue":"small"`:                           {Fits: 3, Reasons: []reason{{"queue_maximum"}}},
			one + `,"ports":[{"name":"p"}]`:                    {Fits: 3, Reasons: []reason{{"no_free_port"}}},
			one + `,"constraints":[["hostname","UNIQUE"]]`:     {Fits: 2, Reasons: []reason{{"constraint"}}},
			one + `,"volumes":[{"path":"v","size":"4Gi"}]`:     {Fits: 4, Reasons: []reason{{"insufficient"}}},
			one + `,"count":4,"gang":true`:                     {Fits: 2, Reasons: []reason{{"gang"}, {"insufficient"}}},
			`"resources":{"cpus":0.005},"label_expression":""`: {Fits: 1800, Reasons: []reason{{"insufficient"}}},
		} {
			equal(t, body, c.fit(`{`+body+`}`), want)
		}
		equal(t, "past a limit", apitest.As[fit](c.Post("/v1/what-if/fit?limit=8", `{`+one+`}`)), fit{Fits: 8, Truncated: true})
		equal(t, "at a limit", apitest.As[fit](c.Post("/v1/what-if/fit?limit=9", `{`+one+`}`)).Truncated, false)
		c.post("/v1/what-if/fit", `{}`).Refused(422, "resources", "required")
		c.post("/v1/what-if/fit", `{"resources":{"fpga":1}}`).Refused(422, "resources.fpga", "unknown_resource")
	})
}

func TestLoss(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.add("a1", 4, `"zone":"a",`)
		c.submit(`{"id":"db","resources":{"cpus":2},"volumes":[{"path":"data","size":10}]}`)
		c.add("b1", 6, `"zone":"b",`)
		c.submit(`{"id":"big","resources":{"cpus":4}}`)
		each := c.lose(nil)
		equal(t, "names", []string{each.Scenarios[0].Name, each.Scenarios[1].Name}, []string{"a", "b"})
		equal(t, "survival", []bool{each.Survives, each.Scenarios[0].Survives, each.Scenarios[1].Survives}, []bool{false, true, false})
		equal(t, "without a", each.Scenarios[0].brief(), []string{"db.0 moving b1"})
		equal(t, "the volumes lost with a", each.Scenarios[0].Volumes, 1)
		equal(t, "without b", each.Scenarios[1].brief(), []string{"big.0 blocked insufficient"})
		c.add("c1", 4, `"zone":"c",`)
		equal(t, "with a third zone", c.lose(`{"each":"node"}`).Survives, true)
		equal(t, "two nodes at once", c.lose(`{"nodes":["a1","b1"]}`).Scenarios[0].brief(), []string{"big.0 blocked insufficient", "db.0 moving c1"})
		c.start(`{"zone":"b"}`)
		equal(t, "a task that has a replacement", c.lose(`{"zone":"b"}`).Scenarios[0].brief(), nil)
		c.post("/v1/what-if/loss", `{"each":"planet"}`).Refused(422, "each", "invalid")
		c.post("/v1/what-if/loss", `{"rack":"r9"}`).Refused(422, "rack", "no_nodes")
	})
}

func TestGrowth(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		const kind = `{"resources":{"cpus":4}}`
		c.Put("/v1/config", `{"queues":[{"name":"small","maximum":{"cpus":1}}]}`).OK()
		c.add("new-1", 1, "")
		equal(t, "with no queue", c.grow(kind), growth{Clears: true})
		c.submit(`{"id":"gang","count":9,"gang":true,"resources":{"cpus":2}}`)
		equal(t, "a gang", c.grow(kind), growth{Nodes: 5, Clears: true, Placed: 9})
		c.submit(`{"id":"huge","resources":{"cpus":5}}`)
		c.submit(`{"id":"quota","count":2,"queue":"small","resources":{"cpus":1}}`)
		equal(t, "with what no such node helps", c.grow(kind), growth{Nodes: 5, Placed: 9, Unplaced: []unplaced{
			{"huge", 1, []reason{{"insufficient"}}}, {"quota", 1, []reason{{"queue_maximum"}}},
		}})
		c.post("/v1/what-if/growth", `{"resources":{"gpus":0.5}}`).Refused(422, "resources.gpus", "invalid_amount")
	})
}

func TestGrowthRaisesAMaximumThatIsAShare(t *testing.T) {
	c := &cluster{Server: apitest.Start(t, testdb.SQLite(t), apitest.Options{})}
	c.Put("/v1/config", `{"queues":[{"name":"tenth","maximum":{"cpus":"10%"}}]}`).OK()
	c.add("n1", 4, "")
	c.submit(`{"queue":"tenth","resources":{"cpus":4}}`)
	equal(t, "the growth", c.grow(`{"resources":{"cpus":4}}`), growth{Nodes: 9, Clears: true, Placed: 1})
}

func TestExplanation(t *testing.T) {
	const config = `{"resource_types":[{"name":"mem","increment":512}],"queues":[{"name":"small","maximum":{"cpus":"10%"},"partitions":[]},{"name":"default","partitions":["gpu"]},{"name":"bold","preemption":true}]}`
	each(t, func(t *testing.T, server *cluster) {
		for i, test := range []struct {
			before, request, cause string
			remedies               []string
		}{
			{"", `"resources":{"cpus":1}`, "", nil},
			{`"resources":{"cpus":2}`, `"resources":{"cpus":5}`, "no_room", []string{
				`ask for the partition "gpu"`, "uncordon the node spare", "ask for 4 cpus instead of 5", "release the request before, which is on n1",
			}},
			{`"resources":{"mem":7000}`, `"node":"n1","resources":{"mem":9000}`, "no_room", []string{"ask for 1024 mem instead of 9216"}},
			{"", `"label_expression":"gpu","resources":{"gpus":7}`, "no_room", []string{"ask for 4 gpus instead of 7"}},
			{"", `"queue":"small","resources":{"cpus":1,"gpus":1}`, "no_room", nil},
			{"", `"resources":{"cpus":1},"constraints":[["hostname","UNIQUE"],["zone","IS","x"]]`, "constraint", []string{"drop the constraint zone IS x"}},
			{"", `"resources":{"cpus":1},"affinity":[{"tag":"t","min":1}]`, "constraint", []string{"drop affinity[0]"}},
			{"", `"resources":{"cpus":1},"locality":{"hosts":["x"],"relax":false}`, "constraint", []string{"let the locality relax"}},
			{"", `"resources":{"cpus":1},"node":"spare"`, "constraint", []string{"take any node instead of spare", "uncordon the node spare"}},
			{"", `"resources":{"cpus":1},"ports":[{"name":"p","port":81}]`, "no_room", []string{"take any port instead of 81"}},
			{"", `"queue":"small","resources":{"cpus":2}`, "queue_maximum", []string{
				"use the queue root.bold", "use the queue root.default", "raise the maximum of root.small from 1.2 to 2 cpus", "ask for 1.2 cpus instead of 2",
			}},
			{"", `"count":20,"gang":true,"resources":{"cpus":1}`, "no_room", []string{
				"ask for 0.3 cpus instead of 1", "place the tasks one by one, not as a gang", "ask for a gang of 6 instead of 20",
			}},
			{`"queue":"bold","resources":{"cpus":6}`, `"queue":"bold","node":"n1","priority":1,"resources":{"cpus":6}`, "preempting", []string{"release the request before, which is on n1"}},
		} {
			c := &cluster{server.Server, fmt.Sprint("?cluster=c", i)}
			c.Put("/v1/config"+c.query, config).OK()
			c.add("n1", 6, port)
			c.add("spare", 6, `"state":"cordoned",`)
			c.Put("/v1/nodes/g1"+c.query, `{"partition":"gpu","resources":{"cpus":8,"gpus":4}}`).OK()
			if test.before != "" {
				c.submit(`{"id":"before",` + test.before + `}`)
			}
			c.submit(`{"id":"r",` + test.request + `}`)
			e := c.explain("r")
			equal(t, test.request, append([]string{e.Cause}, e.messages()...), append([]string{test.cause}, test.remedies...))
		}
		server.get("/v1/requests/none/explanation").Want(404)
	})
}

func (e explanation) messages() (list []string) {
	for _, r := range e.Remedies {
		list = append(list, r.Message)
	}
	return list
}

func TestARequestBehindAnother(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.add("n1", 4, "")
		c.submit(`{"id":"running","resources":{"cpus":2}}`)
		c.submit(`{"id":"ahead","priority":3,"resources":{"cpus":4}}`)
		c.submit(`{"id":"r","resources":{"cpus":1}}`)
		e := c.explain("r")
		equal(t, "the explanation", append([]string{e.Cause}, e.messages()...), []string{"behind_others", "raise the priority to 4"})
	})
}

func TestQuestionsNeedOnlyAReadTokenAndChangeNothing(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		c := &cluster{Server: apitest.Start(t, database, apitest.Options{Token: "the-owner"})}
		c.pair()
		c.submit(`{"id":"r","resources":{"cpus":4}}`)
		records := func() string { return afterHeader(c.get("/v1/export").OK().Body) }
		before, revision := records(), c.revision()
		reader := apitest.Client{TB: t, URL: c.URL, Token: apitest.As[struct {
			Secret string `json:"secret"`
		}](c.post("/v1/tokens", `{"name":"reader","scope":"read"}`)).Secret}
		reader.Post("/v1/what-if/fit", `{"count":20,"gang":true,"resources":{"mem":1}}`).OK()
		reader.Post("/v1/what-if/drain", `{"nodes":["n1"]}`).OK()
		reader.Post("/v1/what-if/loss", nil).OK()
		reader.Post("/v1/what-if/growth", `{"resources":{"cpus":4,"fpga":1}}`).OK()
		reader.Get("/v1/requests/r/explanation").OK()
		reader.Post("/v1/drains", `{"nodes":["n1"]}`).Refused(403, "", "insufficient_scope")
		reader.Post("/v1/nodes/n1/cordon", nil).Refused(403, "", "insufficient_scope")
		equal(t, "the records", records(), before)
		equal(t, "the revision", c.revision(), revision)
		c.sound()
	})
}

// afterHeader returns the records of an export.
func afterHeader(export []byte) string {
	lines := strings.Split(strings.TrimSpace(string(export)), "\n")
	return strings.Join(lines[1:len(lines)-1], "\n")
}
