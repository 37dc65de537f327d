package console_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/berth/berth/internal/apitest"
)

func TestNodeShowsDevicesPortsDisksAndTasks(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/#/nodes/a1")
	p.sees(".facts", "State ready", "Hostname a1.example", "Rack /r1", "model T4")
	p.sees(".device", "#0 50% db.0")
	p.sees(".device", "#1 free")
	p.sees(".card", "Ports", "In use 1 of 10", "Free 31001-31009")
	p.sees("tr", "/mnt/a nvme taken data 500 GiB")
	p.sees("tr", "/mnt/b free 2 TiB")
	p.sees("tr", "db.0 placed db root.ml 4 cpus · 8 GiB mem · 0.5 gpus #0 http 31000")

	s.Put("/v1/nodes/a1", `{"resources": {"cpus": 1, "mem": "32Gi"}}`).OK()
	p.sees(".notice", "Overdrawn", "3 cpus", "the ports 31000", "the disks /mnt/a")
}

func TestQueuesLeadToWaitersAndTheirRemedies(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/#/queues")
	p.sees("tr", "ml below guarantee", "0.5 of 2 guaranteed 4 at most")
	p.activate("batch")
	p.sees(".tabs [aria-current]", "batch")
	p.activate("Default partition")
	p.focus("td a", "1")
	p.press(kb.Enter)
	p.sees("main", "In the queue root.ml")
	p.sees("tr", "train root.ml 1 of 1 2 gpus not now", "gpus")
	p.activate("train")
	p.sees(".card", "Why it waits", "The nearest node is a1", "insufficient")
	p.sees(".card", "What would place it", "release", "db")

	s.Delete("/v1/requests/db").OK()
	p.sees("tr", "train.0 placed a1")
	p.activate("Waiting")
	p.sees(".empty", "Nothing is waiting")
}

func TestServicesVolumesAndOrphans(t *testing.T) {
	s := populate(start(t))
	addServices(s)
	p := open(t, s.URL, "/ui/#/services")
	p.sees("tr", "store installed 2 × data nodes store-role")
	p.activate("store")
	p.sees(".card", "Pods", "data-0 launching s1")
	p.sees(".card", "Reservations", "data-0 s1 1 GiB mem")

	p.activate("Orphans")
	p.sees("tr", "left-behind orphan legacy agent-7 50 GiB disk old-log")

	p.activate("Volumes")
	p.sees("tr", "data", "attached db a1 /mnt/a nvme 500 GiB")
	p.activate("kept")
	p.sees(".empty", "No kept volumes")
	s.Delete("/v1/requests/db").OK()
	p.sees("tr", "data", "kept a1")
}

func TestLongListsHavePages(t *testing.T) {
	s := populate(start(t))
	s.Post("/v1/requests", `{"id": "many", "node": "a2", "count": 130, "resources": {"cpus": 0.01}}`).OK()
	p := open(t, s.URL, "/ui/#/nodes/a2")
	p.counts("tbody tr", 100)
	p.activate("Next page")
	p.counts("tbody tr", 30)
	p.activate("First page")
	p.counts("tbody tr", 100)
}

func TestWhatIfAnswersEachQuestion(t *testing.T) {
	s := populate(start(t))
	s.Post("/v1/requests", `{"id": "web", "resources": {"cpus": 1}}`).OK()
	p := open(t, s.URL, "/ui/#/what-if")
	p.tolerate("status of 422")
	p.fill("mem", "4g"+kb.Enter)
	p.sees(".notice", "resources.mem")
	p.counts("[name=mem][aria-invalid]", 1)
	p.fill("mem", "10Gi"+kb.Enter)
	p.sees(".verdict", "5 more fit")
	p.counts("[aria-invalid]", 0)
	p.fill("constraints", "T4"+kb.Enter)
	p.sees(".notice", `"T4" must be like name=value`)
	p.fill("constraints", "model=T4"+kb.Enter)
	p.sees(".verdict", "2 more fit")
	p.do(chromedp.Reload())
	p.sees(".spread", "a1 2")

	p.visit("#/nodes/a1")
	p.activate("What if it is drained?")
	p.sees(".verdict", "1 node cannot be drained")
	p.sees("tr", "db.0 db tied to a disk a1")

	p.activate("Loss")
	p.sees("h2", "if nodes are lost")
	p.activate("Ask")
	p.sees(".verdict", "does not survive 1 of 3 cases")
	p.sees(".card", "After losing a", "db.0 db does not fit")

	p.activate("Growth")
	p.fill("gpus", "2"+kb.Enter)
	p.sees(".verdict", "1 node would clear the queue")
}

