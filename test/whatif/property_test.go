package whatif_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/berth/berth/internal/apitest"
	"github.com/berth/berth/internal/testdb"
)

// ask is a request's body.
type ask struct {
	ID          string             `json:"id,omitempty"`
	Count       int                `json:"count"`
	Gang        bool               `json:"gang"`
	Queue       string             `json:"queue,omitempty"`
	Priority    int                `json:"priority"`
	Label       string             `json:"label_expression"`
	Resources   map[string]float64 `json:"resources"`
	Constraints [][]string         `json:"constraints,omitempty"`
	Tags        []string           `json:"tags,omitempty"`
	Affinity    []affinity         `json:"affinity,omitempty"`
	Ports       []portAsk          `json:"ports,omitempty"`
	Volumes     []volumeAsk        `json:"volumes,omitempty"`
	Locality    *locality          `json:"locality,omitempty"`
}

type affinity struct {
	Tag string `json:"tag"`
	Max int    `json:"max"`
}

type portAsk struct {
	Name string `json:"name"`
	Port int    `json:"port"`
}

type volumeAsk struct {
	Path string `json:"path"`
	Size int    `json:"size"`
}

type locality struct {
	Racks []string `json:"racks"`
	Relax bool     `json:"relax"`
}

// world is a random cluster in which some requests wait.
type world struct {
	*cluster
	*rand.Rand
	name   string
	asks   map[string]ask
	copies int
}

