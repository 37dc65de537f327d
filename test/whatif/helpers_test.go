package whatif_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/berth/berth/internal/apitest"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// cluster is one cluster of a server.
type cluster struct {
	*apitest.Server
	query string
}

func each(t *testing.T, test func(t *testing.T, c *cluster)) {
	t.Helper()
	apitest.Each(t, func(t *testing.T, s *apitest.Server) { test(t, &cluster{Server: s}) })
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

type task struct {
	ID         string             `json:"id"`
	Request    string             `json:"request"`
	Node       string             `json:"node"`
	Resources  map[string]float64 `json:"resources"`
	Devices    []int              `json:"devices"`
	Ports      map[string]int     `json:"ports"`
	Replaces   string             `json:"replaces"`
	ReplacedBy string             `json:"replaced_by"`
}

type result struct {
	Placed  int    `json:"placed"`
	Pending int    `json:"pending"`
	Tasks   []task `json:"tasks"`
}

type reason struct {
	Code string `json:"code"`
}

type move struct {
	Task    string   `json:"task"`
	Pod     string   `json:"pod"`
	State   string   `json:"state"`
	To      string   `json:"to"`
	Volumes []string `json:"volumes"`
	Reasons []reason `json:"reasons"`
}

// report has the fields of a drain, of its preview and of a scenario.
type report struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	State     string         `json:"state"`
	Drainable bool           `json:"drainable"`
	Survives  bool           `json:"survives"`
	Total     int            `json:"total"`
	Remaining int            `json:"remaining"`
	Volumes   int            `json:"volumes"`
	Counts    map[string]int `json:"counts"`
	Moves     []move         `json:"moves"`
}

// brief gives each move as its name, its state, and its destination or the codes of its reasons.
func (r report) brief() (lines []string) {
	for _, m := range r.Moves {
		line := m.Task + m.Pod + " " + m.State
		if m.To != "" {
			line += " " + m.To
		}
		for _, reason := range m.Reasons {
			if reason.Code != "cordoned" && reason.Code != "down" {
				line += " " + reason.Code
			}
		}
		lines = append(lines, line)
	}
	return lines
}

type node struct {
	State string             `json:"state"`
	Zone  string             `json:"zone"`
	Drain string             `json:"drain"`
	Used  map[string]float64 `json:"used"`
}

func (c *cluster) post(path string, body any) *apitest.Response {
	c.TB.Helper()
	return c.Post(path+c.query, body)
}

func (c *cluster) get(path string) *apitest.Response {
	c.TB.Helper()
	return c.Get(path + c.query)
}

// add puts a node. more is further fields, each followed by a comma.
func (c *cluster) add(id string, cpus float64, more string) {
	c.TB.Helper()
	c.Put("/v1/nodes/"+id+c.query, fmt.Sprintf(`{%s"resources":{"cpus":%v,"mem":8192,"disk":8192}}`, more, cpus)).OK()
}

func (c *cluster) node(id string) node {
	c.TB.Helper()
	return apitest.As[node](c.get("/v1/nodes/" + id))
}

func (c *cluster) submit(body any) result {
	c.TB.Helper()
	return apitest.As[result](c.post("/v1/requests", body))
}

func (c *cluster) request(id string) result {
	c.TB.Helper()
	return apitest.As[result](c.get("/v1/requests/" + id))
}

func (c *cluster) tasks() []task {
	c.TB.Helper()
	return apitest.As[result](c.get("/v1/tasks")).Tasks
}

func (c *cluster) release(task string) {
	c.TB.Helper()
	c.Delete("/v1/tasks/" + task + c.query).OK()
}

func (c *cluster) start(body any) report {
	c.TB.Helper()
	return apitest.As[report](c.post("/v1/drains", body).Want(201))
}

func (c *cluster) drain(id string) report {
	c.TB.Helper()
	return apitest.As[report](c.get("/v1/drains/" + id))
}

func (c *cluster) preview(body any) report {
	c.TB.Helper()
	return apitest.As[report](c.post("/v1/what-if/drain", body))
}

func (c *cluster) revision() int64 {
	c.TB.Helper()
	return apitest.As[struct {
		Revision int64 `json:"revision"`
	}](c.get("/v1/drains")).Revision
}

// sound fails the test unless memory, SQL and the running totals agree.
func (c *cluster) sound() {
	c.TB.Helper()
	answer := c.get("/v1/check")
	if !apitest.As[struct {
		Consistent bool `json:"consistent"`
	}](answer).Consistent {
		c.TB.Fatalf("the check found: %s", answer.Body)
	}
}

// copy imports the cluster into another of the same server.
func (c *cluster) copy(name string) *cluster {
	c.TB.Helper()
	other := &cluster{c.Server, "?cluster=" + name}
	other.post("/v1/import", c.get("/v1/export").OK().Body).OK()
	return other
}