func TestADrainIsFollowedToItsEnd(t *testing.T) {
	s := start(t)
	addNodes(s, 1)
	s.Post("/v1/requests", `{"id": "web", "resources": {"cpus": 1}}`).OK()
	addNodes(s, 2)
	p := open(t, s.URL, "/ui/#/drains")
	p.sees(".empty", "No drains")
	s.Post("/v1/drains", `{"id": "kernel", "nodes": ["n000000"]}`).OK()
	p.activate("kernel")
	p.sees(".card", "Still on the nodes 1 of 1", "web.0 web moves n000000 n000001")
	s.Delete("/v1/tasks/web.0").OK()
	p.sees(".facts", "State drained")
}

func TestUsersTextStaysText(t *testing.T) {
	s := start(t)
	const markup = `<img src=x onerror=alert(1)>`
	p := open(t, s.URL, "/ui/")
	for _, id := range []string{markup, `100% #1 ?a=b&c+d %2F "é"`, "__proto__"} {
		in := "?cluster=" + url.QueryEscape(id)
		s.Post("/v1/nodes"+in, fmt.Sprintf(`{"nodes": [{"id": %q, "zone": %[1]q, "attributes": {"note": %q}, "resources": {"cpus": 1}}]}`, id, markup)).OK()
		s.Post("/v1/requests"+in, fmt.Sprintf(`{"id": %q, "count": 2, "resources": {"cpus": 1}}`, id)).OK()
		p.fill("cluster", id+kb.Enter)
		p.until(script(`new URLSearchParams(location.hash.split('?')[1]).get('cluster') === %s && document.activeElement.matches('h1')`, id))
		p.activate("Fleet")
		p.focus(".map canvas", "")
		p.sees(".tip", id+" ready", "zone "+id)
		p.press(kb.Enter)
		p.sees(".facts", "Zone "+id, "note "+markup)
		p.sees("h1", id)
		p.counts("main img", 0)
		p.activate(id)
		p.sees(".card", "Why it waits", "The nearest node is "+id)
		p.counts("main img", 0)
	}
}

func TestAddressesThatLeadNowhereSaySo(t *testing.T) {
	s := populate(start(t))
	p := open(t, s.URL, "/ui/#/nowhere")
	p.tolerate("status of 404", "status of 422")
	p.sees("h1", "No such page")
	p.visit("#/nodes/50%")
	p.sees("main", "50%", "No node with this id is registered")
	p.visit("#/queues?partition=none")
	p.sees(".notice", "Could not load", "partition")
	p.visit("#/requests/later")
	p.sees(".notice", "Not found", "later")
	s.Post("/v1/requests", `{"id": "later", "resources": {"cpus": 1}}`).OK()
	p.sees("tr", "later.0 placed")
	p.counts(".notice", 0)
}

func TestNoViewOverflowsAPhone(t *testing.T) {
	s := populate(start(t))
	addServices(s)
	p := open(t, s.URL, "/ui/#/nowhere")
	p.do(chromedp.EmulateViewport(360, 700))
	for hash, text := range map[string]string{
		"fleet": "6 nodes", "nodes/a1": "db.0", "queues": "guaranteed", "waiting": "train", "services/store": "data-0", "volumes": "/mnt/a",
		"orphans": "left-behind", "what-if/growth": "clear the queue", "api/submitRequest": "operations",
	} {
		p.visit("#/" + hash)
		p.sees("main", text)
		equal(t, "the overflow of "+hash, eval[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`) <= 0, true)
	}
}

func TestReferenceDescribesEveryOperation(t *testing.T) {
	document, err := apitest.Document()
	if err != nil {
		t.Fatal(err)
	}
	operations := 0
	for _, item := range document.Paths.Map() {
		operations += len(item.Operations())
	}
	p := open(t, start(t).URL, "/ui/api")
	p.counts(".operation", operations)
	p.slash()
	p.press("get FLEET columns")
	p.counts(".operation", 1)
	p.press(kb.Tab, kb.Tab, kb.Enter)
	p.sees(".operation", "GET /v1/fleet", "limit integer · in the query · default 10000", "zones FleetLabels required", `"n1.example"`)
	p.activate("Fields")
	p.sees(".fields .fields", "names string[] required")

	p.visit("#/api/listQueues")
	p.sees(".operation[open]", "/v1/queues", "Every queue, parents before their children.")
	eval[chromedp.Void](p, `document.querySelectorAll('.operation').forEach((e) => { e.open = true })`)
	p.until(script(`document.querySelectorAll('.operation > div').length === %s`, operations))
	equal(t, "a part is missing", eval[bool](p, `/undefined|\[object /.test(document.querySelector('main').textContent)`), false)
}