const (
	fleet   = 9
	machine = `"ports":"80-83","resources":{"cpus":%d,"mem":8192,"disk":4096,"gpus":2}`
	queues  = `{"queues":[{"name":"capped","maximum":{"cpus":%v}}],"partitions":[{"name":"p"}]}`
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (w *world) shape() ask {
	a := ask{
		Count: 1 + w.IntN(4), Gang: w.IntN(5) == 0, Queue: pick(w.Rand, "", "", "", "capped"), Priority: w.IntN(2),
		Resources: map[string]float64{"cpus": pick(w.Rand, 0.5, 1, 2, 3), "mem": pick(w.Rand, 256.0, 2048), "gpus": pick(w.Rand, 0, 0, 0, 0.5, 1)},
	}
	switch w.IntN(10) {
	case 0:
		a.Constraints = [][]string{{"hostname", "UNIQUE"}}
	case 1:
		a.Constraints = [][]string{{"zone", "MAX_PER", "1"}, {"rack", "UNLIKE", "r0"}}
	case 2:
		a.Tags, a.Affinity = []string{"t"}, []affinity{{"t", 0}}
	case 3:
		a.Ports = []portAsk{{"p", pick(w.Rand, 0, 80)}}
	case 4:
		a.Volumes = []volumeAsk{{"data", 1500}}
	case 5:
		a.Locality = &locality{[]string{"r1"}, w.IntN(2) == 0}
	}
	return a
}

// worlds runs a test on several worlds, each with so many requests. The stores get different ones.
func worlds(t *testing.T, seeds, requests int, test func(t *testing.T, w *world)) {
	t.Helper()
	testdb.Each(t, func(t *testing.T, database string) {
		s := apitest.Start(t, database, apitest.Options{})
		for seed := range seeds {
			w := &world{Rand: rand.New(rand.NewPCG(uint64(seed), uint64(len(t.Name())))), name: fmt.Sprint("w", seed), asks: map[string]ask{}}
			w.cluster = &cluster{s, "?cluster=" + w.name}
			t.Logf("seed %d", seed)
			w.Put("/v1/config"+w.query, fmt.Sprintf(queues, 6)).OK()
			var nodes []string
			for i := range fleet {
				nodes = append(nodes, fmt.Sprintf(`{"id":"n%d","zone":"z%d","rack":"r%d",%s`+machine+`}`, i, i%3, i%4,
					pick(w.Rand, "", "", "", "", "", "", `"state":"cordoned",`, `"partition":"p",`), pick(w.Rand, 4, 6, 8)))
			}
			w.post("/v1/nodes", `{"nodes":[`+strings.Join(nodes, ",")+`]}`).OK()
			var batch []ask
			for i := range requests {
				a := w.shape()
				a.ID = fmt.Sprintf("r%02d", i)
				w.asks[a.ID], batch = a, append(batch, a)
			}
			w.post("/v1/requests/batch", map[string][]ask{"requests": batch}).OK()
			test(t, w)
		}
	})
}

// fork returns a copy of the world's cluster, to do a thing to for real.
func (w *world) fork() *cluster {
	w.TB.Helper()
	w.copies++
	return w.copy(fmt.Sprint(w.name, "-", w.copies))
}

// waiting returns the tasks that each waiting request lacks.
func (c *cluster) waiting() map[string]int {
	c.TB.Helper()
	pending := map[string]int{}
	for _, r := range apitest.As[struct {
		Requests []struct {
			ID      string `json:"id"`
			Pending int    `json:"pending"`
		} `json:"requests"`
	}](c.Get("/v1/requests" + c.query + "&state=waiting")).Requests {
		pending[r.ID] = r.Pending
	}
	return pending
}

func TestWhatFitsIsPlacedAndNoMore(t *testing.T) {
	worlds(t, 12, 7, func(t *testing.T, w *world) {
		a := w.shape()
		n := w.fit(a).Fits
		if !a.Gang {
			a.Count = n + 1
			r := w.submit(a)
			equal(t, "placed and pending", []int{r.Placed, r.Pending}, []int{n, 1})
			return
		}
		for i := range n + 1 {
			equal(t, fmt.Sprintf("gang %d of %d is placed", i+1, n), w.submit(a).Pending == 0, i < n)
		}
	})
}

func TestGrowthIsEnoughAndOneFewerIsNot(t *testing.T) {
	worlds(t, 5, 25, func(t *testing.T, w *world) {
		kind := fmt.Sprintf(`"zone":"z1","rack":"r1",`+machine, pick(w.Rand, 2, 4, 8))
		g, want := w.grow(`{`+kind+`}`), map[string]int{}
		for _, u := range g.Unplaced {
			want[u.Request] = u.Pending
		}
		with := func(n int) map[string]int {
			c, nodes := w.fork(), make([]string, n)
			for i := range n {
				nodes[i] = fmt.Sprintf(`{"id":"new-%d",%s}`, i+1, kind)
			}
			c.post("/v1/nodes", `{"nodes":[`+strings.Join(nodes, ",")+`]}`).OK()
			return c.waiting()
		}
		worse := func(a, b map[string]int) bool {
			return slices.ContainsFunc(slices.Collect(maps.Keys(a)), func(id string) bool { return a[id] > b[id] })
		}
		equal(t, "left waiting", with(g.Nodes), want)
		equal(t, "one fewer leaves more", g.Nodes == 0 || worse(with(g.Nodes-1), want), true)
		equal(t, "many more leave less", worse(want, with(g.Nodes+100)), false)
	})
}

func TestEachRemedyPlacesWhatItSays(t *testing.T) {
	worlds(t, 4, 16, func(t *testing.T, w *world) {
		waiting := w.waiting()
		ids := slices.Sorted(maps.Keys(waiting))
		for _, id := range ids[max(len(ids)-2, 0):] {
			for _, r := range w.explain(id).Remedies {
				a := w.asks[id]
				// A new request does not count the tasks of the old as its peers, so it may place more.
				if placed := w.fork().apply(t, a, waiting[id], r); placed < r.Places || placed > r.Places && waiting[id] == a.Count {
					t.Fatalf("%s: %q placed %d tasks, not %d", id, r.Message, placed, r.Places)
				}
			}
		}
	})
}

// apply makes a remedy's change as a caller would, and returns how many tasks that placed.
func (c *cluster) apply(t *testing.T, a ask, pending int, r remedy) int {
	t.Helper()
	id, before := a.ID, a.Count-pending
	patch := func(body any) { c.Do(http.MethodPatch, "/v1/requests/"+id+c.query, body).OK() }
	anew := func() {
		patch(`{"pending":0}`)
		id, before, a.ID, a.Count = "anew", 0, "anew", pending
		c.submit(a)
	}
	switch r.Kind {
	case "reduce":
		resources := maps.Clone(a.Resources)
		resources[r.Resource] = r.Amount
		patch(map[string]map[string]float64{"resources": resources})
	case "shrink_gang":
		patch(map[string]int{"count": r.Count})
	case "raise_priority":
		patch(map[string]int{"priority": r.Priority})
	case "raise_maximum":
		c.Put("/v1/config"+c.query, fmt.Sprintf(queues, r.Amount)).OK()
	case "uncordon":
		c.post("/v1/nodes/"+r.Node+"/uncordon", nil).OK()
	case "release":
		c.Delete("/v1/requests/" + r.Request + c.query).OK()
	default:
		a.reword(t, r)
		anew()
	}
	return c.request(id).Placed - before
}

func (a *ask) reword(t *testing.T, r remedy) {
	t.Helper()
	switch r.Kind {
	case "drop_constraint":
		a.Constraints = slices.Delete(slices.Clone(a.Constraints), r.Index, r.Index+1)
	case "drop_affinity":
		a.Affinity = nil
	case "relax_locality":
		a.Locality = &locality{a.Locality.Racks, true}
	case "any_port":
		a.Ports = []portAsk{{"p", 0}}
	case "split_gang":
		a.Gang = false
	case "use_partition":
		a.Label = r.Partition
	case "use_queue":
		a.Queue = r.Queue
	default:
		t.Fatalf("an unexpected remedy: %+v", r)
	}
}

func TestADrainEndsAsItsPreviewSays(t *testing.T) {
	worlds(t, 8, 9, func(t *testing.T, w *world) {
		parallel := 1 + w.IntN(2)
		body := fmt.Sprintf(`{"id":"d","zone":"z%d","parallel":%d}`, w.IntN(3), parallel)
		preview := w.preview(body)
		var done []move
		d := w.start(body)
		for ; d.Counts["moving"] > 0; d = w.drain("d") {
			moving := map[string]int{}
			for _, task := range w.tasks() {
				if task.ReplacedBy != "" {
					moving[task.Request]++
				}
			}
			if most := slices.Max(slices.Collect(maps.Values(moving))); most > parallel {
				t.Fatalf("%d tasks of one request move at once: %v", most, moving)
			}
			// The preview releases the oldest move first.
			var next move
			for _, m := range slices.Backward(preview.Moves) {
				if i := slices.IndexFunc(d.Moves, func(open move) bool { return open.Task == m.Task && open.State == "moving" }); i >= 0 {
					next = d.Moves[i]
				}
			}
			w.release(next.Task)
			done = append(done, next)
		}
		d.Moves = append(d.Moves, done...)
		equal(t, "the moves", d.brief(), preview.brief())
		equal(t, "drained", d.State == "drained", preview.Drainable)
		w.sound()
	})
}

func TestWorkThatSurvivesALossCanBePlacedWhereItWasSaid(t *testing.T) {
	worlds(t, 4, 6, func(t *testing.T, w *world) {
		for id := range w.waiting() {
			w.Do(http.MethodPatch, "/v1/requests/"+id+w.query, `{"pending":0}`).OK()
		}
		zone := w.IntN(3)
		scenario := w.lose(nil).Scenarios[zone]
		var lost []string
		for i := zone; i < fleet; i += 3 {
			w.add(fmt.Sprint("n", i), 0, `"state":"down",`)
			lost = append(lost, apitest.As[struct {
				Tasks []string `json:"tasks"`
			}](w.post(fmt.Sprintf("/v1/nodes/n%d/write-off", i), nil)).Tasks...)
		}
		equal(t, "the tasks lost", len(scenario.Moves), len(lost))
		for _, m := range scenario.Moves[scenario.Counts["blocked"]:] {
			a := w.asks[m.Task[:3]]
			a.ID, a.Count, a.Locality = "", 1, nil
			a.Constraints = append(slices.Clone(a.Constraints), []string{"hostname", "IS", m.To})
			equal(t, m.Task+" fits on "+m.To, w.submit(a).Pending, 0)
		}
	})
}
