package whatif_test

import (
	"fmt"
	"testing"

	"github.com/berth/berth/internal/apitest"
)

const service = `name: svc
pods:
  web:
    count: 2
    placement: hostname:UNIQUE
    tasks:
      server: {goal: RUNNING, cmd: run, cpus: 2, memory: 64, ports: {http: {port: 80}}}
  db:
    count: 1
    tasks:
      server: {goal: RUNNING, cmd: run, cpus: 1, memory: 64, volume: {path: data, type: ROOT, size: 100}}
`

const port = `"ports":"80",`

// launch places a pod, reports it running, and returns its task.
func (c *cluster) launch(pod string, replace bool) task {
	c.TB.Helper()
	launched := apitest.As[struct {
		Tasks []task `json:"tasks"`
	}](c.post("/v1/services/svc/pods/"+pod+"/place", fmt.Sprintf(`{"replace":%t}`, replace))).Tasks[0]
	c.status(launched, "TASK_RUNNING")
	return launched
}

func (c *cluster) status(t task, state string) {
	c.TB.Helper()
	c.post("/v1/services/svc/statuses", fmt.Sprintf(`{"task_id":{"value":%q},"state":%q}`, t.ID, state)).OK()
}

// pods puts web-0 on n1 and web-1 on n2, and adds two empty nodes.
func (c *cluster) pods() (first, second task) {
	c.TB.Helper()
	c.Put("/v1/services/svc", service).OK()
	c.add("n1", 4, port)
	c.add("n2", 4, port)
	first, second = c.launch("web-0", false), c.launch("web-1", false)
	c.add("n3", 4, port)
	c.add("n4", 4, port)
	return first, second
}

func TestPodsMoveOneAtATime(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		first, second := c.pods()
		equal(t, "the preview", c.preview(`{"nodes":["n1","n2"]}`).brief(), []string{"web-0 moving n3", "web-1 moving n4"})
		before := c.revision()
		equal(t, "the first", c.start(`{"id":"a","nodes":["n1"]}`).brief(), []string{"web-0 moving n3"})
		equal(t, "the event", c.changes(t, before, "pod")[0].To, "n3")
		equal(t, "the second", c.start(`{"id":"b","nodes":["n2"]}`).brief(), []string{"web-1 queued"})
		equal(t, "the pod", apitest.As[struct {
			To string `json:"moving_to"`
		}](c.get("/v1/services/svc/pods/web-0")).To, "n3")
		equal(t, "work that wants the held port", c.submit(`{"id":"r","node":"n3","resources":{"cpus":1},"ports":[{"name":"p","port":80}]}`).Pending, 1)
		c.sound()
		c.copy("restored").sound()
		c.Restart()

		c.add("n0", 2.1, port) // a tighter fit than the room that is held
		equal(t, "where a replace goes", c.launch("web-0", true).Node, "n3")
		equal(t, "while the old launch runs", c.drain("a").brief(), []string{"web-0 moving n3"})
		equal(t, "the second meanwhile", c.drain("b").brief(), []string{"web-1 queued"})
		equal(t, "a preview meanwhile", c.preview(`{"nodes":["n1","n2"]}`).Drainable, true)
		c.status(first, "TASK_KILLED")
		equal(t, "the first at its end", c.drain("a").State, "drained")
		equal(t, "the second in its turn", c.drain("b").brief(), []string{"web-1 moving n0"})
		c.launch("web-1", true)
		c.status(second, "TASK_KILLED")
		equal(t, "the second at its end", c.drain("b").State, "drained")
		c.Delete("/v1/nodes/n2").OK()
		c.sound()
	})
}

func TestRoomForAPodIsGivenBack(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pods()
		c.start(`{"id":"d","nodes":["n1"]}`)
		c.post("/v1/nodes/n3/cordon", nil).OK()
		equal(t, "after a cordon", c.drain("d").brief(), []string{"web-0 moving n4"})
		c.Delete("/v1/nodes/n4").OK()
		equal(t, "after a delete", c.drain("d").brief(), []string{"web-0 blocked constraint"})
		c.post("/v1/nodes/n3/uncordon", nil).OK()
		equal(t, "held", c.node("n3").Used["cpus"], 2.1)
		c.Delete("/v1/drains/d").OK()
		equal(t, "held after a cancel", c.node("n3").Used["cpus"], 0)
		c.sound()
	})
}

func TestAPodWithAVolumeIsTied(t *testing.T) {
	each(t, func(t *testing.T, c *cluster) {
		c.pods()
		equal(t, "its node", c.launch("db-0", false).Node, "n1")
		equal(t, "a loss", c.lose(`{"nodes":["n1"]}`).Scenarios[0].brief(), []string{"db-0 moving n2", "web-0 moving n3"})
		d := c.start(`{"nodes":["n1"]}`)
		equal(t, "the drain", d.brief(), []string{"web-0 moving n3", "db-0 tied"})
		equal(t, "volumes", []int{d.Volumes, len(d.Moves[1].Volumes)}, []int{1, 1})
	})
}
